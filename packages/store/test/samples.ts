// Facts and activity to put in a store.
import { foldTask } from '@baton/domain'
import { noBudget } from '@baton/shared/internal'
import { start, story } from '@baton/testkit/story'

export const at = '2030-01-01T00:00:00.000Z'

export const created = (id, description = id) => ({
  seq: 1,
  at,
  fact: {
    type: 'TaskCreated',
    id,
    description,
    repo: '/r',
    budget: noBudget,
    defaultAgent: null,
    isChat: false,
    baseBranch: null,
    folder: null,
    partOf: null,
  },
})

/** Stores a task whose record is `entries`, of which the store already has the first `stored`. */
export const record = async (store, entries, stored = 0) => {
  const task = foldTask(entries)
  await store.append({ streamId: task.id, task, entries: entries.slice(stored) })
  return task
}

export const create = (store, id, description) => record(store, [created(id, description)])

export const said = (seq, text = 'hi') => ({
  seq,
  at,
  fact: { type: 'MessageSent', text, blocked: false, typed: false, steers: null, automatic: false },
})
export const line = (taskId, content, handoffIndex = 0) => ({
  taskId,
  type: 'text',
  content,
  timestamp: at,
  handoffIndex,
  phaseIndex: null,
})

export const ids = (page) => page.items.map(({ id }) => id)

export const counted = (seq) => ({ seq, at, fact: { type: 'Counted', by: seq } })

/** The record of a task whose agent is at work. */
export const busyRecord = (id) => [created(id), ...story(start('lead')).entries.slice(1)]
