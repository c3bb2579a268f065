import type { AgentDefinition } from '@baton/shared'
import { list, match } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { stringify } from 'yaml'
import { findProvider, unknownProviderMessage } from '../providers/registry.js'
import { KEYS, readFrontMatter, readYaml, type Field } from './front-matter.js'
import { isToolRule } from '../permissions/tool-rules.js'

export interface AgentFile {
  readonly definition: AgentDefinition
  /** The keys that mean nothing to Baton, kept for the program that they are meant for. */
  readonly otherKeys: Readonly<Record<string, unknown>>
}

const plainText = ({ source }: Field): string =>
  source.trim().replace(/^"([^"]*)"$|^'([^']*)'$/, '$1$2')

const valueOf = (field: Field, schema: 'core' | 'failsafe'): unknown => {
  const value = readYaml(field, schema)
  return value === undefined ? plainText(field) : value
}

const textOf = (field: Field | undefined): string | null => {
  const text = field && (match(t.string, valueOf(field, 'failsafe')) ?? plainText(field)).trim()
  return !text || /^(null|~)$/.test(field.source.trim()) ? null : text
}

/** YAML would take the rest of an unquoted line for a comment at ` #`, as in "bug #12". */
const descriptionOf = (field: Field | undefined): string => {
  if (!field) return ''
  const source = field.source.replace(/(\n(#.*)?)+$/, '')
  const isBare = !/^\s*["'|>]/.test(source)
  return isBare && /\s#/.test(source) ? source.trim() : (textOf({ ...field, source }) ?? '')
}

/** A comma string or either kind of list. A comma inside `Bash(a, b)` separates nothing. */
const toolsOf = (field: Field | undefined): readonly string[] | null => {
  const listed = field ? match(list(t.string), valueOf(field, 'failsafe')) : null
  const text = listed?.join(',') ?? textOf(field)
  if (text === null || /^(\*|all|all tools)$/i.test(text)) return null
  const items = text.replace(/^\[([^]*)\]$/, '$1').split(/[,\n](?![^(]*\))/)
  return items.flatMap((item) => {
    const entry = item.replace(/^[\s"'-]+|[\s"']+$/g, '')
    const words = entry.split(/\s+(?![^(]*\))/).filter(Boolean)
    // Prose, such as "all but Bash", must not read as a list that holds Bash.
    return words.every((word) => /^([A-Z]|mcp__)/.test(word) && isToolRule(word)) ? words : entry
  })
}

/** Why an agent could not run, or null. */
export const findAgentProblem = ({ name, provider, command }: AgentDefinition): string | null => {
  const entry = provider === null ? null : findProvider(provider)
  if (/\p{Cc}/u.test(name)) return 'its name holds a line break or another control character'
  if (provider !== null && !entry) return unknownProviderMessage(provider).replace(/\.$/, '')
  if (!entry || entry.vendor || command?.[0]) return null
  return `the provider "${provider}" needs a command, such as: command: [node, agent.mjs]`
}

/** A Left says why the text is not an agent. */
export const parseAgentFile = (text: string): E.Either<string, AgentFile> => {
  const document = readFrontMatter(text)
  if (E.isLeft(document)) return document
  const { fields, body } = document.right
  const field = (key: (typeof KEYS)[number]): Field | undefined =>
    fields.findLast((it) => it.key === key)

  const name = textOf(field('name'))
  if (name === null) return E.left('its front matter has no name')
  const commandField = field('command')
  const command = commandField ? match(list(t.string), valueOf(commandField, 'failsafe')) : null
  if (!command && textOf(commandField) !== null)
    return E.left('its command must be a list of arguments, such as [node, agent.mjs]')

  const definition: AgentDefinition = {
    name,
    description: descriptionOf(field('description')),
    instructions: body,
    provider: textOf(field('provider'))?.toLowerCase() ?? (command && 'command'),
    model: textOf(field('model')),
    tools: toolsOf(field('tools')),
    disallowedTools: toolsOf(field('disallowedTools')),
    command,
    fallback: textOf(field('fallback')),
  }
  const others = fields.filter((it) => !KEYS.some((key) => key === it.key))
  const otherKeys = Object.fromEntries(others.map((it) => [it.key, valueOf(it, 'core')]))
  const problem = findAgentProblem(definition)
  return problem === null ? E.right({ definition, otherKeys }) : E.left(problem)
}

/** Strict YAML, which `parseAgentFile` and any other reader take the same way. */
export const printAgentFile = ({ definition, otherKeys }: AgentFile): string => {
  const own = KEYS.filter((key) => definition[key] !== null)
  const entries = [...own.map((key) => [key, definition[key]]), ...Object.entries(otherKeys)]
  // The description is quoted, or a key after it such as `user` would be read as more of its text.
  const quoted = { defaultKeyType: 'PLAIN', defaultStringType: 'QUOTE_DOUBLE' } as const
  const yaml = entries.map(([key, value]) =>
    stringify(new Map([[key, value]]), { lineWidth: 0, ...(key === 'description' && quoted) }),
  )
  return `---\n${yaml.join('')}---\n\n${definition.instructions.trim()}\n`
}
