import type { Call, Reply, RouteName, Update } from './commands.js'

/** The request that a button has made: under way, failed, or none. */
export type Action =
  | { readonly type: 'pending'; readonly route: RouteName }
  | { readonly type: 'failed'; readonly route: RouteName; readonly detail: string }
  | null

interface Acting {
  readonly action: Action
}

/** Makes a request unless one is under way, so that a double click acts once. */
export const act = <M extends Acting>(model: M, cmd: Call): Update<M> =>
  model.action?.type === 'pending'
    ? [model, []]
    : [{ ...model, action: { type: 'pending', route: cmd.route } }, [cmd]]

export const refuseAction = <M extends Acting>(
  model: M,
  route: RouteName,
  detail: string,
): Update<M> => [{ ...model, action: { type: 'failed', route, detail } }, []]

export const isPending = ({ action }: Acting, route: RouteName): boolean =>
  action?.type === 'pending' && action.route === route

/** Ends the pending action if this is its reply. `succeeded` then clears what was sent. */
export const settle = <M extends Acting>(
  model: M,
  { route, result }: Reply,
  succeeded: (model: M) => M,
): M => {
  if (!isPending(model, route)) return model
  return result._tag === 'Left'
    ? { ...model, action: { type: 'failed', route, detail: result.left.detail } }
    : succeeded({ ...model, action: null })
}

export const failureOf = ({ action }: Acting, ...routes: readonly RouteName[]): string | null =>
  action?.type === 'failed' && (routes.length === 0 || routes.includes(action.route))
    ? action.detail
    : null
