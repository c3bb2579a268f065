import { createHash } from 'node:crypto'
import { succeeded, withoutNewline } from '@baton/process'
import { byteLength, jsonOrNull, limits, list, match, plural, struct } from '@baton/shared/internal'
import { unknownUsage } from '@baton/shared/internal'
import * as t from 'io-ts'
import { endingForExit } from '../../turn/endings.js'
import type { Provider, Turn } from '../../turn/turn.js'
import { turnVariables } from '../command/command.js'
import { eventReader } from './event-reader.js'
import { parseEvent } from './events.js'

const LOG_TAIL_CHARS = 4000

/** For an event-stream program, a turn's `instructions` hold the conversation so far, as JSON. */
const Context = struct({ turns: list(struct({ role: t.string })) })

const argumentsOf = ({ input, taskId, turnNumber, instructions }: Turn): readonly string[] => [
  `--prompt=${input}`,
  ...['--workflow-id', taskId],
  ...['--trace-id', createHash('sha256').update(taskId).digest('hex').slice(0, 32)],
  ...['--turn-number', String(turnNumber)],
  ...(instructions ? ['--conversation-context', instructions] : []),
]

const reportDroppedTurns = ({ instructions, turnNumber, host }: Turn): void => {
  const kept = match(Context, jsonOrNull(instructions))?.turns.filter((it) => it.role === 'human')
  const dropped = kept ? turnNumber - 1 - kept.length : 0
  const content = `The conversation is too long to pass whole, so its oldest ${plural(dropped, 'turn')} had to be left out.`
  if (dropped > 0) host.emit({ type: 'progress', content, metadata: { notice: true } })
}

export const eventStream: Provider = {
  findProblem: ({ input }) =>
    byteLength(input) > limits.argumentBytes || input.includes('\0')
      ? `An event-stream program takes its prompt as an argument: at most ${limits.argumentBytes / 1024} KiB, with no NUL.`
      : null,

  command: async (turn) => ({
    argv: [...(turn.agent.command ?? []), ...argumentsOf(turn)],
    // Python would hold its events back until it exits.
    env: { PYTHONUNBUFFERED: '1', ...(await turnVariables(turn)) },
  }),

  talk: async (turn, program) => {
    const { host } = turn
    const reader = eventReader(host)
    const log = (content: string): void => host.emit({ type: 'progress', content })
    let sawEvent = false
    let logTail = ''

    const onLine = (line: string): unknown => {
      const raw = withoutNewline(line)
      // A log message that has no newline shares its line with the event after it.
      const start = Math.max(0, raw.indexOf('{"'))
      const event = parseEvent(raw.slice(start))
      const message = event ? raw.slice(0, start) : raw
      if (message.trim()) log(message)
      sawEvent ||= event !== null
      if (!sawEvent) logTail = (logTail + line).slice(-LOG_TAIL_CHARS)
      return event && reader.read(event, raw)
    }

    reportDroppedTurns(turn)
    program.endInput()
    const outcome = await program.read(onLine, (line) => log(withoutNewline(line)))
    const crashed = !succeeded(outcome) && !host.signal.aborted
    const response = await reader.close(crashed ? 'The program ended while it was running.' : null)
    const wasSilent = !sawEvent && succeeded(outcome)
    const output = wasSilent ? `The program printed no event.\n\n${logTail}`.trim() : response
    return { ending: endingForExit(outcome), output, usage: unknownUsage }
  },
}
