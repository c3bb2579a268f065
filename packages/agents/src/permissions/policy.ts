// Decides the permission requests of programs that cannot be given an agent's tool list.
import { existsSync } from 'node:fs'
import { isAbsolute, join, relative, resolve, sep } from 'node:path'
import { approvedTools, canEdit, rulesAllow, rulesCoverPath, rulesForbid } from './tool-rules.js'
import type { PermissionRequest, Turn, Verdict } from '../turn/turn.js'
import { isInsideWorktree } from '../turn/worktree-paths.js'
import { operandsIfReadOnly } from './read-only-commands.js'

export interface Action extends PermissionRequest {
  /** The files that a `Read` or an `Edit` touches. */
  readonly paths?: readonly string[]
  /** Where a command runs, if the program says. */
  readonly cwd?: string | null
}

const denied = (message: string): Verdict => ({ allowed: false, message, hasUserReason: false })

/** The files that a command reads. None unless reading is all that it can do. */
const pathsRead = ({ tool, detail, cwd }: Action): readonly string[] => {
  const operands = tool === 'Bash' && operandsIfReadOnly(detail)
  if (!operands || !cwd) return []
  return [cwd, ...operands.map((it) => (isAbsolute(it) ? it : `${cwd}${sep}${it}`))]
}

/** Denies what the agent's file forbids, allows what is safe or listed, and asks about the rest. */
export const decidePermission = async (
  turn: Turn,
  action: Action,
  withdrawn?: AbortSignal,
): Promise<Verdict> => {
  const { agent, readOnly, cwd } = turn
  const { tool, detail } = action
  const paths = action.paths ?? pathsRead(action)
  const forbidden = agent.disallowedTools ?? []
  const fromWorktree = paths.map((path) => relative(cwd, resolve(cwd, path)))
  if (tool === 'Edit' && (readOnly || !canEdit(agent)))
    return denied(`${agent.name} may not edit files.`)
  if (rulesForbid(forbidden, tool, detail) || rulesCoverPath(forbidden, tool, fromWorktree))
    return denied(`The disallowedTools of ${agent.name} forbid this use of ${tool}.`)
  const inside = paths.length > 0 && paths.every((path) => isInsideWorktree(cwd, path))
  if (inside || rulesAllow(approvedTools(agent, readOnly), tool, detail)) return { allowed: true }
  return turn.host.requestPermission({ tool, detail }, withdrawn)
}

/** For a program that always loads a repository's `settings` folder, which can run code. */
export const findUntrustedSettings = (
  turn: Pick<Turn, 'cwd' | 'trustedRepo'>,
  settings: string,
): string | null =>
  !turn.trustedRepo && existsSync(join(turn.cwd, settings))
    ? `This repository has ${settings}, whose settings can run code. Trust the repository on the task's page, then resume.`
    : null
