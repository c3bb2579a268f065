import { plural } from '@baton/shared/internal'
import { findDuplicate } from '../definition/define.js'
import type {
  Awaitable,
  NodeContext,
  NodeDefinition,
  NodeOptions,
  ParallelJob,
} from '../definition/types.js'
import { createNode, valueOf, type Dynamic, type OutputMapper } from './basic.js'

export interface TaskItem {
  readonly id: string
  readonly title?: string
  /** The ids of the items that must be done first. */
  readonly blockedBy?: readonly string[]
}

export interface TaskLoopOptions<S, I extends TaskItem, A> extends NodeOptions {
  readonly items: (context: NodeContext<S>) => readonly I[]
  /** Its JSON result is committed, so a finished item is never done again. */
  readonly run: (item: I, context: NodeContext<S>) => Awaitable<A>
  /** Runs the unblocked items concurrently, each in a parallel worktree. */
  readonly parallel?: Dynamic<S, boolean>
  readonly outputMapper?: OutputMapper<S, readonly { readonly item: I; readonly result: A }[]>
}

/** The items in listed order, but each after its blockers. Throws when no such order exists. */
export const inBlockedOrder = <I extends TaskItem>(items: readonly I[]): readonly I[] => {
  const ids = items.map(({ id }) => id)
  const duplicate = findDuplicate(ids)
  if (duplicate !== undefined) throw new Error(`two items have the id "${duplicate}"`)
  const done = new Map<string, I>()
  while (done.size < items.length) {
    const remaining = items.filter(({ id }) => !done.has(id))
    const next = remaining.find(({ blockedBy }) => (blockedBy ?? []).every((id) => done.has(id)))
    if (!next) {
      const unknown = remaining.flatMap((it) => it.blockedBy ?? []).find((id) => !ids.includes(id))
      if (unknown !== undefined)
        throw new Error(`an item is blocked by "${unknown}", which does not exist`)
      const stuck = remaining.map(({ id }) => `"${id}"`)
      throw new Error(`the items ${stuck.join(', ')} block one another`)
    }
    done.set(next.id, next)
  }
  return [...done.values()]
}

/** Each batch holds the items whose blockers are all in earlier ones. */
const inBatches = <I extends TaskItem>(ordered: readonly I[]): readonly (readonly I[])[] => {
  const batches: I[][] = []
  const batchOf = new Map<string, number>()
  for (const item of ordered) {
    const at = Math.max(0, ...(item.blockedBy ?? []).map((id) => (batchOf.get(id) ?? 0) + 1))
    batchOf.set(item.id, at)
    batches[at] = [...(batches[at] ?? []), item]
  }
  return batches
}

/** Works through items, and keeps the page's to-do list current. */
export const taskLoopNode = <S, I extends TaskItem, A>(
  options: TaskLoopOptions<S, I, A>,
): NodeDefinition<S> =>
  createNode('task_loop', options, async (context) => {
    const ordered = inBlockedOrder(options.items(context))
    const isParallel = valueOf(options.parallel ?? false, context)
    const batches = isParallel ? inBatches(ordered) : ordered.map((item) => [item])
    const items = batches.flat()
    const states = new Map<I, 'active' | 'done'>()
    const emitProgress = (content: string): void => {
      const todos = items.map((item) => ({
        title: item.title ?? item.id,
        state: states.get(item) ?? 'pending',
      }))
      context.emit({ type: 'progress', content, metadata: { todos } })
    }
    const jobFor = (item: I): ParallelJob<S, A> => ({
      key: item.id,
      title: item.title,
      work: (inner) => {
        states.set(item, 'active')
        emitProgress(`Task ${items.indexOf(item) + 1} of ${items.length}: ${item.title ?? item.id}`)
        return options.run(item, inner)
      },
    })
    const results: { item: I; result: A }[] = []
    for (const batch of batches) {
      const jobs = batch.map(jobFor)
      const values = await (jobs.length > 1
        ? context.inParallel(jobs)
        : Promise.all(jobs.map(({ key, work }) => context.once(key, work))))
      for (const [at, result] of values.entries())
        results.push(...batch.slice(at, at + 1).map((item) => ({ item, result })))
      for (const item of batch) states.set(item, 'done')
    }
    const message = `Completed ${plural(items.length, 'task')}.`
    emitProgress(message)
    return { message, ...(await options.outputMapper?.(results, context)) }
  })
