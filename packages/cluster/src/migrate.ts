// Copies one store into another, and reads both back to compare them. It is safe to run again.
import { createHash } from 'node:crypto'
import { Fact, foldTask } from '@baton/domain'
import type { Repositories } from '@baton/git'
import { readAttachments, toNewActivity } from '@baton/orchestrator'
import type { TaskSummary } from '@baton/shared'
import { activityPages, taskPages, type KeyValue, type Store, type ValueKind } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { sharedCommits } from './server/shared-commits.js'

export interface Copied {
  readonly tasks: number
  readonly facts: number
  readonly events: number
}

type Copy = { readonly from: Store; readonly to: Store; readonly repos: Repositories }

const AnyFact = t.type({ type: t.string })

const KINDS: readonly ValueKind[] = [
  'request',
  'bundle',
  'settings',
  'trust',
  'agent',
  'choice',
  'rule',
  'rule-uses',
  'kept',
  'spent',
  'issue',
  'pull-request',
]

/** Hashes a task with its first `maxEvents` events, so that a copy still matches after it has gone on. */
const fingerprint = async (
  store: Store,
  task: TaskSummary,
  maxEvents = Infinity,
): Promise<{ hash: string; events: number }> => {
  const facts = await store.readFacts(Fact, task.id, 0, task.seq)
  const hash = createHash('sha256').update(JSON.stringify(facts))
  for (const [name, bytes] of await readAttachments(store, task)) hash.update(name).update(bytes)
  let events = 0
  for await (const page of activityPages(store, task.id))
    for (const event of page.slice(0, maxEvents - events)) {
      hash.update(JSON.stringify({ ...event, id: 0 }))
      events += 1
    }
  return { hash: hash.digest('hex'), events }
}

/** The facts go last and together, so no server ever sees half a task. */
const copyTask = async ({ from, to, repos }: Copy, summary: TaskSummary): Promise<void> => {
  const { id: taskId } = summary
  if ((await to.readActivity(taskId, { limit: 1 })).items.length > 0)
    await to.deleteStream(taskId, 0)
  for await (const page of activityPages(from, taskId))
    await to.appendActivity(page.map((event) => toNewActivity(taskId, event)))
  const entries = await from.readFacts(Fact, taskId)
  const task = foldTask(entries) ?? undefined
  if (task && to.cluster) {
    const { publish } = sharedCommits({ store: to, cluster: to.cluster, repos })
    const published = await publish(repos.pathOf(task.repo), null, entries)()
    if (E.isLeft(published)) throw new Error(published.left.detail)
  }
  const attachments = await readAttachments(from, summary)
  await to.append({ streamId: taskId, task, entries, attachments })
}

/** A value that the target already has is kept. */
const copyValue = async ({ keyValues }: Store, kind: ValueKind, item: KeyValue): Promise<void> => {
  const { key, value, streamId } = item
  if ((await keyValues.get(kind, key)) !== null) return
  await keyValues.put(kind, key, value, streamId)
  if ((await keyValues.get(kind, key)) !== value)
    throw new Error(`The copy of the ${kind} "${key}" differs from its original.`)
}

/** A stream that is no task, such as a race. Its facts are copied as they are stored. */
const copyStream = async (from: Store, to: Store, { key, value }: KeyValue): Promise<void> => {
  const entries = await from.readFacts(AnyFact, key)
  await to.append({ streamId: key, entries, isBusy: value === 'true' })
  if (
    JSON.stringify(await to.readFacts(AnyFact, key, 0, entries.length)) !== JSON.stringify(entries)
  )
    throw new Error(`The copy of ${key} differs from its original.`)
}

/** `agents` holds the data folder's agent files, by name. */
export const copyStore = async (
  from: Store,
  to: Store,
  repos: Repositories,
  agents: ReadonlyMap<string, string>,
): Promise<Copied> => {
  for (const kind of KINDS)
    for (const item of await from.keyValues.list(kind)) await copyValue(to, kind, item)
  for (const [key, text] of agents)
    await copyValue(to, 'agent', { key, value: JSON.stringify(text), streamId: null })
  await from.rebuildProjections()
  const tasks: TaskSummary[] = []
  for await (const page of taskPages(from, { withReplayRuns: true })) tasks.push(...page)
  const copied = { tasks: tasks.length, facts: 0, events: 0 }
  for (const task of tasks.toReversed()) {
    if (!(await to.readSummary(task.id))) await copyTask({ from, to, repos }, task)
    const original = await fingerprint(from, task)
    if ((await fingerprint(to, task, original.events)).hash !== original.hash)
      throw new Error(
        `The copy of the task ${task.id} differs from its original. Was the task changed here after an earlier migration?`,
      )
    copied.facts += task.seq
    copied.events += original.events
  }
  for (const stream of await from.keyValues.list('stream')) await copyStream(from, to, stream)
  return copied
}
