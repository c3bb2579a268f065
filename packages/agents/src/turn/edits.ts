// Shows an edit as a small diff.
import { structuredPatch } from 'diff'
import { shownPath } from './activity.js'
import type { Activity } from './turn.js'

const PATCH_CHARS = 32 * 1024
/** Comparing two long texts that have little in common takes quadratic time. */
const MAX_CHANGED_LINES = 2000

const allLines = (mark: string, text: string): readonly string[] =>
  text === ''
    ? []
    : text
        .replace(/\n$/, '')
        .split('\n')
        .map((line) => mark + line)

/** The hunks of a unified diff, with no file header. */
export const patchBetween = (before: string, after: string): string => {
  const options = { context: 3, maxEditLength: MAX_CHANGED_LINES }
  const [removed, added] = [allLines('-', before), allLines('+', after)]
  const whole = { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length }
  const hunks = structuredPatch('', '', before, after, '', '', options)?.hunks ?? [
    { ...whole, lines: [...removed, ...added] },
  ]
  return hunks
    .flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
      ...lines.filter((line) => !line.startsWith('\\')),
    ])
    .join('\n')
}

/** The edits of one call as one diff, with a heading for each file where there are several. */
export const patchOfAll = (edits: readonly Pick<Edit, 'path' | 'patch'>[]): string | null =>
  edits.map(({ path, patch }) => (edits.length > 1 ? `=== ${path}\n${patch}` : patch)).join('\n') ||
  null

const cutPatch = (patch: string): string =>
  patch.length <= PATCH_CHARS
    ? patch
    : `${patch.slice(0, patch.lastIndexOf('\n', PATCH_CHARS) + 1)}\\ The rest is in the task's diff.`

interface Edit {
  readonly callId: string
  readonly tool: string
  /** Absolute, or relative to the worktree. */
  readonly path: string
  /** The hunks of a unified diff. */
  readonly patch: string
}

/** The `tool_call` of an edit to one file. A call that edits several files gives one for each. */
export const editCall = (worktree: string, edit: Edit, raw: string): Activity => {
  const { callId, tool } = edit
  const path = shownPath(worktree, edit.path)
  const metadata = { tool, callId, path, patch: cutPatch(edit.patch) }
  return { type: 'tool_call', content: `${tool} ${path}`, metadata, raw }
}
