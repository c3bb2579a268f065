// Follows one turn of Claude Code, from its prompt until the program has nothing left to do.
import { setTimeout as sleep } from 'node:timers/promises'
import { withoutNewline } from '@baton/process'
import { jsonOrNull, match, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import { unknownLine } from '../../turn/activity.js'
import type { Provider, TurnEnding } from '../../turn/turn.js'
import { openChannel } from './channel.js'
import { describeRetry, endingForEarlyExit, endingForResult, endingForRetry } from './endings.js'
import { Message, SystemEvent } from './messages.js'
import { limitActivity, systemActivity } from './notices.js'
import { replyReader } from './replies.js'
import { requestHandler } from './requests.js'
import { sessionReporter } from './session-reports.js'
import { sendMessages } from './steering.js'
import { savedTodos } from './todos.js'
import { readTranscriptEnd } from './transcript.js'

/** Just after a reply, the program may still be saving it, or running a short git command of its own. */
const RELEASE_TRIES = 20
const RELEASE_PAUSE_MS = 25

const WithType = struct({ type: t.string })
const WithId = struct({ uuid: t.string })

export const talk: Provider['talk'] = async (turn, program, keeper) => {
  const { host, session, forkAt } = turn
  // The program begins a copy of a conversation with an empty to-do list.
  const todos = session && !forkAt ? await savedTodos(turn.env, session) : undefined
  const channel = openChannel(program)
  const replies = replyReader(turn, todos)
  const reports = sessionReporter(turn, channel)
  const requests = requestHandler(turn, channel, replies.showCall)
  const messages = sendMessages(turn, channel)
  /** From the latest result, until the program begins on something more. */
  let ending: TurnEnding | null = null
  /** Set when Baton gives up on the program's retries. */
  let givenUp: TurnEnding | null = null
  let isIdle = true
  let isClosed = false
  let resetsAt: number | null = null
  let lastReplyId: string | undefined
  /** Plan mode would last into the next turn. */
  let hasPlanned = false

  const close = (): void => {
    isClosed = true
    messages.stopSteering()
    void program.close()
  }

  /** Leaves the program running, if it is as a new one would be that had read the conversation. */
  const finish = async (): Promise<void> => {
    const current = reports.session()
    if (!keeper || !current || !lastReplyId || hasPlanned || ending?.type !== 'finished')
      return close()
    isClosed = true
    messages.stopSteering()
    let isSaved: boolean | undefined
    for (let tries = 0; tries < RELEASE_TRIES && isIdle; tries++) {
      isSaved ||= (await readTranscriptEnd(turn, current))?.holds(lastReplyId)
      if (isSaved && isIdle && keeper.release(current)) return
      await sleep(RELEASE_PAUSE_MS)
    }
    close()
  }

  const interrupt = (): void => {
    if (isClosed) return
    channel.request({ subtype: 'interrupt', cancel_queued: true })
    close()
  }

  /** A program that exits while it still has work has not finished, whatever its last result said. */
  const statedEnding = (): TurnEnding | null =>
    givenUp ?? (ending?.type === 'finished' && !isIdle ? null : ending)

  const onSystem = (event: t.TypeOf<typeof SystemEvent>, raw: string): void => {
    switch (event.subtype) {
      case 'init':
        ending = null
        keeper?.noteReady()
        return reports.onInit(event)
      case 'status':
        return event.status === 'requesting'
          ? messages.confirm(event.user_message_uuids)
          : undefined
      case 'session_state_changed':
        return void (isIdle = event.state === 'idle')
      case 'api_retry':
        host.emit({ type: 'progress', content: describeRetry(event), raw })
        givenUp ??= endingForRetry(event, resetsAt)
        return givenUp ? interrupt() : undefined
    }
  }

  const onLine = (raw: string): void => {
    const json = jsonOrNull(raw)
    const line = match(Message, json)
    switch (line?.type) {
      case 'system': {
        const event = match(SystemEvent, json)
        if (event) return onSystem(event, raw)
        return systemActivity(line.subtype, json, raw).forEach((it) => host.emit(it))
      }
      case 'stream_event':
        return replies.onDelta(line)
      case 'assistant':
        if (!line.parent_tool_use_id) lastReplyId = match(WithId, json)?.uuid
        hasPlanned ||= raw.includes('"EnterPlanMode"')
        return replies.onMessage(line, raw)
      case 'user':
        if (!isClosed && !line.parent_tool_use_id) reports.measureContext()
        return replies.onMessage(line, raw)
      case 'conversation_reset':
        return host.emit({
          type: 'progress',
          content: 'Claude Code has cleared the conversation.',
          raw,
        })
      case 'command_lifecycle':
        return messages.onLifecycle(line)
      case 'rate_limit_event':
        resetsAt = line.rate_limit_info.status === 'rejected' ? line.rate_limit_info.resetsAt : null
        return limitActivity(line).forEach((it) => host.emit(it))
      case 'control_request':
        return void requests.answer(line)
      case 'control_cancel_request':
        return requests.withdraw(line.request_id)
      case 'control_response':
        return channel.onResponse(line)
      case 'result':
        ending = endingForResult(line, resetsAt)
        if (line.is_error) messages.stopSteering()
        else if (!isClosed) reports.measureContext()
        return replies.onResult(line, raw)
      case undefined:
        return raw.trim() ? host.emit(unknownLine(raw, match(WithType, json)?.type)) : undefined
    }
  }

  program.onInterrupt(interrupt)
  if (host.signal.aborted) close()
  const outcome = await program.read((line) => {
    onLine(withoutNewline(line))
    // A result is not the end: a late message, or a sub-agent, makes the program go on.
    if (ending && isIdle && !isClosed && !messages.areQueued() && !channel.awaitsReply())
      finish().catch(close)
  })
  messages.stopSteering()
  requests.withdrawAll()
  const said = replies.finish()

  const current = reports.session() ?? (forkAt ? null : session)
  const end = current ? await readTranscriptEnd(turn, current) : null
  // A stop can come after the program has saved a steer, and before it has called the model.
  if (end) messages.confirm(messages.unconfirmed().filter(end.holds))
  const checkpoint = current ? (end?.checkpoint ?? null) : forkAt
  return { ...said, checkpoint, ending: statedEnding() ?? endingForEarlyExit(outcome) }
}
