import { clip, limits, type GraphNode } from '@baton/shared/internal'
import { clipOutput, ERROR_CHARS } from '../../turn/endings.js'
import { textStream, type TextStream } from '../../turn/text-stream.js'
import type { TurnHost } from '../../turn/turn.js'
import type { Event, StartEvent, StopEvent } from './events.js'

const NAME_CHARS = 200

interface Run {
  readonly node: GraphNode
  /** Its `handoffIndex`, or null when the task has no room for another handoff. */
  readonly index: number | null
  readonly text: TextStream
}

interface EventReader {
  readonly read: (event: Event, raw: string) => Promise<unknown>
  /** Stops the nodes that the program left running, and gives the last response of any node. */
  readonly close: (error: string | null) => Promise<string>
}

const errorOf = ({ status, error }: StopEvent): string | null =>
  error || (/^(fail|error)/i.test(status ?? '') ? `It stopped with the status "${status}".` : null)

/** Reports each run of a node as a handoff. Two runs of one node stop in the order they began. */
export const eventReader = (host: TurnHost): EventReader => {
  const namesById = new Map<string, string>()
  /** The latest handoff of each node, by id and by name, since `from_agent` may be either. */
  const latestIndex = new Map<string, number>()
  const running = new Set<Run>()
  let lastResponse = ''

  const nodeOf = (id: string, name?: string | null): GraphNode => {
    namesById.set(id, clip(name || namesById.get(id) || id, NAME_CHARS))
    return { id: clip(id, NAME_CHARS), name: namesById.get(id) || 'node' }
  }

  const findRun = (id: string): Run | undefined =>
    [...running].find(({ node }) => node.id === clip(id, NAME_CHARS))

  /** There is no `event` for a node that stops without having started. */
  const start = async (node: GraphNode, event?: StartEvent): Promise<Run> => {
    const index = await host.startNode({
      node,
      input: clip(event?.handoff_prompt ?? '', limits.promptBytes),
      parentIndex: latestIndex.get(event?.from_agent ?? '') ?? null,
      canBeEntry: event?.type === 'node_start',
    })
    const text = textStream((it) => host.emit(index === null ? it : { ...it, handoffIndex: index }))
    const run = { node, index, text }
    if (index !== null) latestIndex.set(node.name, index).set(node.id, index)
    running.add(run)
    return run
  }

  const stop = async (
    run: Run,
    output: string,
    error: string | null,
    reportedByProgram: boolean,
  ): Promise<void> => {
    running.delete(run)
    lastResponse = output || lastResponse
    const result = { output: clipOutput(output), error: error && clip(error, ERROR_CHARS) }
    if (run.index !== null)
      await host.stopNode({ nodeIndex: run.index, ...result, reportedByProgram })
  }

  const read = async (event: Event, raw: string): Promise<unknown> => {
    switch (event.type) {
      case 'graph_structure': {
        const nodes = event.graph.nodes.slice(0, limits.pageItems)
        return host.reportGraph(nodes.map(({ id, name }) => nodeOf(id, name)))
      }
      case 'node_start':
        return start(nodeOf(event.node_id, event.node_name), event)
      case 'parallel_node_start':
        for (const [at, id] of event.node_ids.entries())
          await start(nodeOf(id, event.node_names[at]), event)
        return null
      case 'node_stream': {
        const run = findRun(event.node_id)
        if (run) return run.text.add(event.data)
        return host.emit({ type: 'text', content: event.data, raw })
      }
      case 'node_stop':
      case 'parallel_node_stop': {
        const run = findRun(event.node_id) ?? (await start(nodeOf(event.node_id, event.node_name)))
        // A response that differs from what was streamed is a second message.
        if (event.response && !event.response.startsWith(run.text.peek())) run.text.finish()
        return stop(run, run.text.finish(event.response || undefined, raw), errorOf(event), true)
      }
      case 'workflow_complete':
        return host.reportCompletion('complete', 'The workflow is complete.')
      case 'workflow_error': {
        const cause =
          event.error || event.error_message || 'The program reported an error, and gave no reason.'
        host.emit({ type: 'error', content: cause, raw })
        return host.reportCompletion('failed', clip(cause, ERROR_CHARS))
      }
    }
  }

  const close = async (error: string | null): Promise<string> => {
    for (const run of running) await stop(run, run.text.finish(), error, false)
    return lastResponse
  }

  return { read, close }
}
