// Puts a tool call that Claude Code asks about in the terms of the permission policy.
import { readFileSync, statSync } from 'node:fs'
import { match, struct } from '@baton/shared/internal'
import type { Action } from '../../permissions/policy.js'
import { EDIT_TOOLS } from '../../permissions/tool-rules.js'
import { detailOf, wholeInput } from '../../turn/activity.js'
import { patchBetween } from '../../turn/edits.js'
import type { Turn } from '../../turn/turn.js'
import { flag, words } from './messages.js'

const FILE_BYTES = 1024 * 1024

const EditInput = struct({
  old_string: words,
  new_string: words,
  replace_all: flag,
  content: words,
})

/** Null if the file is missing, large or unreadable. */
const textOf = (path: string): string | null => {
  try {
    const file = statSync(path)
    return file.isFile() && file.size <= FILE_BYTES ? readFileSync(path, 'utf8') : null
  } catch {
    return null
  }
}

const proposedPatch = (tool: string, path: string, input: unknown): string => {
  const edit = match(EditInput, input)
  if (!edit || (tool !== 'Write' && tool !== 'Edit')) return patchBetween('', wholeInput(input))
  const { old_string: old, new_string: replacement } = edit
  const before = textOf(path)
  if (tool === 'Write') return patchBetween(before ?? '', edit.content)
  if (!old || !before?.includes(old)) return patchBetween(old, replacement)
  return patchBetween(
    before,
    before[edit.replace_all ? 'replaceAll' : 'replace'](old, () => replacement),
  )
}

export const actionOf = ({ cwd, sandbox }: Turn, tool: string, input: unknown): Action => {
  const detail = detailOf(input)
  // Each command begins in the working folder, because of CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR.
  if (tool === 'Bash') return { tool, detail, folder: cwd }
  if (tool === 'Read') return { tool, detail, paths: [detail] }
  if (tool === 'WebFetch') return { tool, detail }
  if (!EDIT_TOOLS.includes(tool)) return { tool, detail: wholeInput(input) }
  // Nobody is asked about a sandboxed program's edit, and Baton must not read a file that it names.
  return {
    tool,
    detail,
    paths: [detail],
    patch: sandbox ? null : proposedPatch(tool, detail, input),
  }
}
