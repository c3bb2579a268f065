import { plural } from '@baton/shared/internal'
import type { Awaitable, NodeBasics, NodeContext, NodeDefinition, ParallelJob } from '../types.js'
import { node, valueFrom, type From } from './basics.js'
import type { OutputMapper } from './simple.js'

export interface TaskItem {
  readonly id: string
  readonly title?: string
  /** The ids of the items that must be done first. */
  readonly blockedBy?: readonly string[]
}

export interface TaskLoopOptions<S, I extends TaskItem, A> extends NodeBasics {
  readonly items: (context: NodeContext<S>) => readonly I[]
  /** Its JSON result is committed, so a finished item is never done again. */
  readonly run: (item: I, context: NodeContext<S>) => Awaitable<A>
  /** Runs the items that nothing blocks at once, each in a worktree of its own. */
  readonly parallel?: From<S, boolean>
  readonly outputMapper?: OutputMapper<S, readonly { readonly item: I; readonly result: A }[]>
}

/** The items in listed order, but each after its blockers. Throws when no such order exists. */
export const inBlockedOrder = <I extends TaskItem>(items: readonly I[]): readonly I[] => {
  const twin = items.find(({ id }, at) => items.findIndex((other) => other.id === id) !== at)
  if (twin) throw new Error(`two items have the id "${twin.id}"`)
  const done = new Map<string, I>()
  while (done.size < items.length) {
    const left = items.filter(({ id }) => !done.has(id))
    const next = left.find(({ blockedBy }) => (blockedBy ?? []).every((id) => done.has(id)))
    if (next) done.set(next.id, next)
    else {
      const unknown = left
        .flatMap(({ blockedBy }) => blockedBy ?? [])
        .find((id) => !items.some((it) => it.id === id))
      throw new Error(
        unknown === undefined
          ? `the items ${left.map(({ id }) => `"${id}"`).join(', ')} block one another`
          : `an item is blocked by "${unknown}", which does not exist`,
      )
    }
  }
  return [...done.values()]
}

/** Each wave holds the items whose blockers are all in earlier ones. */
const inWaves = <I extends TaskItem>(ordered: readonly I[]): readonly (readonly I[])[] => {
  const waves: I[][] = []
  const waveOf = new Map<string, number>()
  for (const item of ordered) {
    const at = Math.max(0, ...(item.blockedBy ?? []).map((id) => (waveOf.get(id) ?? 0) + 1))
    waveOf.set(item.id, at)
    waves[at] = [...(waves[at] ?? []), item]
  }
  return waves
}

/** Works through items, and keeps the page's to-do list current. */
export const taskLoopNode = <S, I extends TaskItem, A>(
  options: TaskLoopOptions<S, I, A>,
): NodeDefinition<S> =>
  node('task_loop', options, async (context) => {
    const ordered = inBlockedOrder(options.items(context))
    const waves = valueFrom(options.parallel ?? false, context)
      ? inWaves(ordered)
      : ordered.map((item) => [item])
    const items = waves.flat()
    const states = new Map<I, 'active' | 'done'>()
    const show = (content: string): void => {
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
        show(`Task ${items.indexOf(item) + 1} of ${items.length}: ${item.title ?? item.id}`)
        return options.run(item, inner)
      },
    })
    const results: { item: I; result: A }[] = []
    for (const wave of waves) {
      const jobs = wave.map(jobFor)
      const values = await (jobs.length > 1
        ? context.inParallel(jobs)
        : Promise.all(jobs.map(({ key, work }) => context.once(key, work))))
      for (const [at, result] of values.entries())
        results.push(...wave.slice(at, at + 1).map((item) => ({ item, result })))
      for (const item of wave) states.set(item, 'done')
    }
    const message = `Completed ${plural(items.length, 'task')}.`
    show(message)
    return { message, ...(await options.outputMapper?.(results, context)) }
  })
