import type { Problem, RequestOf, Routes, Task } from '@baton/shared'
import { allows, defaultMessage } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import {
  actionButton,
  actionFailure,
  checkbox,
  handleSubmit,
  icon,
  textArea,
  textInput,
} from '../../controls/index.js'
import {
  call,
  finishAction,
  hasSucceeded,
  isPending,
  isReply,
  startAction,
  valueOf,
} from '../../core/index.js'
import type {
  Call,
  Handlers,
  HasAction,
  MsgOf,
  Receiver,
  RouteName,
  TaskProps,
  Update,
  View,
} from '../../core/index.js'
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

/** The requests that can wait for git or a remote. The user can cancel them. */
const gitRoutes: readonly RouteName[] = ['mergeTask', 'resolveConflicts', 'pushTask']

/** The task's `operation` also covers a request from before a reload, or from somewhere else. */
export const isWaitingForGit = (model: Model): boolean =>
  Boolean(valueOf(model.task)?.operation) || gitRoutes.some((route) => isPending(model, route))

/** Nothing is merged or pushed that the page has not shown. */
const isShown = ({ diff }: Model): boolean => diff.handoffIndex === null && diff.tree !== null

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

export const handlers = {
  Typed: (_, { field, text }: { field: TextField; text: string }) => [{ [field]: text }, []],
  ToggledAnyway: (model) => [{ anyway: !model.anyway }, []],
  ToggledNoVerify: (model) => [{ noVerify: !model.noVerify }, []],
  ClickedMerge: (model, _, { id }) =>
    startGit(model, call('mergeTask', { params: { id }, body: commitOf(model) })),
  ClickedResolve: (model, _, { id }) =>
    startGit(model, call('resolveConflicts', { params: { id }, body: branchesOf(model) })),
  ClickedPush: (model, { pullRequest }: { pullRequest: boolean }, { id }) => {
    const body = { ...commitOf(model), pullRequest, noVerify: model.noVerify }
    return startGit(model, call('pushTask', { params: { id }, body }))
  },
  ClickedCancel: (model, _, { id }) => {
    if (!isWaitingForGit(model)) return [model, []]
    const request = call('cancelTask', { params: { id }, body: { operationOnly: true } })
    const [cancel, cmds] = startAction(model.cancel, request)
    return [{ cancel }, cmds]
  },
} satisfies Handlers<Model, Task>

export const receive: Receiver<Model> = (model, msg) => {
  if (isReply(msg, 'cancelTask')) return [{ cancel: finishAction(model.cancel, msg)[0] }, []]
  if (msg.type !== 'Replied' || !isPending(model, msg.route)) return [{}, []]
  const refusal = msg.result._tag === 'Left' ? msg.result.left : null
  const afterPush = hasSucceeded(model, msg, 'pushTask') ? { noVerify: false } : {}
  const form = hasSucceeded(model, msg, 'mergeTask') ? blankForm : afterPush
  return [{ ...form, refusal, cancel: init.cancel }, []]
}

type Props = TaskProps<Model, MsgOf<typeof handlers>>

const shortHash = (commit: string): View => html`<code>${commit.slice(0, 8)}</code>`

const link = (url: string | null): View =>
  url && /^https?:/.test(url)
    ? html`<a href=${url} target="_blank" rel="noreferrer">Pull request</a>`
    : nothing

const mergedNote = ({ merged, unmerged }: Task): View => {
  if (!merged) return nothing
  return unmerged
    ? html`<p>The task has work that ${merged.branch} lacks.</p>`
    : html`<p class="good-text">
        ${icon('check')} Merged into ${merged.branch} as ${shortHash(merged.commit)}.
      </p>`
}

const pushedNote = ({ pushed, unpushed }: Task): View => {
  if (!pushed) return nothing
  const { commit, remote, pullRequest } = pushed
  return unpushed
    ? html`<p>The task has changes that ${remote} lacks. ${link(pullRequest)}</p>`
    : html`<p class="good-text">
        ${icon('check')} Pushed ${shortHash(commit)} to ${remote}. ${link(pullRequest)}
      </p>`
}

/** The control that deals with the reason for the last refusal. */
const remedy = ({ model, task, send }: Props): View => {
  const { reason, branch = '' } = model.refusal ?? {}
  if (reason === 'conflict')
    return html`<div class="row">
      ${actionButton({ model, send }, { label: `Have ${task.defaultAgent} resolve it`, route: 'resolveConflicts', blocked: isWaitingForGit(model), msg: { type: 'ClickedResolve' } })}
    </div>`
  if (reason === 'hook' || model.noVerify)
    return checkbox('Skip the git hooks', model.noVerify, () => send({ type: 'ToggledNoVerify' }))
  if (reason === 'unfinished' || reason === 'undoes' || reason === 'markers')
    return checkbox('Go ahead anyway', model.anyway, () => send({ type: 'ToggledAnyway' }))
  if (reason === 'task_branch')
    return checkbox(`The work is on ${branch}`, model.from === branch, () =>
      send({ type: 'Typed', field: 'from', text: model.from === branch ? '' : branch }),
    )
  if (reason !== 'base_branch' && !model.into) return nothing
  const field = { label: 'Branch to merge into', value: model.into, placeholder: branch }
  return textInput({ ...field, onInput: (text) => send({ type: 'Typed', field: 'into', text }) })
}

/** `notShown` takes the form's place while the page hides some of what a merge would take. */
export const view = (props: Props, notShown: View | null): View => {
  const { model, task, context, send } = props
  if (!task.base) return nothing
  const isWaiting = isWaitingForGit(model)
  const blocked = isWaiting || !isShown(model)
  const push = (label: string, pullRequest: boolean): View => {
    const msg = { type: 'ClickedPush', pullRequest } as const
    return actionButton(props, { label, route: 'pushTask', blocked, msg })
  }
  // It sits beside the heading, where no button was, so that a double click on Merge misses it.
  const stop = { label: 'Cancel', route: 'cancelTask', msg: { type: 'ClickedCancel' } } as const
  const cancel = actionButton({ model: model.cancel, send }, stop)
  const target = model.into.trim() || task.base.branch
  const form = html`${textArea({ label: 'Commit message', rows: 2, value: model.commitMessage ?? defaultMessage(task), onInput: (text) => send({ type: 'Typed', field: 'commitMessage', text }) })}
    <div class="row">
      ${actionButton(props, { label: target ? `Merge into ${target}` : 'Merge', route: 'mergeTask', look: 'primary', blocked })}
      ${push('Push', false)}
      ${valueOf(context.server)?.opensPullRequests && !task.pushed?.pullRequest ? push('Open a pull request', true) : nothing}
    </div>
    ${actionFailure(model, ...gitRoutes)} ${remedy(props)}`
  const submit = handleSubmit(() => send({ type: 'ClickedMerge' }))
  return html`<form class="card stack" aria-label="Merge" @submit=${submit}>
    <div class="row merge-head">
      <h2 class="grow">Merge</h2>
      ${isWaiting ? cancel : nothing}
    </div>
    ${allows(task, 'merge') ? (notShown ?? form) : html`<p class="hint">You can merge once the agents have stopped.</p>`}
    ${isWaiting ? actionFailure(model.cancel) : nothing}
    <div role="status">${mergedNote(task)} ${pushedNote(task)}</div>
  </form>`
}
