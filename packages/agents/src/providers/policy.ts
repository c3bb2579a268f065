// Decides the permission requests of programs that cannot be given an agent's tool list.
import { existsSync, lstatSync, realpathSync } from 'node:fs'
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import { approvedTools, canEdit, listAllows, listCovers, listForbids } from '../tool-list.js'
import type { PermissionRequest, Turn, Verdict } from '../turn.js'
import { operandsIfReading } from './reading-commands.js'

/** Follows links as far as the path exists. Null for a link that leads nowhere. */
const realPathOf = (path: string): string | null => {
  if (existsSync(path)) return realpathSync.native(path)
  if (lstatSync(path, { throwIfNoEntry: false }) || basename(path) === '..') return null
  const parent = realPathOf(dirname(path))
  return parent && join(parent, basename(path))
}

/** git's own files do not count, since they say where the repository is and what it runs. */
export const isInsideWorktree = (worktree: string, path: string): boolean => {
  try {
    const real = realPathOf(isAbsolute(path) ? path : `${worktree}${sep}${path}`)
    const parts = real === null ? ['..'] : relative(realpathSync.native(worktree), real).split(sep)
    return parts[0] !== '..' && !parts.some((part) => part.toLowerCase() === '.git')
  } catch {
    return false
  }
}

export interface Action extends PermissionRequest {
  /** The files that a `Read` or an `Edit` touches. */
  readonly paths?: readonly string[]
  /** Where a command runs, if the program tells. */
  readonly folder?: string | null
}

const denied = (message: string): Verdict => ({ allowed: false, message, hasUserReason: false })

/** The files that a command reads, if reading is all that it can do. */
const pathsRead = ({ tool, detail, folder }: Action): readonly string[] | null => {
  const operands = tool === 'Bash' && folder ? operandsIfReading(detail) : null
  return operands && folder
    ? [folder, ...operands.map((it) => (isAbsolute(it) ? it : `${folder}${sep}${it}`))]
    : null
}

export const judge = async (turn: Turn, action: Action): Promise<Verdict> => {
  const { agent, readOnly, cwd } = turn
  const { tool, detail } = action
  const paths = action.paths ?? pathsRead(action) ?? []
  const forbidden = agent.disallowedTools ?? []
  const fromWorktree = paths.map((path) => relative(cwd, resolve(cwd, path)))
  if (tool === 'Edit' && (readOnly || !canEdit(agent)))
    return denied(`${agent.name} may not edit files.`)
  if (listForbids(forbidden, tool, detail) || listCovers(forbidden, tool, fromWorktree))
    return denied(`The disallowedTools of ${agent.name} forbid this use of ${tool}.`)
  const inside = paths.length > 0 && paths.every((path) => isInsideWorktree(cwd, path))
  return inside || listAllows(approvedTools(agent, readOnly), tool, detail)
    ? { allowed: true }
    : turn.host.requestPermission({ tool, detail })
}

/** For a program that loads a repository's settings, which can run code, and cannot be told not to. */
export const requireTrustFor = (turn: Turn, settings: readonly string[]): void => {
  const found = turn.trustedRepo
    ? undefined
    : settings.find((name) => existsSync(join(turn.cwd, name)))
  if (found)
    throw new Error(
      `This repository has ${found}, whose settings can run code. Trust the repository on the task's page, then resume.`,
    )
}
