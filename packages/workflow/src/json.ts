/** Values that have been through `frozenJson`, which need no second look. */
const settled = new WeakSet<object>()

const kindOf = (value: unknown): string =>
  typeof value === 'object' && value !== null
    ? `a ${value.constructor?.name ?? 'class instance'}`
    : typeof value === 'function' || typeof value === 'bigint'
      ? `a ${typeof value}`
      : String(value)

/** A reducer gives a long list with a few new items at every step, so this loop is kept plain. */
const copyList = (list: readonly unknown[], path: string, inside: readonly object[]): unknown[] => {
  const items = [...list]
  for (let at = 0; at < items.length; at++) {
    const item = items[at]
    if (typeof item !== 'string' && !(typeof item === 'object' && item && settled.has(item)))
      items[at] = copy(item, `${path}[${at}]`, inside)
  }
  return items
}

const copyFields = (value: object, path: string, inside: readonly object[]): object => {
  const fields: [string, unknown][] = []
  for (const [key, item] of Object.entries(value))
    if (item !== undefined) fields.push([key, copy(item, `${path}.${key}`, inside)])
  return Object.fromEntries(fields)
}

const copy = (value: unknown, path: string, above: readonly object[]): unknown => {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value
  // Adding 0 turns -0 into the 0 that JSON would give back.
  if (typeof value === 'number' && Number.isFinite(value)) return value + 0
  if (typeof value !== 'object') throw new Error(`${path} must be JSON, but it is ${kindOf(value)}`)
  if (settled.has(value)) return value
  if (above.includes(value)) throw new Error(`${path} must be JSON, but it holds itself`)
  const isPlain = [Object.prototype, null].includes(Object.getPrototypeOf(value))
  if (!Array.isArray(value) && !isPlain)
    throw new Error(`${path} must be JSON, but it is ${kindOf(value)}`)
  const inside = [...above, value]
  const result = Array.isArray(value)
    ? copyList(value, path, inside)
    : copyFields(value, path, inside)
  settled.add(result)
  return Object.freeze(result)
}

/**
 * A frozen copy that is the same after a trip through the journal. Throws, naming the place, for
 * anything that would not be. Without this a run could go differently after a restart.
 */
export const frozenJson = <A>(value: A, name: string): A => copy(value, name, []) as A
