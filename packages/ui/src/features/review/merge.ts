import type { Problem, RequestOf, Routes, Task } from '@baton/shared'
import { nullable } from '@baton/shared/internal'
import * as t from 'io-ts'
import {
  call,
  finishAction,
  hasSucceeded,
  isPending,
  isReply,
  startAction,
  valueOf,
} from '../../core/index.js'
import type { Call, Handlers, HasAction, Receiver, RouteName, Update } from '../../core/index.js'
import type { TaskModel } from '../tasks/live-task.js'
import type * as Diff from './diff.js'

export interface Model extends TaskModel {
  readonly diff: Diff.Model
  /** Null until the user has typed one. */
  readonly commitMessage: string | null
  /** The branches that the user has named or confirmed. */
  readonly into: string
  readonly from: string
  readonly anyway: boolean
  readonly noVerify: boolean
  /** Why the last request was refused. */
  readonly refusal: Problem | null
  /** Cancelling has an action of its own, because it runs while the page's action is pending. */
  readonly cancel: HasAction
}

type TextField = 'commitMessage' | 'into' | 'from'

const blankForm = { commitMessage: null, into: '', anyway: false, noVerify: false }

export const init = { ...blankForm, from: '', refusal: null, cancel: { action: null } }

export const keptFields = { commitMessage: nullable(t.string), into: t.string }

/** The requests that can wait for git or a remote. The user can cancel them. */
export const gitRoutes: readonly RouteName[] = [
  'landTask',
  'mergeTask',
  'resolveConflicts',
  'pushTask',
]

/** The task's `operation` also covers a request from before a reload, or from somewhere else. */
export const isWaitingForGit = (model: Model): boolean =>
  Boolean(valueOf(model.task)?.operation) || gitRoutes.some((route) => isPending(model, route))

/** Nothing is merged or pushed that the page has not shown. */
export const isShown = ({ diff }: Model): boolean =>
  diff.handoffIndex === null && diff.since === null && diff.tree !== null

const startGit = (model: Model, cmd: Call): Update<Model> =>
  isWaitingForGit(model) || !isShown(model) ? [model, []] : startAction(model, cmd)

type Body = RequestOf<Routes['mergeTask']>['body']

const branchesOf = ({ into, from, anyway, diff }: Model): Body => ({
  into: into.trim() || null,
  from: from || null,
  anyway,
  expectTree: diff.tree,
})

const commitOf = (model: Model): Body => ({
  ...branchesOf(model),
  message: model.commitMessage?.trim() || null,
})

export const startPush = (
  model: Model,
  id: string,
  asked: RequestOf<Routes['pushTask']>['body'],
): Update<Model> => {
  const body = { ...commitOf(model), ...asked, noVerify: model.noVerify }
  return startGit(model, call('pushTask', { params: { id }, body }))
}

export const handlers = {
  TypedMergeField: (_, { field, text }: { field: TextField; text: string }) => [
    { [field]: text },
    [],
  ],
  ToggledAnyway: (model) => [{ anyway: !model.anyway }, []],
  ToggledNoVerify: (model) => [{ noVerify: !model.noVerify }, []],
  ClickedMerge: (model, _, { id }) =>
    startGit(model, call('mergeTask', { params: { id }, body: commitOf(model) })),
  // Away from the diff, the user has seen the check's result, and so means the files that it is about.
  ClickedLand: (model, { isReviewing }: { isReviewing: boolean }, { id, check }) => {
    const body = { ...commitOf(model), noVerify: model.noVerify }
    if (isReviewing) return startGit(model, call('landTask', { params: { id }, body }))
    const unseen = { ...body, expectTree: check?.tree ?? null }
    return isWaitingForGit(model)
      ? [model, []]
      : startAction(model, call('landTask', { params: { id }, body: unseen }))
  },
  ClickedResolve: (model, _, { id }) =>
    startGit(model, call('resolveConflicts', { params: { id }, body: branchesOf(model) })),
  ClickedPush: (model, _, { id }) => startPush(model, id, { pullRequest: false }),
  ClickedCancelGit: (model, _, { id }) => {
    if (!isWaitingForGit(model)) return [model, []]
    const request = call('cancelTask', { params: { id }, body: { operationOnly: true } })
    const [cancel, cmds] = startAction(model.cancel, request)
    return [{ cancel }, cmds]
  },
} satisfies Handlers<Model, Task>

export const receive: Receiver<Model> = (model, msg) => {
  if (isReply(msg, 'cancelTask')) return [{ cancel: finishAction(model.cancel, msg)[0] }, []]
  if (msg.type !== 'Replied' || !gitRoutes.includes(msg.route) || !isPending(model, msg.route))
    return [{}, []]
  const refusal = msg.result._tag === 'Left' ? msg.result.left : null
  const afterPush = hasSucceeded(model, msg, 'pushTask') ? { noVerify: false } : {}
  const form = hasSucceeded(model, msg, 'mergeTask') ? blankForm : afterPush
  return [{ ...form, refusal, cancel: init.cancel }, []]
}
