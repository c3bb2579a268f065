import { createHash } from 'node:crypto'
import {
  byteLength,
  clip,
  decodeJson,
  limits,
  list,
  plural,
  struct,
  unknownUsage,
} from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { describeFailure, withoutNewline } from '@baton/process'
import type { Provider, Turn } from '../../turn.js'
import { commandEnvironment } from '../command.js'
import { eventIn, type Event } from './events.js'
import { followNodes } from './nodes.js'

const SUMMARY_CHARS = 4000

const Context = struct({ turns: list(struct({ role: t.string })) })

/** For such a program, a handoff's instructions are the conversation's context. */
const argumentsOf = ({ input, taskId, turnNumber, instructions }: Turn): readonly string[] => {
  if (byteLength(input) > limits.argumentBytes || input.includes('\0'))
    throw new Error(
      `An event-stream program takes its prompt as an argument: at most ${limits.argumentBytes / 1024} KiB, with no NUL.`,
    )
  const traceId = createHash('sha256').update(taskId).digest('hex').slice(0, 32)
  const context = instructions ? ['--conversation-context', instructions] : []
  return [
    `--prompt=${input}`,
    '--workflow-id',
    taskId,
    '--trace-id',
    traceId,
    '--turn-number',
    String(turnNumber),
    ...context,
  ]
}

const noteDroppedTurns = ({ instructions, turnNumber, host }: Turn): void => {
  const context = decodeJson(Context, instructions)
  const dropped = E.isRight(context)
    ? turnNumber - 1 - context.right.turns.filter(({ role }) => role === 'human').length
    : 0
  const content = `The conversation is too long to pass whole, so its oldest ${plural(dropped, 'turn')} had to be left out.`
  if (dropped > 0) host.emit({ type: 'progress', content, metadata: { notice: true } })
}

export const eventStream: Provider = async (turn) => {
  const { host } = turn
  const argv = [...(turn.agent.command ?? []), ...argumentsOf(turn)]
  noteDroppedTurns(turn)
  // Python would hold its events back until it exits.
  const program = await turn.launch(argv, {
    PYTHONUNBUFFERED: '1',
    ...(await commandEnvironment(turn)),
  })
  const nodes = followNodes(host)
  const heard = { events: false, log: '' }
  const keep = (content: string): void => host.emit({ type: 'progress', content })

  const take = async (event: Event, raw: string): Promise<unknown> => {
    switch (event.type) {
      case 'graph_structure':
        return host.reportGraph(nodes.name(event.graph.nodes.slice(0, limits.pageItems)))
      case 'node_start':
        return nodes.start(event.node_id, event.node_name, event)
      case 'parallel_node_start':
        for (const [at, id] of event.node_ids.entries())
          await nodes.start(id, event.node_names[at] ?? null, event)
        return null
      case 'node_stream':
        return (
          nodes.stream(event.node_id, event.data) ||
          host.emit({ type: 'text', content: event.data, raw })
        )
      case 'node_stop':
      case 'parallel_node_stop':
        return nodes.stop(event, raw)
      case 'workflow_complete':
        return host.reportCompletion('complete', 'The workflow is complete.')
      case 'workflow_error': {
        const cause =
          event.error || event.error_message || 'The program reported an error, and gave no reason.'
        host.emit({ type: 'error', content: cause, raw })
        return host.reportCompletion('failed', clip(cause, SUMMARY_CHARS))
      }
    }
  }

  program.endInput()
  const outcome = await program.read(
    (line) => {
      const raw = withoutNewline(line)
      // A log line that has no newline runs into the event after it.
      const start = Math.max(0, raw.indexOf('{"'))
      const event = eventIn(raw.slice(start))
      const log = event ? raw.slice(0, start) : raw
      if (log.trim()) keep(log)
      heard.events ||= event !== null
      if (!heard.events) heard.log = (heard.log + line).slice(-SUMMARY_CHARS)
      return event && take(event, raw)
    },
    (line) => keep(withoutNewline(line)),
  )
  const error = describeFailure(outcome)
  const response = await nodes.close(
    error && !host.signal.aborted ? 'The program ended while it was running.' : null,
  )
  const output =
    heard.events || error ? response : `The program printed no event.\n\n${heard.log}`.trim()
  return {
    ending: error ? { type: 'failed', error } : { type: 'finished', unsaid: null },
    output,
    usage: unknownUsage,
  }
}
