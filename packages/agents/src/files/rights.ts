// Reads what an agent may do from its front matter, in Claude Code's, Copilot's or opencode's form.
import { list, match } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { canEdit, isToolRule } from '../permissions/tool-rules.js'
import { findField, textOf, valueOf, type Field } from './front-matter.js'
import { rightsOfRules, rulesOfPermission, rulesOfSwitches } from './opencode-rights.js'
import { rightsOfLists, type Rights } from './tool-names.js'

export const isPermissionKey = (key: string): boolean => /^permissions?$/i.test(key)

/** Keys with which other programs give or limit rights. */
const UNUSED_KEY = /^(mcp-?servers|permissionMode|read-?only|(dis)?allowed[-_]tools|allowedTools)$/i

/** A comma string or either kind of list. A comma inside `Bash(a, b)` separates nothing. */
const entriesOf = (field: Field | undefined): readonly string[] | null => {
  const listed = field ? match(list(t.string), valueOf(field, 'failsafe')) : null
  const text = listed?.join(',') ?? textOf(field)
  if (text === null) return null
  const items = text.replace(/^\[([^]*)\]$/, '$1').split(/[,\n](?![^(]*\))/)
  return items.flatMap((item) => {
    const entry = item.replace(/^[\s"'-]+|[\s"']+$/g, '')
    const words = entry.split(/\s+(?![^(]*\))/).filter(Boolean)
    // Prose, such as "all but Bash", must not read as a list that holds Bash.
    return words.every((word) => /^([A-Z]|mcp__)/.test(word) && isToolRule(word)) ? words : entry
  })
}

const joined = (a: Rights['tools'], b: Rights['tools']): Rights['tools'] =>
  a && b ? [...new Set([...a, ...b])] : (a ?? b)

/** A Left says why the agent must not run: it forbids something, and Baton cannot tell what. */
export const readRights = (fields: readonly Field[]): E.Either<string, Rights> => {
  const toolsField = findField(fields, 'tools')
  const switches = toolsField && rulesOfSwitches(valueOf(toolsField, 'core'))
  const permissions = fields
    .filter(({ key }) => isPermissionKey(key))
    .map((field) => ({ ...field, rules: rulesOfPermission(valueOf(field, 'failsafe')) }))
  const unread = permissions.filter(({ rules }) => rules === null)
  const denying = unread.find(({ source }) => /\b(deny|false)\b/i.test(source))
  if (denying)
    return E.left(`its ${denying.key} must be YAML that gives allow, ask or deny for each tool`)

  const listed = switches ? null : entriesOf(toolsField)
  const own = rightsOfLists(listed, entriesOf(findField(fields, 'disallowedTools')))
  const opencode = rightsOfRules([
    ...(switches ?? []),
    ...permissions.flatMap((it) => it.rules ?? []),
  ])
  const unused = [...unread, ...fields.filter(({ key }) => UNUSED_KEY.test(key))]
  return E.right({
    // Approvals must not let an agent edit whose own list of tools makes it read-only.
    tools: canEdit(own) ? joined(own.tools, opencode.tools) : own.tools,
    disallowedTools: joined(own.disallowedTools, opencode.disallowedTools),
    notes: [
      ...own.notes,
      ...opencode.notes,
      ...unused.map(({ key }) => `Baton does not apply its ${key}.`),
    ],
  })
}
