// Agent files begin with what is meant to be YAML and often is not. So the block is first cut into
// fields line by line, and each field is read as YAML where it can be and as plain text otherwise.
import { match } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { parseDocument } from 'yaml'

/** The keys that Baton knows. They are recognised in any case. */
export const KEYS = [
  'name',
  'description',
  'provider',
  'model',
  'tools',
  'disallowedTools',
  'command',
  'fallback',
] as const

type Lines = readonly string[]

export interface Field {
  readonly key: string
  /** Everything after the colon, as written. */
  readonly source: string
}

interface Document {
  readonly fields: readonly Field[]
  readonly body: string
}

const KEY_LINE = /^["']?([A-Za-z_$][\w.$-]*)["']?[ \t]*:(.*)$/

/** A key with spaces or accents. After an unquoted description it counts as a sentence instead. */
const LOOSE_KEY_LINE = /^["']?(\p{L}[^:"']*?)["']?[ \t]*:(.*)$/u

/** Words that begin a line of an example, and only look like keys. */
const PROSE_KEY = /^(Context|[Uu]ser|[Aa]ssistant|Examples?|[Cc]ommentary|Note)$/

/**
 * The field's value, or undefined if it is not valid YAML. The schema `failsafe` reads every scalar
 * as text, so that `007` and `no` stay as they were written.
 */
const readYaml = (field: Field, schema: 'core' | 'failsafe'): unknown => {
  const document = parseDocument(`key: ${field.source}\n`, { schema, logLevel: 'silent' })
  if (document.errors.length + document.warnings.length > 0) return undefined
  // `toJS` throws on an alias with no anchor, such as `*very*`.
  const values = E.tryCatch(() => Object.values<unknown>(document.toJS()), String)
  return E.isRight(values) && values.right.length === 1 ? values.right[0] : undefined
}

const plainText = ({ source }: Field): string =>
  source.trim().replace(/^"([^"]*)"$|^'([^']*)'$/, '$1$2')

export const valueOf = (field: Field, schema: 'core' | 'failsafe'): unknown => {
  const value = readYaml(field, schema)
  return value === undefined ? plainText(field) : value
}

export const textOf = (field: Field | undefined): string | null => {
  const text = field && (match(t.string, valueOf(field, 'failsafe')) ?? plainText(field)).trim()
  return !text || /^(null|~)$/.test(field.source.trim()) ? null : text
}

export const findField = (fields: readonly Field[], key: string): Field | undefined =>
  fields.findLast((it) => it.key.toLowerCase() === key.toLowerCase())

const hasOpenExample = (text: string): boolean =>
  text.lastIndexOf('<example>') > text.lastIndexOf('</example>')

/** Whether a line that looks like `key: value` is really more of the description before it. */
const continuesDescription = (description: Field, key: string, rest: Lines): boolean => {
  const { source } = description
  if (/^\s*[|>]/.test(source)) return false
  if (/^\s*["']/.test(source) && readYaml(description, 'failsafe') !== undefined) return false
  if (hasOpenExample(source) && rest.some((line) => line.includes('</example>'))) return true
  const isProse = /\n[^\s#]/.test(source)
  return PROSE_KEY.test(key) || (isProse && /^[A-Z]/.test(key))
}

const cutIntoFields = (lines: Lines): readonly Field[] => {
  const fields: Field[] = []
  lines.forEach((line, at) => {
    const last = fields.at(-1)
    const inProse = last?.key === 'description' && !/^\s*["'|>]/.test(last.source)
    const [, written = '', source = ''] =
      KEY_LINE.exec(line) ?? (inProse ? null : LOOSE_KEY_LINE.exec(line)) ?? []
    const known = KEYS.find((key) => key.toLowerCase() === written.toLowerCase())
    const key = known ?? written
    const isKey = key !== '' && (known !== undefined || !/^\S/.test(source))
    const isMoreText =
      isKey && last?.key === 'description' && continuesDescription(last, written, lines.slice(at))
    if (isKey && !isMoreText) fields.push({ key, source })
    else if (last) fields[fields.length - 1] = { ...last, source: `${last.source}\n${line}` }
  })
  return fields
}

export const readFrontMatter = (text: string): E.Either<string, Document> => {
  const lines = text.replace(/^\s+/, '').split(/\r\n|\r|\n/)
  // A Markdown formatter may have made the line longer.
  const isFence = (line = ''): boolean => /^-{3,}\s*$/.test(line)
  if (text.trim() === '') return E.left('it is empty')
  if (!isFence(lines[0])) return E.left('it does not begin with front matter (a line of ---)')
  const fences = lines.flatMap((line, at) => (at > 0 && isFence(line) ? at : []))
  // A `---` inside an <example> does not end the block, if the example closes before the next `---`.
  const isInExample = (at: number, next: number | undefined): boolean => {
    const [before, after] = [lines.slice(0, at).join('\n'), lines.slice(at, next).join('\n')]
    const closes = after.indexOf('</example>')
    const isOpen = hasOpenExample(before) && !/^description: *["'|>]/im.test(before)
    const closesFirst = closes >= 0 && !after.slice(0, closes).includes('<example>')
    return isOpen && closesFirst && next !== undefined
  }
  const end = fences.find((at, place) => !isInExample(at, fences[place + 1])) ?? -1
  if (end < 0) return E.left('its front matter has no closing line of ---')
  const body = lines.slice(end + 1).join('\n')
  return E.right({ fields: cutIntoFields(lines.slice(1, end)), body: body.trim() })
}
