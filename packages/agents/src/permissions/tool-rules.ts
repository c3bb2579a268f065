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
