import { Budget, Status } from '@baton/shared'
import { CommitId, DiffSize, ForkOrigin, InnerPath, nullable, PartOf } from '@baton/shared/internal'
import * as t from 'io-ts'
import { defineFact, flag, type FactsOf, type HistoryLine, type OfType } from '../stream/facts.js'

const causeOf = (status: Status): HistoryLine[1] => {
  if (status.type === 'waiting') return { reason: status.reason, detail: status.detail }
  return status.type === 'failed' ? { detail: status.message } : {}
}

export const taskFacts = {
  TaskCreated: defineFact(
    {
      id: t.string,
      description: t.string,
      repo: t.string,
      /** The folder inside the repository where its agents work. Null is the top. */
      folder: nullable(InnerPath),
      budget: Budget,
      defaultAgent: nullable(t.string),
      /** True for a chat, whose first message becomes its description. */
      isChat: flag,
      /** Null takes the branch that is checked out when the work begins. */
      baseBranch: nullable(t.string),
      partOf: nullable(PartOf),
    },
    { history: () => ['task_created', {}] },
  ),

  TaskDescribed: defineFact({ description: t.string }, {}),

  TaskRenamed: defineFact(
    { title: nullable(t.string) },
    { history: ({ title }) => ['task_renamed', { title }] },
  ),

  /**
   * The facts before this one were copied from another task. `snapshot` has the files that the
   * forked handoff began with, and `side` names its parallel worktree, if it ran in one.
   */
  Forked: defineFact(
    {
      origin: ForkOrigin,
      side: nullable(t.string),
      snapshot: nullable(CommitId),
      imported: t.boolean,
      diffSize: nullable(DiffSize),
    },
    {
      snapshot: ({ snapshot }) => snapshot,
      history: ({ origin }) => [
        'task_forked',
        { taskId: origin.taskId, fromIndex: origin.handoffIndex },
      ],
    },
  ),

  /** The facts before this one came from an export. */
  Imported: defineFact({}, {}),

  /** The work is over until the user asks for more. A handoff that is still open is abandoned. */
  TaskSettled: defineFact({ status: Status }, { internal: true }),

  Resumed: defineFact({}, { history: () => ['task_resumed', {}] }),

  StatusChanged: defineFact(
    { from: t.string, status: Status },
    {
      history: ({ from, status }) => {
        const data = { to: status.type, ...causeOf(status) }
        if (from !== status.type) return ['status_changed', { from, ...data }]
        return status.type === 'waiting' ? ['waiting_changed', data] : null
      },
    },
  ),
}

export type TaskFact = FactsOf<typeof taskFacts>
export type TaskCreated = OfType<TaskFact, 'TaskCreated'>
