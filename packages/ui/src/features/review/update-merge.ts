import type { Problem, RequestOf, Routes, Task } from '@baton/shared'
import { finishAction, hasSucceeded, isPending, startAction } from '../../core/action.js'
import type { HasAction } from '../../core/action.js'
import { call, isReply, valueOf } from '../../core/index.js'
import type { Call, Handlers, MsgOf, RouteName, RuntimeMsg, Update } from '../../core/index.js'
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

const blankForm = { commitMessage: null, into: '', anyway: false }

export const init = { ...blankForm, from: '', refusal: null, cancel: { action: null } }

/** The requests that can wait for git or a remote. The user can cancel them. */
export const gitRoutes: readonly RouteName[] = ['mergeTask', 'resolveConflicts', 'pushTask']

/** The task's `operation` also covers a request from before a reload, or from somewhere else. */
export const isWaitingForGit = (model: Model): boolean =>
  Boolean(valueOf(model.task)?.operation) || gitRoutes.some((route) => isPending(model, route))

const startGit = (model: Model, cmd: Call): Update<Model> =>
  isWaitingForGit(model) ? [model, []] : startAction(model, cmd)

type Body = RequestOf<Routes['mergeTask']>['body']

const branchesOf = ({ into, from, anyway }: Model): Body => ({
  into: into.trim() || null,
  from: from || null,
  anyway,
})

const commitOf = (model: Model): Body => ({
  ...branchesOf(model),
  message: model.commitMessage?.trim() || null,
})

export const handlers = {
  Typed: (_, { field, text }: { field: TextField; text: string }) => [{ [field]: text }, []],
  ToggledAnyway: (model) => [{ anyway: !model.anyway }, []],
  ClickedMerge: (model, _, { id }) =>
    startGit(model, call('mergeTask', { params: { id }, body: commitOf(model) })),
  ClickedResolve: (model, _, { id }) =>
    startGit(model, call('resolveConflicts', { params: { id }, body: branchesOf(model) })),
  ClickedPush: (model, { pullRequest }: { pullRequest: boolean }, { id }) =>
    startGit(
      model,
      call('pushTask', { params: { id }, body: { ...commitOf(model), pullRequest } }),
    ),
  ClickedCancel: (model, _, { id }) => {
    if (!isWaitingForGit(model)) return [model, []]
    const request = call('cancelTask', { params: { id }, body: { operationOnly: true } })
    const [cancel, cmds] = startAction(model.cancel, request)
    return [{ cancel }, cmds]
  },
} satisfies Handlers<Model, Task>

export type Msg = MsgOf<typeof handlers>

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (isReply(msg, 'cancelTask'))
    return [{ ...model, cancel: finishAction(model.cancel, msg)[0] }, []]
  if (msg.type !== 'Replied' || !isPending(model, msg.route)) return [model, []]
  const refusal = msg.result._tag === 'Left' ? msg.result.left : null
  const next = { ...model, refusal, cancel: init.cancel }
  return [hasSucceeded(model, msg, 'mergeTask') ? { ...next, ...blankForm } : next, []]
}
