import type {
  Awaitable,
  NodeContext,
  NodeDefinition,
  NodeOptions,
  NodeResult,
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
