import type { Call, RouteName, RuntimeMsg, Update } from './update.js'

/** The request that a button has made: pending, failed, or none. */
type Action =
  | { readonly type: 'pending'; readonly route: RouteName }
  | { readonly type: 'failed'; readonly route: RouteName; readonly detail: string }
  | null

export interface HasAction {
  readonly action: Action
}

/** Makes a request unless one is under way, so that a double click acts once. */
export const startAction = <M extends HasAction>(model: M, cmd: Call): Update<M> =>
  model.action?.type === 'pending'
    ? [model, []]
    : [{ ...model, action: { type: 'pending', route: cmd.route } }, [cmd]]

/** Fails an action without asking the server, as when a form is filled in wrongly. */
export const failAction = <M extends HasAction>(
  model: M,
  route: RouteName,
  detail: string,
): Update<M> => [{ ...model, action: { type: 'failed', route, detail } }, []]

export const isPending = ({ action }: HasAction, route: RouteName): boolean =>
  action?.type === 'pending' && action.route === route

/** Whether `msg` is the successful reply to the pending action. Ask before `finishAction`. */
export const hasSucceeded = (model: HasAction, msg: RuntimeMsg, route: RouteName): boolean =>
  msg.type === 'Replied' &&
  msg.route === route &&
  isPending(model, route) &&
  msg.result._tag === 'Right'

/** Ends the pending action if `msg` is its reply. */
export const finishAction = <M extends HasAction>(model: M, msg: RuntimeMsg): Update<M> => {
  if (msg.type !== 'Replied' || !isPending(model, msg.route)) return [model, []]
  return msg.result._tag === 'Left'
    ? failAction(model, msg.route, msg.result.left.detail)
    : [{ ...model, action: null }, []]
}
