import { plural } from '@baton/shared/internal'
import type { Awaitable, NodeBasics, NodeContext, NodeDefinition } from '../types.js'
import { node } from './basics.js'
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

/** Works through items one at a time, and keeps the page's to-do list current. */
export const taskLoopNode = <S, I extends TaskItem, A>(
  options: TaskLoopOptions<S, I, A>,
): NodeDefinition<S> =>
  node('task_loop', options, async (context) => {
    const items = inBlockedOrder(options.items(context))
    const show = (current: number, content: string): void => {
      const stateAt = (at: number): string =>
        at < current ? 'done' : at === current ? 'active' : 'pending'
      const todos = items.map(({ id, title = id }, at) => ({ title, state: stateAt(at) }))
      context.emit({ type: 'progress', content, metadata: { todos } })
    }
    const results: { item: I; result: A }[] = []
    for (const [at, item] of items.entries()) {
      const result = await context.once(item.id, (inner) => {
        show(at, `Task ${at + 1} of ${items.length}: ${item.title ?? item.id}`)
        return options.run(item, inner)
      })
      results.push({ item, result })
    }
    const message = `Completed ${plural(items.length, 'task')}.`
    show(items.length, message)
    return { message, ...(await options.outputMapper?.(results, context)) }
  })
