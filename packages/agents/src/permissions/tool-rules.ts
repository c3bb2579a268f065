// An agent's `tools` and `disallowedTools` use Claude Code's names, whatever its provider.
import type { Agent } from '@baton/shared'

type Rules = readonly string[]

export const EDIT_TOOLS: readonly string[] = ['Edit', 'MultiEdit', 'Write', 'NotebookEdit']

/** A rule is a tool's name, perhaps with a pattern: `Read`, `Bash(npm test:*)`. */
export const isToolRule = (rule: string): boolean => /^[\w*.-]+(\([^()]*\))?$/.test(rule)

/**
 * The rules whose tools run without asking the user. An editing tool with no pattern is left out,
 * since it could edit outside the worktree. A read-only turn gets no rule that can change things.
 */
export const approvedTools = ({ trusted, tools }: Agent, readOnly: boolean): Rules =>
  (trusted ? (tools ?? []) : [])
    .filter((tool) => isToolRule(tool) && !EDIT_TOOLS.includes(tool))
    .filter((tool) => !(readOnly && /^(Bash|\w*Edit|Write|mcp__)/.test(tool)))

/** False if `disallowedTools` forbids Edit and Write, or `tools` has nothing that changes files. */
export const canEdit = ({
  tools,
  disallowedTools,
}: Pick<Agent, 'tools' | 'disallowedTools'>): boolean =>
  !['Edit', 'Write'].every((tool) => disallowedTools?.includes(tool)) &&
  (tools === null || tools.some((tool) => /^((Multi|Notebook)?Edit\b|Write\b|Bash$)/.test(tool)))

const SHELL_SYNTAX = /[;&|<>`$(){}\n\r\\]/

/** `npm test:*` and `npm test *` both mean that command with any arguments. */
const commandMatches = (pattern: string, command: string): boolean => {
  const stem = pattern.replace(/(:| )\*$/, '')
  const literal = stem.replace(/[^\w\s]/g, (mark) => (mark === '*' ? '.*' : `\\${mark}`))
  return new RegExp(`^${literal}${stem === pattern ? '' : '( .*)?'}$`).test(command.trim())
}

const coversCommand = (rules: Rules, command: string): boolean =>
  rules
    .flatMap((rule) => /^Bash\((.*)\)$/s.exec(rule)?.[1] ?? [])
    .some((pattern) => commandMatches(pattern, command))

/** A pattern approves one plain command, never a pipeline or a list that begins with it. */
export const rulesAllow = (rules: Rules, tool: string, detail: string): boolean =>
  rules.includes(tool) ||
  (tool === 'Bash' && !SHELL_SYNTAX.test(detail) && coversCommand(rules, detail))

/** A pattern forbids a command wherever it stands in a pipeline or a list. */
export const rulesForbid = (rules: Rules, tool: string, detail: string): boolean =>
  rules.includes(tool) ||
  (tool === 'Bash' && detail.split(SHELL_SYNTAX).some((part) => coversCommand(rules, part)))

const GLOB_PARTS: Readonly<Record<string, string>> = { '**/': '(.*/)?', '**': '.*', '*': '[^/]*' }

/**
 * As in .gitignore, a pattern with no slash matches at any depth, and a folder covers its files.
 * Only stars are special, so `app/[id]` names just that folder.
 */
const globMatches = (glob: string, path: string): boolean => {
  const body = glob
    .replace(/^\.?\/|\/$/g, '')
    .replace(/\*\*\/?|\*|[^\w/]/g, (part) => GLOB_PARTS[part] ?? `\\${part}`)
  return new RegExp(`${/\/./.test(glob) ? '^' : '(^|/)'}${body}($|/)`, 'i').test(path)
}

/** Whether a rule such as `Edit(secrets/**)` covers any of these paths, relative to the worktree. */
export const rulesCoverPath = (rules: Rules, tool: string, paths: readonly string[]): boolean =>
  rules.some((rule) => {
    const [, name = '', glob = ''] = /^(\w+)\((.+)\)$/.exec(rule) ?? []
    const isForTool = tool === 'Edit' ? EDIT_TOOLS.includes(name) : name === 'Read'
    return isForTool && paths.some((path) => globMatches(glob, path))
  })
