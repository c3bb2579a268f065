// An agent's `tools` and `disallowedTools` use Claude Code's names, whatever its provider.
import type { Agent } from '@baton/shared'

export const editTools: readonly string[] = ['Edit', 'MultiEdit', 'Write', 'NotebookEdit']

/** A tool's name, perhaps with a pattern. Anything else in a list approves nothing. */
export const isToolEntry = (entry: string): boolean => /^[\w*.-]+(\([^()]*\))?$/.test(entry)

/**
 * The tools that run without asking the user. A bare editing tool is not among them, or it could
 * edit outside the worktree; and a planner's list approves no way to change anything.
 */
export const approvedTools = (agent: Agent, readOnly: boolean): readonly string[] =>
  (agent.trusted ? (agent.tools ?? []) : []).filter(
    (tool) =>
      isToolEntry(tool) &&
      !editTools.includes(tool) &&
      !(readOnly && /^(Bash|\w*Edit|Write|mcp__)/.test(tool)),
  )

/** An agent whose lists leave it no way to change a file is not given one. */
export const canEdit = ({ tools, disallowedTools }: Agent): boolean =>
  !['Edit', 'Write'].every((tool) => disallowedTools?.includes(tool)) &&
  (tools === null || tools.some((tool) => /^((Multi|Notebook)?Edit\b|Write\b|Bash$)/.test(tool)))

const SHELL_SYNTAX = /[;&|<>`$(){}\n\r\\]/

/** `npm test:*` and `npm test *` both mean that command with any arguments. */
const commandMatches = (pattern: string, command: string): boolean => {
  const stem = pattern.replace(/(:| )\*$/, '')
  const literal = stem
    .split('*')
    .map((part) => part.replace(/[^\w\s]/g, '\\$&'))
    .join('.*')
  return new RegExp(`^${literal}${stem === pattern ? '' : '( .*)?'}$`).test(command.trim())
}

const patternsOf = (entries: readonly string[]): readonly string[] =>
  entries.flatMap((entry) => /^Bash\((.*)\)$/s.exec(entry)?.[1] ?? [])

/** A pattern approves one plain command, never a pipeline or a list that begins with it. */
export const listAllows = (entries: readonly string[], tool: string, detail: string): boolean =>
  entries.includes(tool) ||
  (tool === 'Bash' &&
    !SHELL_SYNTAX.test(detail) &&
    patternsOf(entries).some((pattern) => commandMatches(pattern, detail)))

/** A pattern forbids a command wherever it stands in a pipeline or a list. */
export const listForbids = (entries: readonly string[], tool: string, detail: string): boolean =>
  entries.includes(tool) ||
  (tool === 'Bash' &&
    detail
      .split(SHELL_SYNTAX)
      .some((part) => patternsOf(entries).some((pattern) => commandMatches(pattern, part))))

const GLOB_PARTS: Readonly<Record<string, string>> = { '**/': '(.*/)?', '**': '.*', '*': '[^/]*' }

/** As in .gitignore, a pattern with no slash matches at any depth, and a folder holds its files. */
const globMatches = (glob: string, path: string): boolean => {
  const body = glob
    .replace(/^\.?\/|\/$/g, '')
    .replace(/\*\*\/?|\*|[^\w/]/g, (part) => GLOB_PARTS[part] ?? `\\${part}`)
  return new RegExp(`${/\/./.test(glob) ? '^' : '(^|/)'}${body}($|/)`, 'i').test(path)
}

/** Whether an entry such as `Edit(secrets/**)` covers one of the paths, given from the worktree. */
export const listCovers = (
  entries: readonly string[],
  tool: string,
  paths: readonly string[],
): boolean =>
  entries.some((entry) => {
    const [, name = '', glob = ''] = /^(\w+)\((.+)\)$/.exec(entry) ?? []
    return (
      (tool === 'Edit' ? editTools.includes(name) : name === 'Read') &&
      paths.some((path) => globMatches(glob, path))
    )
  })
