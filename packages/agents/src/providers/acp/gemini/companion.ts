// What Gemini leaves out of the protocol, Baton reads from its record of the conversation.
import { constants } from 'node:fs'
import { appendFile, readFile } from 'node:fs/promises'
import { dirname, resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { approvesPlan, isOwnWords, planQuestion } from '../../../turn/plan-approval.js'
import type { Turn, Verdict } from '../../../turn/turn.js'
import { typedCommand } from '../../../turn/typed.js'
import { isInsideWorktree } from '../../../turn/worktree-paths.js'
import type { Companion } from '../dialect.js'
import { writesTodos, type Call } from '../tool-calls.js'
import { chatsFolder, chatsIn, ONLY_A_FILE, readLines } from './chat-files.js'
import { callOf, messagesIn, removedAtEnd, usageOf } from './messages.js'
import { findOwnCommands } from './own-commands.js'

const { O_WRONLY, O_APPEND } = constants

/** Gemini records a call just after it has reported the call's end. */
const RECORD_DELAYS_MS = [0, 10, 40, 200, 750]

/** A call's id begins with the name of its tool. */
const isTool = ({ id, kind }: Call, name: string): boolean =>
  kind === 'other' && id.startsWith(`${name}__`)

const askAboutPlan = async (
  { host, env, cwd, sandbox }: Turn,
  { title }: Call,
): Promise<Verdict> => {
  const path = /: (\/.*)$/s.exec(title ?? '')?.[1] ?? ''
  // A sandboxed program could name a file that is hidden from it.
  const chats = await chatsFolder(env, cwd)
  const mayRead = !sandbox || [cwd, dirname(chats ?? cwd)].some((it) => isInsideWorktree(it, path))
  const plan = (mayRead && (await readFile(path, 'utf8').catch(() => null))) || (title ?? '')
  const [answer] = (await host.askUser([planQuestion(plan)])) ?? []
  if (approvesPlan(answer)) return { allowed: true }
  const hasUserReason = isOwnWords(answer)
  return { allowed: false, message: `The user did not approve the plan: ${answer}`, hasUserReason }
}

export const startCompanion = async (turn: Turn, session: string): Promise<Companion> => {
  const [chat] = await chatsIn(turn.env, turn.cwd, session)
  const readAll = async (): Promise<readonly string[]> => (chat ? readLines(chat.path) : [])
  const ofThisTurn = (lines: readonly string[]): readonly string[] =>
    lines.slice(chat?.lines.length)

  const findRecorded = async (id: string): Promise<Call | null> => {
    for (const delayMs of chat ? RECORD_DELAYS_MS : []) {
      await sleep(delayMs)
      const lines = ofThisTurn(await readAll()).filter((line) => line.includes(id))
      const calls = messagesIn(lines).flatMap(({ toolCalls }) => toolCalls)
      const call = calls.find((it) => it.id === id && it.result)
      if (call) return callOf(call)
    }
    return null
  }

  return {
    expandCommand: async ({ name, argument }) =>
      (await findOwnCommands(turn)).find((it) => it.name === name)?.prompt(argument) ?? null,
    completeCall: async (call) => {
      const isIncomplete =
        call.status === 'completed' && (call.kind === 'execute' || writesTodos(call))
      const recorded = isIncomplete ? await findRecorded(call.id) : null
      return recorded ? { ...call, input: recorded.input, exitCode: recorded.exitCode } : call
    },
    folderOf: ({ output }) => {
      if (output.startsWith('[current working directory ')) return turn.cwd
      const named = /^\[in (.*?)\](?: \([^\]]*\))?(?: \[background\])?$/s.exec(output)?.[1]
      return named === undefined ? null : resolve(turn.cwd, named)
    },
    decide: async (call) => {
      if (isTool(call, 'write_todos') || isTool(call, 'enter_plan_mode')) return { allowed: true }
      const typed = typedCommand(turn)?.name
      if (typed && isTool(call, 'activate_skill') && call.title?.startsWith(`"${typed}"`))
        return { allowed: true }
      if (!isTool(call, 'exit_plan_mode')) return null
      // A read-only agent stays so in any mode, and needs Baton's tools, which plan mode hides.
      return turn.readOnly ? { allowed: true } : askAboutPlan(turn, call)
    },
    finish: async () => {
      const removed = turn.host.signal.aborted ? removedAtEnd(ofThisTurn(await readAll())) : []
      if (chat && removed.length > 0)
        await appendFile(chat.path, `${removed.join('\n')}\n`, {
          flag: O_WRONLY | O_APPEND | ONLY_A_FILE,
        }).catch(() => undefined)
      const lines = await readAll()
      const usage = usageOf(messagesIn(ofThisTurn(lines)))
      return { usage, checkpoint: lines.length > 0 ? String(lines.length) : null }
    },
  }
}
