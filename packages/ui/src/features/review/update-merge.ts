import type { Problem } from '@baton/shared'
import { finishAction, hasSucceeded, isPending, startAction } from '../../core/action.js'
import type { HasAction } from '../../core/action.js'
import { call, isReply, type RouteName, type RuntimeMsg, type Update } from '../../core/update.js'
import type { TaskModel } from '../tasks/live-task.js'

export interface Model extends TaskModel {
  /** Null until the user has typed one. */
  readonly commitMessage: string | null
  /** The branches that the user has named or confirmed. */
  readonly into: string
  readonly from: string
  readonly anyway: boolean
  /** Why the last request was refused. */
  readonly refusal: Problem | null
  /** Cancelling has an action of its own, because it runs while the page's action is pending. */
  readonly cancel: HasAction
}

type TextField = 'commitMessage' | 'into' | 'from'

export type Msg =
  | { readonly type: 'Typed'; readonly field: TextField; readonly text: string }
  | { readonly type: 'ClickedMerge' | 'ClickedResolve' | 'ClickedCancel' | 'ToggledAnyway' }
  | { readonly type: 'ClickedPush'; readonly pullRequest: boolean }

const blankForm = { commitMessage: null, into: '', anyway: false }

export const init = { ...blankForm, from: '', refusal: null, cancel: { action: null } }

/** The requests that can wait for git or a remote. The user can cancel them. */
export const gitRoutes: readonly RouteName[] = ['mergeTask', 'resolveConflicts', 'pushTask']

export const isWaitingForGit = (model: Model): boolean =>
  gitRoutes.some((route) => isPending(model, route))

export const update = (model: Model, msg: Msg): Update<Model> => {
  const params = { id: model.id }
  const { into, from, anyway } = model
  const branches = { into: into.trim() || null, from: from || null, anyway }
  const commit = { ...branches, message: model.commitMessage?.trim() || null }
  switch (msg.type) {
    case 'Typed':
      return [{ ...model, [msg.field]: msg.text }, []]
    case 'ToggledAnyway':
      return [{ ...model, anyway: !model.anyway }, []]
    case 'ClickedMerge':
      return startAction(model, call('mergeTask', { params, body: commit }))
    case 'ClickedResolve':
      return startAction(model, call('resolveConflicts', { params, body: branches }))
    case 'ClickedPush': {
      const body = { ...commit, pullRequest: msg.pullRequest }
      return startAction(model, call('pushTask', { params, body }))
    }
    case 'ClickedCancel': {
      if (!isWaitingForGit(model)) return [model, []]
      const [cancel, cmds] = startAction(model.cancel, call('cancelTask', { params }))
      return [{ ...model, cancel }, cmds]
    }
  }
}

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (isReply(msg, 'cancelTask'))
    return [{ ...model, cancel: finishAction(model.cancel, msg)[0] }, []]
  if (msg.type !== 'Replied' || !isPending(model, msg.route)) return [model, []]
  const refusal = msg.result._tag === 'Left' ? msg.result.left : null
  const next = { ...model, refusal, cancel: init.cancel }
  return [hasSucceeded(model, msg, 'mergeTask') ? { ...next, ...blankForm } : next, []]
}
