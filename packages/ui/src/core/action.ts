import type { Call, RouteName, RuntimeMsg, Update } from './update.js'

/** The request that a button has made: pending, failed, or none. */
type Action =
  | { readonly type: 'pending'; readonly route: RouteName }
  | Readonly<{ type: 'failed'; route: RouteName; detail: string; unanswered?: true }>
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

/** Ends the pending action if `msg` is its reply. That Baton did not answer is forgotten once it is back. */
export const finishAction = <M extends HasAction>(model: M, msg: RuntimeMsg): Update<M> => {
  const { action } = model
  if (msg.type === 'Connected' && action?.type === 'failed' && action.unanswered)
    return [{ ...model, action: null }, []]
  if (msg.type !== 'Replied' || !isPending(model, msg.route)) return [model, []]
  if (msg.result._tag === 'Right') return [{ ...model, action: null }, []]
  const { status, detail } = msg.result.left
  const failed = { type: 'failed', route: msg.route, detail } as const
  return [{ ...model, action: status === 0 ? { ...failed, unanswered: true } : failed }, []]
}
