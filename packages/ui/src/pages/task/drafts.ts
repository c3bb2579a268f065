// What the browser keeps of a task's workspace.
import { optionals, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import { defineDrafts, taskDraftsKey, type Drafts } from '../../core/index.js'
import { BudgetDraft } from '../../features/budgets/budget-fields.js'
import * as Composer from '../../features/chat/composer.js'
import * as Pending from '../../features/chat/pending.js'
import * as Questions from '../../features/chat/questions.js'
import * as Split from '../../features/dependencies/split.js'
import * as Fork from '../../features/forks/fork-form.js'
import * as Planning from '../../features/planning/plan.js'
import * as Changes from '../../features/review/changes.js'
import * as Merge from '../../features/review/merge.js'
import * as PullRequest from '../../features/review/pull-request.js'
import * as Rewind from '../../features/rewind/rewind.js'
import * as Launch from '../../features/runs/launch.js'
import type { Model } from './update.js'

const Kept = optionals({
  ...Changes.keptFields,
  ...Composer.keptFields,
  ...Fork.keptFields,
  ...Launch.keptFields,
  ...Merge.keptFields,
  ...Pending.keptFields,
  ...Planning.keptFields,
  ...PullRequest.keptFields,
  ...Rewind.keptFields,
  ...Split.keptFields,
  startsAfresh: t.boolean,
  attention: struct({ ...Questions.keptFields, budget: BudgetDraft }),
})
type Kept = t.TypeOf<typeof Kept>

const fieldsOf = ({ editing, ...model }: Model): Kept => ({
  ...model,
  editing: editing?.text.type === 'loaded' ? { seq: editing.seq, text: editing.text } : null,
})

export const taskDrafts = (blank: Model): Drafts<Model> =>
  defineDrafts<Model, Kept>({
    key: ({ id }) => taskDraftsKey(id),
    codec: Kept,
    blank: fieldsOf(blank),
    read: (model) => fieldsOf(model.isDeleted ? blank : model),
    write: (model, { attention, ...kept }) => ({
      ...model,
      ...kept,
      attention: { ...model.attention, ...attention },
      // The form of a fork is inside its handoff's row.
      expandedEvents: new Set([
        ...model.expandedEvents,
        ...(kept.forkDraft ? [kept.forkDraft.seq] : []),
      ]),
    }),
  })
