// An agent's `tools` and `disallowedTools` use Claude Code's names, whatever its provider.
import type { Agent } from '@baton/shared'

export const editTools: readonly string[] = ['Edit', 'MultiEdit', 'Write', 'NotebookEdit']

/**
 * The tools that run without asking the user. A bare editing tool is not among them, or it could
 * edit outside the worktree; and a planner's list approves no way to change anything.
 */
export const approvedTools = (agent: Agent, readOnly: boolean): readonly string[] =>
  (agent.trusted ? (agent.tools ?? []) : []).filter(
    (tool) => !editTools.includes(tool) && !(readOnly && /^(Bash|\w*Edit|Write|mcp__)/.test(tool)),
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
