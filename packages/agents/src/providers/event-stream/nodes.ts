import { clip, limits, type GraphNode } from '@baton/shared/internal'
import { fitOutput } from '../../fit-output.js'
import type { Activity, TurnHost } from '../../turn.js'
import { textStream, type TextStream } from '../text-stream.js'
import type { Event } from './events.js'

const NAME_CHARS = 200
const ERROR_CHARS = 4000

type EventOf<T extends Event['type']> = Extract<Event, { type: T }>

interface Run {
  readonly node: GraphNode
  /** Null when the task has no room to record it. */
  readonly index: number | null
  readonly text: TextStream
}

/** Follows the nodes of one run of a program. Two runs of one node stop in the order they began. */
export interface Nodes {
  readonly name: (nodes: readonly { id: string; name: string | null }[]) => readonly GraphNode[]
  readonly start: (
    id: string,
    name: string | null,
    event: EventOf<'node_start' | 'parallel_node_start'>,
  ) => Promise<unknown>
  /** False when no such node is running. */
  readonly stream: (id: string, data: string) => boolean
  readonly stop: (event: EventOf<'node_stop' | 'parallel_node_stop'>, raw: string) => Promise<void>
  /** Closes the nodes that the program left running, and gives the run's last response. */
  readonly close: (error: string | null) => Promise<string>
}

const errorOf = ({ status, error }: EventOf<'node_stop' | 'parallel_node_stop'>): string | null =>
  error || (/^(fail|error)/i.test(status ?? '') ? `It stopped with the status "${status}".` : null)

export const followNodes = (host: TurnHost): Nodes => {
  const names = new Map<string, string>()
  /** The latest handoff of each node, by id and by name, since `from_agent` may be either. */
  const latest = new Map<string, number>()
  let running: readonly Run[] = []
  let lastResponse = ''

  const nodeOf = (id: string, name: string | null): GraphNode => {
    names.set(id, clip(name || names.get(id) || id, NAME_CHARS))
    return { id: clip(id, NAME_CHARS), name: names.get(id) || 'node' }
  }

  const begin = async (
    node: GraphNode,
    input: string,
    from: string | null,
    canBeEntry: boolean,
  ): Promise<Run> => {
    const parentIndex = latest.get(from ?? '') ?? null
    const index = await host.startNode({
      node,
      input: clip(input, limits.promptBytes),
      parentIndex,
      canBeEntry,
    })
    const emit = (activity: Activity): void =>
      host.emit(index === null ? activity : { ...activity, handoffIndex: index })
    const run = { node, index, text: textStream(emit) }
    if (index !== null) latest.set(node.name, index).set(node.id, index)
    running = [...running, run]
    return run
  }

  const end = async (
    run: Run,
    output: string,
    error: string | null,
    reportedByProgram: boolean,
  ): Promise<void> => {
    running = running.filter((other) => other !== run)
    lastResponse = output || lastResponse
    if (run.index !== null)
      await host.stopNode({
        nodeIndex: run.index,
        output: fitOutput(output),
        error: error && clip(error, ERROR_CHARS),
        reportedByProgram,
      })
  }

  const runOf = (id: string): Run | undefined =>
    running.find(({ node }) => node.id === clip(id, NAME_CHARS))

  return {
    name: (nodes) => nodes.map(({ id, name }) => nodeOf(id, name)),
    start: (id, name, event) =>
      begin(nodeOf(id, name), event.handoff_prompt, event.from_agent, event.type === 'node_start'),
    stream: (id, data) => {
      runOf(id)?.text.add(data)
      return runOf(id) !== undefined
    },
    stop: async (event, raw) => {
      const run =
        runOf(event.node_id) ??
        (await begin(nodeOf(event.node_id, event.node_name), '', null, false))
      const streamed = run.text.peek()
      // A response that is not what was streamed is a message of its own.
      if (event.response && !event.response.startsWith(streamed)) run.text.finish()
      await end(run, run.text.finish(event.response || undefined, raw), errorOf(event), true)
    },
    close: async (error) => {
      for (const run of running) await end(run, run.text.finish(), error, false)
      return lastResponse
    },
  }
}
