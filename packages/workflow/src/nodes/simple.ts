import type {
  Awaitable,
  NodeBasics,
  NodeContext,
  NodeDefinition,
  NodeResult,
  Workflow,
} from '../types.js'
import { node, valueFrom, type From } from './basics.js'

export type OutputMapper<S, A> = (output: A, context: NodeContext<S>) => Awaitable<NodeResult<S>>

/** Runs a function of your own. */
export const toolNode = <S>(
  options: NodeBasics & Pick<NodeDefinition<S>, 'execute'>,
): NodeDefinition<S> => node('tool', options, options.execute)

export interface AskOptions<S> extends NodeBasics {
  readonly question: From<S, string>
  readonly outputMapper?: OutputMapper<S, string>
}

/** Waits for the user's answer, holding no process meanwhile. */
export const askNode = <S>(options: AskOptions<S>): NodeDefinition<S> =>
  node('ask', options, async (context) => {
    const answers = await context.ask([valueFrom(options.question, context)])
    return options.outputMapper?.(answers.join('\n'), context)
  })

export interface SubgraphOptions<S, T extends object> extends NodeBasics {
  readonly workflow: Workflow<T>
  readonly input?: (context: NodeContext<S>) => Partial<T>
  readonly outputMapper?: OutputMapper<S, T>
}

/** Runs another workflow, whose steps are as durable and as visible as this one's. */
export const subgraphNode = <S, T extends object>(
  options: SubgraphOptions<S, T>,
): NodeDefinition<S> =>
  node('subgraph', options, async (context) => {
    const state = await context.runSubgraph(options.workflow, options.input?.(context))
    return options.outputMapper?.(state, context)
  })
