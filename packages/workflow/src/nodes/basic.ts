// What every kind of node is built from, and the kinds that need little more.
import type {
  Awaitable,
  Choice,
  NodeContext,
  NodeDefinition,
  NodeOptions,
  NodeResult,
  Workflow,
} from '../definition/types.js'

/** A value, or a function that gives it from the step's context. */
export type Dynamic<S, A> = A | ((context: NodeContext<S>) => A)

export type OutputMapper<S, A> = (output: A, context: NodeContext<S>) => Awaitable<NodeResult<S>>

const isFunction = <S, A>(given: Dynamic<S, A>): given is (context: NodeContext<S>) => A =>
  typeof given === 'function'

export const valueOf = <S, A>(given: Dynamic<S, A>, context: NodeContext<S>): A =>
  isFunction(given) ? given(context) : given

export const createNode = <S>(
  type: string,
  { id, phaseName, phaseIcon, retry }: NodeOptions,
  execute: NodeDefinition<S>['execute'],
): NodeDefinition<S> => ({ id, type, phaseName, phaseIcon, retry, execute })

/** Runs a function of your own. */
export const toolNode = <S>(
  options: NodeOptions & Pick<NodeDefinition<S>, 'execute'>,
): NodeDefinition<S> => createNode('tool', options, options.execute)

export interface AskOptions<S> extends NodeOptions {
  readonly question: Dynamic<S, string>
  readonly options?: Dynamic<S, readonly Choice[]>
  readonly outputMapper?: OutputMapper<S, string>
}

/** Waits for the user's answer, with no process running meanwhile. */
export const askNode = <S>(options: AskOptions<S>): NodeDefinition<S> =>
  createNode('ask', options, async (context) => {
    const choices = options.options && [valueOf(options.options, context)]
    const answers = await context.ask([valueOf(options.question, context)], choices)
    return options.outputMapper?.(answers.join('\n'), context)
  })

export interface SubgraphOptions<S, T extends object> extends NodeOptions {
  readonly workflow: Workflow<T>
  readonly input?: (context: NodeContext<S>) => Partial<T>
  readonly outputMapper?: OutputMapper<S, T>
}

/** Runs another workflow, whose steps are as durable and as visible as this one's. */
export const subgraphNode = <S, T extends object>(
  options: SubgraphOptions<S, T>,
): NodeDefinition<S> =>
  createNode('subgraph', options, async (context) => {
    const state = await context.runSubgraph(options.workflow, options.input?.(context))
    return options.outputMapper?.(state, context)
  })
