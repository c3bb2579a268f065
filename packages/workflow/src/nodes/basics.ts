import type { NodeBasics, NodeContext, NodeDefinition } from '../types.js'

/** A value, or a function that gives it from the step's context. */
export type From<S, A> = A | ((context: NodeContext<S>) => A)

const isFunction = <S, A>(given: From<S, A>): given is (context: NodeContext<S>) => A =>
  typeof given === 'function'

export const valueFrom = <S, A>(given: From<S, A>, context: NodeContext<S>): A =>
  isFunction(given) ? given(context) : given

export const node = <S>(
  type: string,
  { id, phaseName, phaseIcon, retry }: NodeBasics,
  execute: NodeDefinition<S>['execute'],
): NodeDefinition<S> => ({
  id,
  type,
  phaseName,
  phaseIcon,
  retry,
  execute,
})
