// Unknown fields are ignored, so that a newer client works with an older server. But one that is
// nearly a real field, such as `dry_run` for `dryRun`, would let the unguarded thing happen.
import { Bytes, match, toJsonSchema } from '@baton/shared/internal'
import { distance } from 'fastest-levenshtein'
import * as t from 'io-ts'

const LONGEST_NAME = 64
/** Alone, these could be about anything, so `name` is no slip for `agentName`. */
const TOO_COMMON = ['id', 'name']
/** The names that people guess for a field, and that no rule of spelling would find. */
const GUESSES = new Map([
  ['into', ['branch', 'basebranch', 'target', 'targetbranch']],
  ['repo', ['repository']],
  ['maxCostUsd', ['maxusd']],
])
/** No hand types more fields into one object, and comparing each of a million would take long. */
const FIELDS_COMPARED = 1000

type Path = readonly string[]

const wordsOf = (name: string): readonly string[] =>
  name.split(/[^A-Za-z0-9]+|(?<=[a-z0-9])(?=[A-Z])/).flatMap((word) => word.toLowerCase() || [])

const sorted = (text: string): string => [...text].sort().join('')

/** Whether it differs in case or punctuation, by a slip of a key or two, or by one word at either end. */
const isNearMiss = (given: string, real: string): boolean => {
  const [words, realWords] = [wordsOf(given), wordsOf(real)]
  const [a, b] = [words.join(''), realWords.join('')]
  if (GUESSES.get(real)?.includes(a)) return true
  const slips = b.length >= 8 || sorted(a) === sorted(b) ? 2 : b.length >= 4 ? 1 : 0
  const withoutOneWord = (all: readonly string[]): readonly string[] => [
    all.slice(1).join(''),
    all.slice(0, -1).join(''),
  ]
  const lacksOneWord = !TOO_COMMON.includes(a) && withoutOneWord(realWords).includes(a)
  return a !== '' && (distance(a, b) <= slips || withoutOneWord(words).includes(b) || lacksOneWord)
}

const Schema = t.partial({
  properties: t.UnknownRecord,
  anyOf: t.UnknownArray,
  allOf: t.UnknownArray,
})

/** The paths of a schema's fields, such as `['budget', 'maxTokens']`. */
const fieldsOf = (schema: unknown): readonly Path[] => {
  const { properties = {}, anyOf = [], allOf = [] } = match(Schema, schema) ?? {}
  const own = Object.entries(properties).flatMap(([name, inner]) => [
    [name],
    ...fieldsOf(inner).map((path) => [name, ...path]),
  ])
  return [...own, ...[...anyOf, ...allOf].flatMap(fieldsOf)]
}

const knownFields = new WeakMap<t.Mixed, readonly Path[]>()

const fieldsOfCodec = (codec: t.Mixed): readonly Path[] => {
  const fields =
    knownFields.get(codec) ?? (Object.is(codec, Bytes) ? [] : fieldsOf(toJsonSchema(codec)))
  knownFields.set(codec, fields)
  return fields
}

const valueAt = (value: unknown, path: Path): unknown =>
  path.reduce((inner, name) => (t.UnknownRecord.is(inner) ? inner[name] : undefined), value)

const describeSlip = ([part, ...given]: Path, meant: readonly Path[]): string => {
  const names = meant.map(
    ([where, ...path]) => `"${path.join('.')}"${where === part ? '' : ` in the ${where}`}`,
  )
  return `the ${part} has no field "${given.join('.')}". Did you mean ${names.join(' or ')}?`
}

/**
 * Finds a near miss of a field that was not given, or such a field in the wrong place. `parts` has
 * each part of a request, such as its body, with its codec. Gives a sentence, or null.
 */
export const findSlip = (
  parts: Readonly<Record<string, readonly [t.Mixed, unknown]>>,
): string | null => {
  const entries = Object.entries(parts)
  const request = Object.fromEntries(entries.map(([part, [, value]]) => [part, value]))
  const fields = entries.flatMap(([part, [codec]]) =>
    fieldsOfCodec(codec).map((path) => [part, ...path]),
  )
  const known = new Set(fields.map((path) => path.join('.')))
  const unused = fields.filter((path) => valueAt(request, path) === undefined)
  const places = new Set([
    ...Object.keys(parts),
    ...fields.map((path) => path.slice(0, -1).join('.')),
  ])
  for (const place of [...places].map((it) => it.split('.'))) {
    const object = valueAt(request, place)
    for (const name of t.UnknownRecord.is(object)
      ? Object.keys(object).slice(0, FIELDS_COMPARED)
      : []) {
      if (name.length > LONGEST_NAME || known.has([...place, name].join('.'))) continue
      const meant = unused.filter((path) => isNearMiss(name, path.at(-1) ?? ''))
      const same = meant.filter(
        (path) => wordsOf(path.at(-1) ?? '').join('') === wordsOf(name).join(''),
      )
      if (meant.length > 0) return describeSlip([...place, name], same.length > 0 ? same : meant)
    }
  }
  return null
}
