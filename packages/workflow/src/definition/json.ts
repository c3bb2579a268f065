/** The lists and objects that hold a value, outermost first. */
type Parents = readonly object[]

/** Values that `frozenJson` has made, which need not be checked or copied again. */
const checked = new WeakSet<object>()

const describeValue = (value: unknown): string => {
  if (typeof value === 'object') return `a ${value?.constructor?.name ?? 'class instance'}`
  return ['function', 'bigint'].includes(typeof value) ? `a ${typeof value}` : String(value)
}

/** A reducer may add to a long list at every step, so this skips old items as cheaply as it can. */
const copyList = (list: readonly unknown[], path: string, parents: Parents): unknown[] => {
  const items = [...list]
  for (let at = 0; at < items.length; at++) {
    const item = items[at]
    if (typeof item !== 'string' && !(typeof item === 'object' && item && checked.has(item)))
      items[at] = copy(item, `${path}[${at}]`, parents)
  }
  return items
}

const copyFields = (value: object, path: string, parents: Parents): object => {
  const fields: [string, unknown][] = []
  for (const [key, item] of Object.entries(value))
    if (item !== undefined) fields.push([key, copy(item, `${path}.${key}`, parents)])
  return Object.fromEntries(fields)
}

const copy = (value: unknown, path: string, parents: Parents): unknown => {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value
  // Adding 0 turns -0 into the 0 that JSON would give back.
  if (typeof value === 'number' && Number.isFinite(value)) return value + 0
  if (typeof value !== 'object')
    throw new Error(`${path} must be JSON, but it is ${describeValue(value)}`)
  if (checked.has(value)) return value
  if (parents.includes(value)) throw new Error(`${path} must be JSON, but it holds itself`)
  const isPlain = [Object.prototype, null].includes(Object.getPrototypeOf(value))
  if (!Array.isArray(value) && !isPlain)
    throw new Error(`${path} must be JSON, but it is ${describeValue(value)}`)
  const chain = [...parents, value]
  const result = Array.isArray(value)
    ? copyList(value, path, chain)
    : copyFields(value, path, chain)
  checked.add(result)
  return Object.freeze(result)
}

/**
 * A deep-frozen copy. Throws for anything that JSON would change, such as a Date or NaN, because
 * the run would then see another value after a restart.
 */
export const frozenJson = <A>(value: A, name: string): A => copy(value, name, []) as A
