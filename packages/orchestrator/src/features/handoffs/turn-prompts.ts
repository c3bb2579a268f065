// What a running program asks the user and waits for: permissions, and its own questions.
import { randomUUID } from 'node:crypto'
import type { TurnHost, Verdict } from '@baton/agents'
import type { OfType, TurnMessage } from '@baton/domain'
import { keyedQueue, onAbort } from '@baton/process'
import type { Slot } from './slots.js'
import type { TurnPort, TurnReport } from './turn-port.js'

type Decided = OfType<TurnMessage, 'permission_decided'>
type Reply = Decided | OfType<TurnMessage, 'answered'>

export interface TurnPrompts extends Pick<TurnHost, 'requestPermission' | 'askUser'> {
  readonly receive: (reply: Reply) => void
  readonly isOpen: () => boolean
}

interface PromptOptions {
  readonly send: TurnPort['send']
  /** Aborts when the turn is told to stop, or has ended. */
  readonly over: AbortSignal
  /** The turn's slot, which it gives up while the user is being asked. */
  readonly slot?: Slot
  readonly onClosed: () => void
}

const stopped: Verdict = { allowed: false, message: 'The turn was stopped.', hasUserReason: false }

const verdictOf = ({ decision, reason, byUser }: Decided): Verdict => {
  if (decision !== 'deny') return { allowed: true }
  const message = `${byUser ? 'The user' : 'Baton'} denied this. ${reason ?? ''}`.trim()
  return { allowed: false, message, hasUserReason: byUser && Boolean(reason?.trim()) }
}

export const turnPrompts = ({ send, over, slot, onClosed }: PromptOptions): TurnPrompts => {
  /** For each open prompt, what takes its reply. */
  const open = new Map<string, (reply: Reply) => void>()
  const queue = keyedQueue()

  /** Gives null when there will be no reply. */
  const waitForReply = async (
    id: string,
    [request, withdrawal]: readonly [TurnReport, TurnReport],
    withdrawn?: AbortSignal,
  ): Promise<Reply | null> => {
    const unwanted = AbortSignal.any(withdrawn ? [over, withdrawn] : [over])
    if (unwanted.aborted) return null
    const replied = new Promise<Reply | null>((settle) => {
      open.set(id, settle)
      onAbort(unwanted, () => settle(null))
    })
    const receipt = await send(request)
    if (receipt?.isWaiting) slot?.free()
    const reply = receipt && (await replied)
    if (receipt && !reply && !over.aborted) await send(withdrawal)
    const mayGoOn = !over.aborted && (!slot || (await slot.take('first')))
    open.delete(id)
    onClosed()
    return mayGoOn ? reply : null
  }

  // One at a time, so that "allow for this task" also settles an equal request behind it.
  const prompt: typeof waitForReply = (...args) => queue('turn', () => waitForReply(...args))

  return {
    requestPermission: async (request, withdrawn) => {
      const permissionId = randomUUID()
      const reports = [
        { type: 'RequestPermission', permissionId, ...request },
        { type: 'WithdrawPermission', permissionId },
      ] as const
      const reply = await prompt(permissionId, reports, withdrawn)
      return reply?.type === 'permission_decided' ? verdictOf(reply) : stopped
    },

    askUser: async (asked, withdrawn) => {
      const questionId = randomUUID()
      const questions = asked.map(({ question }) => question)
      const options = asked.map(({ options, multiple }) => ({ options, multiple }))
      const reports = [
        { type: 'AskInTurn', questionId, questions, options },
        { type: 'WithdrawQuestion', questionId },
      ] as const
      const reply = await prompt(questionId, reports, withdrawn)
      if (reply?.type !== 'answered') return null
      return questions.map((_, position) => reply.answers[position] ?? '')
    },

    receive: (reply) =>
      open.get(reply.type === 'answered' ? reply.questionId : reply.permissionId)?.(reply),
    isOpen: () => open.size > 0,
  }
}
