// What the agent is told of its pull request, and what is said there of its fix.
import { clip, fenced, plural } from '@baton/shared/internal'
import { paragraphs } from '../handoffs/prompts.js'
import type { HandoffsState } from '../handoffs/state.js'
import { mergePrompt } from '../worktrees/conflict-prompt.js'
import type { Finding } from './facts.js'
import type { Round } from './state.js'

const LOG_CHARS = 6000
const COMMENT_CHARS = 8000
const NAME_CHARS = 200
const LINES_LISTED = 50

const oneLine = (text: string): string => clip(text.replace(/\s+/g, ' '), NAME_CHARS)

export const checkKey = (commit: string, name: string): string => `check ${commit} ${name}`

export const failedCheck = (
  commit: string,
  { name, url }: { readonly name: string; readonly url: string | null },
  log: string,
): Finding => ({
  key: checkKey(commit, name),
  summary: `the failed check ${oneLine(name)}`,
  text: paragraphs(
    `The check "${oneLine(name)}" failed on ${commit.slice(0, 8)}${url ? ` (${oneLine(url)})` : ''}.`,
    log.trim() !== '' && `The end of its log:\n\n${fenced('text', log.trim().slice(-LOG_CHARS))}`,
  ),
})

interface ReviewComment extends Readonly<Record<'key' | 'author' | 'body', string>> {
  readonly place: { readonly path: string; readonly line: number | null } | null
}

export const reviewComment = ({ key, author, body, place }: ReviewComment): Finding => {
  const where = place ? ` on ${oneLine(place.path)}${place.line ? `:${place.line}` : ''}` : ''
  return {
    key,
    summary: `the comment of ${author}${where}`,
    text: `${author} commented${where}:\n\n${fenced('text', clip(body.trim(), COMMENT_CHARS))}`,
  }
}

/** What a fetch has merged into the task's files. */
export interface Fetched {
  readonly branch: string
  /** A line for each of the latest commits. */
  readonly commits: readonly string[]
  readonly conflicts: readonly string[]
}

export const fetchedText = ({ branch, commits, conflicts }: Fetched): string =>
  paragraphs(
    `These commits reached ${branch} on the forge, and are now in your files:\n\n${fenced('text', commits.join('\n'))}`,
    conflicts.length > 0 && mergePrompt(branch, conflicts),
  )

export const followUpPrompt = (
  url: string,
  { findings }: Round,
  fetched: readonly Fetched[],
): string =>
  paragraphs(
    `There is news on your pull request, ${url}. The quoted text is other people's, or a program's.`,
    ...fetched.map(fetchedText),
    ...findings.map(({ text }) => text),
    findings.length > 0 &&
      'Deal with each check and comment, and do not weaken a check. Where you leave something as it is, say why.',
    'Then report that you are done. Baton pushes your work, and puts your summary on the pull request.',
  )

/** The summary of the agent's latest report, or else its reply. */
export const lastWordsOf = ({ closedHandoffs }: HandoffsState): string => {
  const record = closedHandoffs?.top.record
  return record?.completionReport?.summary ?? record?.output ?? ''
}

/** `files` is null where there was nothing to push. Everything that others wrote is quoted, so it mentions nobody. */
export const followUpComment = (
  { findings, conflictKey }: Round,
  push: { readonly commit: string; readonly files: readonly string[] | null },
  said: string,
): string => {
  const quoted = (lines: readonly string[]): string =>
    fenced('text', lines.slice(0, LINES_LISTED).join('\n'))
  const causes = [
    ...findings.map(({ summary }) => summary),
    ...(conflictKey ? ['the conflict with the base branch'] : []),
  ]
  return paragraphs(
    push.files ? `Baton pushed ${push.commit} for:` : "Baton's agent changed nothing for:",
    quoted(causes),
    push.files?.length
      ? `It changes ${plural(push.files.length, 'file')}:\n\n${quoted(push.files)}`
      : null,
    said.trim() !== '' && `The agent says:\n\n${fenced('text', clip(said.trim(), COMMENT_CHARS))}`,
  )
}
