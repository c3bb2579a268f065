// Works out what rules must cover for an action to go ahead unasked.
import { realpathSync } from 'node:fs'
import { isAbsolute, relative, sep } from 'node:path'
import { hostOfUrl } from '@baton/process'
import type { Need, PermissionRequest } from '../turn/turn.js'
import { isInsideWorktree, realPathOf } from '../turn/worktree-paths.js'
import { operandsIfReadOnly } from './read-only-commands.js'
import { commandsIn, type ShellWord, type SimpleCommand } from './shell-line.js'
import { EDIT_TOOLS } from './tool-rules.js'

export interface Action extends Omit<PermissionRequest, 'needs'> {
  /** The files that a `Read` or an edit touches. */
  readonly paths?: readonly string[]
}

export interface Place {
  readonly cwd: string
  readonly worktree: string
}

/** One command of a line, or one file of an edit. */
export interface Part {
  readonly need: Need
  /** Whether it stays inside the worktree, and does nothing there but read or edit. */
  readonly isSafe: boolean
  /** As absolute paths, or relative to the working folder. */
  readonly reads: readonly string[]
  readonly writes: readonly string[]
}

/** These change how a program reports, and never which code it runs. */
const HARMLESS_VARIABLE =
  /^(CI|NO_COLOR|FORCE_COLOR|TERM|LANG|LC_ALL|TZ|NODE_ENV|RUST_BACKTRACE|RUST_LOG|PYTHONUNBUFFERED)=[\w.,:+-]*$/

/** Each `cd` doubles the folders that a later command may be in, since it may have failed. */
const MOST_FOLDERS = 16

const plainly = ({ text, value, expands }: ShellWord): string =>
  expands ? text : /^[\w./:,=@%+-]+$/.test(value) ? value : `'${value.replaceAll("'", `'\\''`)}'`

/** It keeps each `..`, which after a link leads elsewhere than it seems to. */
const inFolder = (folder: string, path: string): string =>
  isAbsolute(path) ? path : `${folder}${sep}${path}`

const commandPart = (
  place: Place,
  folders: readonly string[],
  command: SimpleCommand,
): Part | null => {
  const everywhere = (paths: readonly string[]): readonly string[] =>
    folders.flatMap((folder) => paths.map((path) => inFolder(folder, path)))
  const areInside = (paths: readonly string[]): boolean =>
    everywhere(paths).every((path) => isInsideWorktree(place.worktree, path))
  if (!areInside(['.', ...command.reads, ...command.writes])) return null

  const variables = command.variables.filter(({ value }) => !HARMLESS_VARIABLE.test(value))
  const words = [...variables, ...command.words]
  const spellings = [words.map(plainly).join(' '), words.map(({ text }) => text).join(' ')]
  const values = words.map(({ value }) => value)
  // In another folder git could find a repository whose settings the agent wrote.
  const isOtherGit = values[0] === 'git' && folders.some((folder) => folder !== place.cwd)
  const isUnclear = isOtherGit || words.some(({ expands }) => expands)
  const operands = isUnclear ? null : operandsIfReadOnly(values)
  return {
    need: { tool: 'Bash', spellings: [...new Set(spellings)] },
    isSafe: operands !== null && areInside(operands) && command.writes.length === 0,
    reads: everywhere([...command.reads, ...(operands ?? [])]),
    writes: everywhere(command.writes),
  }
}

const CHANGES_FOLDER = ['cd', 'pushd', 'popd', 'chdir']

const lineParts = (place: Place, { detail, folder }: Action): readonly Part[] | null => {
  const commands = commandsIn(detail)
  if (!commands) return null
  let folders = [folder ?? place.cwd]
  const parts: Part[] = []
  for (const command of commands) {
    const part = commandPart(place, folders, command)
    const [name, target, ...more] = command.words
    if (!part || folders.length > MOST_FOLDERS) return null
    const changesFolder = CHANGES_FOLDER.includes(name?.value ?? '')
    if (changesFolder) {
      const isPlain = name?.value === 'cd' && more.length === 0 && command.variables.length === 0
      if (!isPlain || !target || target.expands || /^[-+]|(^|\/)\.\.(\/|$)/.test(target.value))
        return null
      folders = [...new Set([...folders, ...folders.map((it) => inFolder(it, target.value))])]
    }
    parts.push(changesFolder ? { ...part, isSafe: part.writes.length === 0 } : part)
  }
  return parts
}

/** A path in the worktree is spelled from its top, and any other as an absolute one. Links are followed. */
const filePart = ({ cwd, worktree }: Place, isEdit: boolean, given: string): Part | null => {
  const path = inFolder(cwd, given)
  const real = realPathOf(path)
  if (real === null) return null
  const isSafe = isInsideWorktree(worktree, path)
  const spelling = isSafe ? relative(realpathSync.native(worktree), real) : real
  const need = { tool: isEdit ? 'Edit' : 'Read', spellings: [spelling] }
  return { need, isSafe, reads: isEdit ? [] : [path], writes: isEdit ? [path] : [] }
}

/** Null if only a rule for the whole tool can cover it. */
export const partsOf = (place: Place, action: Action): readonly Part[] | null => {
  const { tool, detail, paths = [] } = action
  if (tool === 'Bash') return lineParts(place, action)
  if (paths.length > 0) {
    const parts = paths.map((path) => filePart(place, EDIT_TOOLS.includes(tool), path))
    return parts.every((part) => part !== null) ? parts : null
  }
  const host = tool === 'WebFetch' && hostOfUrl(detail)
  return host ? [{ need: { tool, spellings: [host] }, isSafe: false, reads: [], writes: [] }] : null
}
