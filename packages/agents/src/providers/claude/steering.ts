// Sends a turn's prompt and the messages that join it, and follows what becomes of each.
import type { Steer, Turn } from '../../turn/turn.js'
import type { Channel } from './channel.js'
import type { MessageOf } from './messages.js'
import { promptLines, steerLine, type UserLine } from './prompt.js'

interface SentMessages {
  readonly onLifecycle: (line: MessageOf<'command_lifecycle'>) => void
  /** Confirms the steers among these messages. */
  readonly confirm: (uuids: readonly string[]) => void
  readonly unconfirmed: () => readonly string[]
  /** Whether the program has yet to begin on a message, which then gets a result of its own. */
  readonly areQueued: () => boolean
  /** Later steers are left for Baton's next turn. */
  readonly stopSteering: () => void
}

export const sendMessages = (turn: Turn, channel: Channel): SentMessages => {
  const prompt = promptLines(turn)
  const queued = new Set<string>()
  const unconfirmed = new Map<string, Steer>()
  let reportsLifecycle = false
  let takesSteers = true

  const send = (line: UserLine): void => {
    queued.add(line.uuid)
    channel.send(line)
  }
  const onSteer = (steer: Steer): void => {
    if (!takesSteers) return
    const line = steerLine(turn, steer)
    unconfirmed.set(line.uuid, steer)
    send(line)
  }

  // A program that was kept running would begin on it at once.
  if (!turn.host.signal.aborted) prompt.forEach(send)
  return {
    onLifecycle: ({ command_uuid: uuid, state }) => {
      reportsLifecycle = true
      if (state === 'queued' || !queued.delete(uuid)) return
      // A steer that was sent sooner would be merged into the prompt, and expanded with it.
      if (uuid === prompt.at(-1)?.uuid) turn.host.onSteer(onSteer)
    },
    confirm: (uuids) => {
      for (const uuid of uuids) {
        unconfirmed.get(uuid)?.confirm()
        unconfirmed.delete(uuid)
      }
    },
    unconfirmed: () => [...unconfirmed.keys()],
    areQueued: () => reportsLifecycle && queued.size > 0,
    stopSteering: () => void (takesSteers = false),
  }
}
