// Copies one store into another, and reads both back to compare them. It is safe to run again.
import { createHash } from 'node:crypto'
import { asWritten, type TaskHome } from '@baton/orchestrator/for-cluster'
import type { Page, PhaseEvent, TaskSummary } from '@baton/shared'
import { foldTask, limits } from '@baton/shared/internal'
import type { ShelfKind, Store } from '@baton/store/portable'

export interface Copied {
  readonly tasks: number
  readonly facts: number
  readonly events: number
}

const KINDS: readonly ShelfKind[] = ['request', 'bundle', 'settings', 'trust', 'agent']

async function* pagesOf<A>(
  read: (cursor?: string) => Promise<Page<A>>,
): AsyncGenerator<readonly A[]> {
  for (let page = await read(); ; page = await read(page.next)) {
    yield page.items
    if (page.next === null) return
  }
}

const activityOf = (store: Store, id: string): AsyncGenerator<readonly PhaseEvent[]> =>
  pagesOf((cursor) => store.readActivity(id, { cursor, limit: limits.pageItems, raw: true }))

const attachmentsOf = async (
  store: Store,
  { id, attachments }: TaskSummary,
): Promise<ReadonlyMap<string, Uint8Array>> =>
  new Map(
    await Promise.all(
      attachments.map(
        async ({ filename }) =>
          [filename, (await store.readAttachment(id, filename)) ?? new Uint8Array()] as const,
      ),
    ),
  )

/** Of the first `most` events, so that a copy that has since gone on still matches. */
const fingerprint = async (
  store: Store,
  task: TaskSummary,
  most = Infinity,
): Promise<{ hash: string; events: number }> => {
  const hash = createHash('sha256').update(
    JSON.stringify(await store.readFacts(task.id, 0, task.seq)),
  )
  for (const [name, bytes] of await attachmentsOf(store, task)) hash.update(name).update(bytes)
  let events = 0
  for await (const page of activityOf(store, task.id))
    for (const event of page.slice(0, most - events)) {
      hash.update(JSON.stringify({ ...event, id: 0 }))
      events += 1
    }
  return { hash: hash.digest('hex'), events }
}

/** The facts go last and together, so no server ever sees half a task. */
const copyTask = async (
  from: Store,
  to: Store,
  home: TaskHome,
  summary: TaskSummary,
): Promise<void> => {
  const { id: taskId } = summary
  if ((await to.readActivity(taskId, { limit: 1 })).items.length > 0) await to.deleteTask(taskId, 0)
  for await (const page of activityOf(from, taskId))
    await to.appendActivity(page.map((event) => asWritten(taskId, event)))
  const entries = await from.readFacts(taskId)
  const state = foldTask(entries)
  if (state) await home.giveOut(null, home.localise(state), entries)
  await to.append({ taskId, summary, entries, attachments: await attachmentsOf(from, summary) })
}

/** `agents` holds the data folder's agent files, by name. What the target already has on its shelf stays. */
export const copyStore = async (
  from: Store,
  to: Store,
  home: TaskHome,
  agents: ReadonlyMap<string, string>,
): Promise<Copied> => {
  const files = [...agents].map(([key, text]) => ({
    key,
    value: JSON.stringify(text),
    taskId: null,
  }))
  for (const kind of KINDS)
    for (const { key, value, taskId } of [
      ...(await from.shelf.list(kind)),
      ...(kind === 'agent' ? files : []),
    ]) {
      if ((await to.shelf.get(kind, key)) !== null) continue
      await to.shelf.put(kind, key, value, taskId)
      if ((await to.shelf.get(kind, key)) !== value)
        throw new Error(`The copy of the ${kind} "${key}" differs from its original.`)
    }
  const tasks: TaskSummary[] = []
  for await (const page of pagesOf((cursor) => from.listTasks({ cursor, limit: limits.pageItems })))
    tasks.push(...page)
  const copied = { tasks: tasks.length, facts: 0, events: 0 }
  for (const task of tasks.toReversed()) {
    if (!(await to.readSummary(task.id))) await copyTask(from, to, home, task)
    const original = await fingerprint(from, task)
    if ((await fingerprint(to, task, original.events)).hash !== original.hash)
      throw new Error(
        `The copy of the task ${task.id} differs from its original. Was the task changed here after an earlier migration?`,
      )
    copied.facts += task.seq
    copied.events += original.events
  }
  return copied
}
