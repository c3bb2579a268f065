// The form in which a pull request's title and body are edited before it is opened.
import type { Task } from '@baton/shared'
import { nullable, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import { call, hasSucceeded, startAction, successOf } from '../../core/index.js'
import type { Handlers, Receiver } from '../../core/index.js'
import * as Merge from './merge.js'

const Draft = struct({
  title: t.string,
  body: t.string,
  follow: t.boolean,
  problem: nullable(t.string),
})
type Draft = t.TypeOf<typeof Draft>

export interface Model extends Merge.Model {
  readonly pullRequestDraft: Draft | null
}

export const init = { pullRequestDraft: null }

export const keptFields = { pullRequestDraft: nullable(Draft) }

export const handlers = {
  ClickedDraftPullRequest: (model, _, { id }) =>
    startAction(model, call('draftPullRequest', { params: { id } })),
  EditedPullRequest: (
    { pullRequestDraft: draft },
    { change }: { change: Partial<Draft> | null },
  ) => [{ pullRequestDraft: draft && change && { ...draft, ...change } }, []],
  SubmittedPullRequest: (model, _, { id }) => {
    if (!model.pullRequestDraft) return [{}, []]
    const { title, body, follow } = model.pullRequestDraft
    return Merge.startPush(model, id, {
      pullRequest: true,
      title: title.trim() || null,
      body,
      follow,
    })
  },
  ChoseFollow: (model, { follow }: { follow: boolean }, { id }) =>
    startAction(model, call('followPullRequest', { params: { id }, body: { follow } })),
} satisfies Handlers<Model, Task>

export const receive: Receiver<Model> = (model, msg) => {
  const draft = successOf(msg, 'draftPullRequest')
  if (draft) return [{ pullRequestDraft: { ...draft, follow: false } }, []]
  return [hasSucceeded(model, msg, 'pushTask') ? init : {}, []]
}
