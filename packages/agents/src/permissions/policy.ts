// Decides what a program asks to be allowed, as far as the agent's own file can.
import { existsSync } from 'node:fs'
import { join, relative, resolve } from 'node:path'
import type { Need, Turn, Verdict } from '../turn/turn.js'
import { ruleCovers, rulesForbid, rulesForbidPath } from './matcher.js'
import { partsOf, type Action, type Part } from './needs.js'
import { approvedTools, canEdit, EDIT_TOOLS } from './tool-rules.js'

export type { Action }

const denied = (message: string): Verdict => ({ allowed: false, message, hasUserReason: false })

const mayEdit = ({ agent, readOnly }: Turn): boolean => !readOnly && canEdit(agent)

const isForbidden = ({ agent, cwd }: Turn, action: Action, parts: readonly Part[]): boolean => {
  const { tool, detail, paths = [] } = action
  const forbidden = agent.disallowedTools ?? []
  const spellingsOf = (given: readonly string[]): readonly string[] =>
    given.flatMap((path) => [relative(cwd, resolve(cwd, path)), resolve(cwd, path)])
  const isEdit = EDIT_TOOLS.includes(tool)
  const reads = [...parts.flatMap((it) => it.reads), ...(isEdit ? [] : paths)]
  const writes = [...parts.flatMap((it) => it.writes), ...(isEdit ? paths : [])]
  return (
    rulesForbid(
      forbidden,
      tool,
      detail,
      parts.map(({ need }) => need),
    ) ||
    rulesForbidPath(forbidden, 'Read', spellingsOf(reads)) ||
    rulesForbidPath(forbidden, 'Edit', spellingsOf(writes))
  )
}

/** A safe part needs no rule. But where all parts are safe, that counts only with `allowsSafe`. */
const needsOf = (
  turn: Turn,
  { tool }: Action,
  parts: readonly Part[] | null,
  allowsSafe: boolean,
): readonly Need[] => {
  if (!parts || (!mayEdit(turn) && parts.some(({ writes }) => writes.length > 0)))
    return [{ tool, spellings: [] }]
  const unsafe = parts.filter(({ isSafe }) => !isSafe)
  return (unsafe.length > 0 || allowsSafe ? unsafe : parts).map(({ need }) => need)
}

const decide = async (
  turn: Turn,
  action: Action,
  allowsSafe: boolean,
  withdrawn?: AbortSignal,
): Promise<Verdict> => {
  const { agent, readOnly } = turn
  const { paths: _, ...request } = action
  const parts = partsOf(turn, action)
  if (EDIT_TOOLS.includes(action.tool) && !mayEdit(turn))
    return denied(`${agent.name} may not edit files.`)
  if (isForbidden(turn, action, parts ?? []))
    return denied(`The disallowedTools of ${agent.name} forbid this use of ${action.tool}.`)
  const listed = approvedTools(agent, readOnly)
  const needs = needsOf(turn, action, parts, allowsSafe).filter(
    (need) => !listed.some((rule) => ruleCovers(rule, need)),
  )
  return needs.length === 0
    ? { allowed: true }
    : turn.host.requestPermission({ ...request, needs }, withdrawn)
}

/**
 * Denies what the agent's file forbids, allows what is safe or listed, and asks about the rest. A
 * command is safe only if its program says where it runs.
 */
export const decidePermission = (
  turn: Turn,
  action: Action,
  withdrawn?: AbortSignal,
): Promise<Verdict> =>
  decide(turn, action, action.tool !== 'Bash' || Boolean(action.folder), withdrawn)

/** As `decidePermission`, for a program that does what is safe by itself, and so has a reason whenever it asks. */
export const decideUnlessListed = (
  turn: Turn,
  action: Action,
  withdrawn?: AbortSignal,
): Promise<Verdict> => decide(turn, action, false, withdrawn)

/** For a program that always loads a repository's `settings` folder, which can run code. */
export const findUntrustedSettings = (
  turn: Pick<Turn, 'cwd' | 'trustedRepo'>,
  settings: string,
): string | null =>
  !turn.trustedRepo && existsSync(join(turn.cwd, settings))
    ? `This repository has ${settings}, whose settings can run code. Trust the repository on the task's page, then resume.`
    : null
