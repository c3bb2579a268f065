import { basename } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { AgentDefinition } from '@baton/shared'
import { list, match } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { stringify } from 'yaml'
import { findProvider, unknownProviderMessage } from '../providers/registry.js'
import { findField, KEYS, readFrontMatter, textOf, valueOf, type Field } from './front-matter.js'
import { isPermissionKey, readRights } from './rights.js'

type Values = Readonly<Record<string, unknown>>

export interface AgentFile {
  readonly definition: AgentDefinition
  /** The keys that are not part of the definition, which a save keeps as they are. */
  readonly otherKeys: Values
}

export interface ParsedAgentFile extends AgentFile {
  readonly effort: string | null
  /** What in the file Baton did not understand, or cannot apply. */
  readonly notes: readonly string[]
  /** The values that the definition has in translation, as the file has them. */
  readonly untranslated: Values
}

/** YAML would take the rest of an unquoted line for a comment at ` #`, as in "bug #12". */
const descriptionOf = (field: Field | undefined): string => {
  if (!field) return ''
  const source = field.source.replace(/(\n(#.*)?)+$/, '')
  const isBare = !/^\s*["'|>]/.test(source)
  return isBare && /\s#/.test(source) ? source.trim() : (textOf({ ...field, source }) ?? '')
}

/** Copilot and opencode name an agent after its file. Other Markdown may have front matter too. */
const nameOfFile = (path: string, fields: readonly Field[]): string | null => {
  const [, name, kind] = /^(.+?)(\.agent|\.chatmode)?\.\w+$/i.exec(basename(path)) ?? []
  const isAgent = kind || fields.some(({ key }) => /^(mode|model|tools|permissions?)$/.test(key))
  return isAgent && name ? name : null
}

/** Copilot names a model as its menu does, `Claude Sonnet 4.5`, or lists several. No program takes that. */
const isMenuName = (model: string): boolean => /^\[|\s/.test(model)

/** Why an agent could not run, or null. */
export const findAgentProblem = ({ name, provider, command }: AgentDefinition): string | null => {
  const entry = provider === null ? null : findProvider(provider)
  if (/\p{Cc}/u.test(name)) return 'its name holds a line break or another control character'
  if (provider !== null && !entry) return unknownProviderMessage(provider).replace(/\.$/, '')
  if (!entry || entry.vendor || command?.[0]) return null
  return `the provider "${provider}" needs a command, such as: command: [node, agent.mjs]`
}

/** A Left says why the text is not an agent. */
export const parseAgentFile = (text: string, path = ''): E.Either<string, ParsedAgentFile> => {
  const document = readFrontMatter(text)
  if (E.isLeft(document)) return document
  const { fields, body } = document.right
  const field = (key: string): Field | undefined => findField(fields, key)

  const name = textOf(field('name')) ?? nameOfFile(path, fields)
  if (name === null) return E.left('its front matter has no name')
  if (/^true$/i.test(textOf(field('disable')) ?? '')) return E.left('it has disable: true')
  const commandField = field('command')
  const command = commandField ? match(list(t.string), valueOf(commandField, 'failsafe')) : null
  if (!command && textOf(commandField) !== null)
    return E.left('its command must be a list of arguments, such as [node, agent.mjs]')
  const rights = readRights(fields)
  if (E.isLeft(rights)) return rights

  const provider = textOf(field('provider'))?.toLowerCase() ?? (command && 'command')
  const model = textOf(field('model'))
  const isModelUnknown = model !== null && provider === null && isMenuName(model)
  const definition: AgentDefinition = {
    name,
    description: descriptionOf(field('description')),
    instructions: body,
    provider,
    model: isModelUnknown ? null : model,
    tools: rights.right.tools,
    disallowedTools: rights.right.disallowedTools,
    command,
    fallback: textOf(field('fallback')),
  }
  const problem = findAgentProblem(definition)
  if (problem !== null) return E.left(problem)

  const valuesOf = (isWanted: (key: string) => boolean): Values =>
    Object.fromEntries(
      fields.filter((it) => isWanted(it.key)).map((it) => [it.key, valueOf(it, 'core')]),
    )
  const modelNote = `"${model?.replace(/\s+/g, ' ')}" is not a model's id, so the program uses its own default.`
  return E.right({
    definition,
    otherKeys: valuesOf((key) => !KEYS.some((known) => known === key)),
    effort: textOf(field('effort') ?? field('reasoningEffort'))?.toLowerCase() ?? null,
    notes: [...rights.right.notes, ...(isModelUnknown ? [modelNote] : [])],
    untranslated: valuesOf(
      (key) => ['tools', 'disallowedTools'].includes(key) || (key === 'model' && isModelUnknown),
    ),
  })
}

/**
 * The file for an edited agent. Rights that were not edited stay in the form that their author chose.
 * Edited ones are written in Claude Code's names, and replace opencode's `permission`.
 */
export const editAgentFile = (old: ParsedAgentFile, edited: AgentDefinition): AgentFile => {
  const isSame = (key: keyof AgentDefinition): boolean =>
    isDeepStrictEqual(old.definition[key], edited[key])
  const keepsRights = isSame('tools') && isSame('disallowedTools')
  const isKept = (key: string): boolean => {
    if (key === 'model') return isSame('model') && isSame('provider')
    return keepsRights || !(key in old.untranslated || isPermissionKey(key))
  }
  const values = Object.entries({ ...old.untranslated, ...old.otherKeys })
  return {
    definition: keepsRights ? { ...edited, tools: null, disallowedTools: null } : edited,
    otherKeys: Object.fromEntries(values.filter(([key]) => isKept(key))),
  }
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
