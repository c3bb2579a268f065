// An agent's `tools` and `disallowedTools` use Claude Code's names, whatever its provider.
import type { Agent } from '@baton/shared'

export const editTools: readonly string[] = ['Edit', 'Write', 'NotebookEdit']

/** The tools that run without asking the user. */
export const approvedTools = (agent: Agent): readonly string[] =>
  agent.trusted ? (agent.tools ?? []) : []

/** An agent whose list holds no way to change a file is not given one. */
export const canEdit = ({ tools }: Agent): boolean =>
  tools === null || tools.some((tool) => /^((Multi|Notebook)?Edit\b|Write\b|Bash$)/.test(tool))
