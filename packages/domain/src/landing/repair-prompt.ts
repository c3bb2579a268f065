// What an agent is told when its work cannot land, or when the base branch conflicts with it.
import { fenced } from '@baton/shared/internal'
import { paragraphs } from '../handoffs/prompts.js'
import { mergePrompt } from '../worktrees/conflict-prompt.js'
import type { Setback } from './facts.js'

/** What an update has brought into a task's files. */
export interface BaseNews {
  readonly branch: string
  /** A line for each of the latest commits that came. */
  readonly commits: readonly string[]
  readonly conflicts: readonly string[]
}

const listed = (title: string, items: readonly string[]): string | false =>
  items.length > 0 && `${title}\n\n${items.map((item) => `- ${item}`).join('\n')}`

/** Without a setback, the user has asked for the update. */
export const repairPrompt = (setback: Setback | null, news: BaseNews): string => {
  const { branch, commits, conflicts } = news
  return paragraphs(
    setback && `Your work could not land on ${branch}. ${setback.detail}`,
    setback?.cause === 'markers' && listed('These files are not resolved:', setback.files),
    setback?.output ? `The end of the output:\n\n${fenced('', setback.output)}` : null,
    listed(`These commits reached ${branch} meanwhile, and are now in your files:`, commits),
    conflicts.length > 0
      ? mergePrompt(branch, conflicts)
      : 'Find the cause and fix it, keeping what those who landed before you meant. Do not weaken the check or a hook.',
    setback && 'Then report that you are done, and Baton tries again.',
  )
}
