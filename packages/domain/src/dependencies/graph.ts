import type { Part } from '@baton/shared/internal'

/** A way from `start` back to itself, with both ends, or null if there is none. */
export const findCircle = <Id>(
  start: Id,
  after: (id: Id) => readonly Id[],
): readonly Id[] | null => {
  const seen = new Set<Id>()
  const search = (path: readonly Id[], id: Id): readonly Id[] | null => {
    if (id === start && path.length > 0) return [...path, id]
    if (seen.has(id)) return null
    seen.add(id)
    for (const next of after(id)) {
      const circle = search([...path, id], next)
      if (circle) return circle
    }
    return null
  }
  return search([], start)
}

export const circleText = (names: readonly string[]): string =>
  `That is a circle, in which nothing could begin: ${names.join(' is after ')}.`

/** Why these parts could never all begin, or null. */
export const findFaultInParts = (parts: readonly Part[]): string | null => {
  for (const [index, { after }] of parts.entries()) {
    const stray = after.find((other) => other >= parts.length)
    if (stray !== undefined)
      return `tasks[${index}].after names ${stray}, but the tasks are counted from 0 to ${parts.length - 1}.`
    const circle = findCircle(index, (it) => parts[it]?.after ?? [])
    if (circle) return circleText(circle.map((it) => `tasks[${it}]`))
  }
  return null
}
