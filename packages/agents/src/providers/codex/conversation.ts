// Follows one of Baton's turns. It may span several of Codex's: a plan is approved between two of
// them, and a message that comes just as one ends starts the next.
import type { Program } from '@baton/process'
import * as E from 'fp-ts/lib/Either.js'
import { decidePermission } from '../../permissions/policy.js'
import { notice, unknownLine } from '../../turn/activity.js'
import { failed, finished } from '../../turn/endings.js'
import type { Steer, Turn, TurnEnding, TurnResult } from '../../turn/turn.js'
import { typedCommand } from '../../turn/typed.js'
import { parseApproval } from './approvals.js'
import { isBuiltIn } from './commands.js'
import { endingFor, errorOf } from './errors.js'
import { untypedMessage } from './input.js'
import type { Call, Connection, Reply } from './json-rpc.js'
import type { AsyncQuestion, Notification } from './messages.js'
import { notificationReader } from './notifications.js'
import { outbox } from './outbox.js'
import { answerAsyncQuestions, answerQuestions, askAboutPlan } from './questions.js'
import type { Thread } from './thread.js'

export const converse = async (
  turn: Turn,
  program: Program,
  rpc: Connection,
  thread: Thread,
): Promise<TurnResult> => {
  const { host } = turn
  const reader = notificationReader(turn, thread.id)
  const messages = outbox(rpc, turn, thread)
  /** The user's reasons for denials, and answers, that have not reached the model. */
  const unsaid = new Set<string>()
  const over = new AbortController()
  let planQuestion = new AbortController()
  let openQuestions = 0
  /** A plan that the user has not yet replied to. */
  let plan: string | null = null
  let canSteer = !['compact', 'review'].includes(typedCommand(turn)?.name ?? '')
  let resolveEnded: (ending: TurnEnding) => void
  const ended = new Promise<TurnEnding>((resolve) => (resolveEnded = resolve))

  const end = (ending: TurnEnding): void => {
    resolveEnded(ending)
    messages.stop()
    over.abort()
  }

  const endIfIdle = (): void => {
    if (messages.isBusy()) return
    if (host.signal.aborted) return end({ type: 'stopped' })
    if (reader.hasRunningSubAgents() || (openQuestions > 0 && !reader.hasEndedTurn())) return
    end(finished([...unsaid].join('\n')))
  }

  const endIfRefused = (reply: Awaited<Reply>): void =>
    E.isLeft(reply) ? end(endingFor(reply.left)) : endIfIdle()

  const tell = async (text: string): Promise<void> => {
    unsaid.add(text)
    await messages.send(untypedMessage(text), { onDelivered: () => unsaid.delete(text) })
    endIfIdle()
  }

  /** Keeps the turn open until the question is answered and the answer is sent. */
  const waitFor = (question: Promise<void>): void => {
    openQuestions++
    void question.then(() => {
      openQuestions--
      endIfIdle()
    })
  }

  const askQuestions = async (questions: readonly AsyncQuestion[]): Promise<void> => {
    const answer = await answerAsyncQuestions(host, questions, over.signal)
    if (answer) await tell(answer)
  }

  const askForApproval = async (text: string): Promise<void> => {
    planQuestion = new AbortController()
    const next = await askAboutPlan(host, text, AbortSignal.any([over.signal, planQuestion.signal]))
    if (!next) return
    plan = null
    endIfRefused(await messages.send(untypedMessage(next.text), { mode: next.mode }))
  }

  /** A message that cannot join is left for a later turn, and so is every message after it. */
  const onSteer = (steer: Steer): void => {
    canSteer &&= !isBuiltIn(typedCommand(steer)?.name)
    if (!canSteer) return host.emit(notice('Codex gets your message after this turn.'))
    plan = null
    void messages.send(steer, { onDelivered: steer.confirm }).then((reply) => {
      canSteer &&= E.isRight(reply)
      endIfIdle()
    })
    planQuestion.abort()
  }

  const onOwnMessage = ({ method, params }: Notification): void => {
    if (method === 'item/completed' && params.item.type === 'plan') plan = params.item.text
    if (method === 'item/completed' && params.item.type === 'agentMessage')
      if (params.item.questions.length > 0) waitFor(askQuestions(params.item.questions))
    if (method === 'model/rerouted') host.reportModel(params.toModel, thread.effort)
    // Codex would go on retrying a bad login for minutes.
    if (method === 'error' && params.willRetry && errorOf(params.error).status === 401)
      end(endingFor(errorOf(params.error)))
    if (method !== 'turn/completed') return
    const { status, error } = params.turn
    const cause = error ? errorOf(error) : { message: `the turn was ${status}` }
    if (status !== 'completed') end(endingFor({ ...cause, resetsAt: reader.resetsAt() }))
    else if (plan && !reader.hasEndedTurn() && !messages.isBusy()) waitFor(askForApproval(plan))
  }

  const onRequest = async (call: Call, withdrawn: AbortSignal): Promise<object | null> => {
    const approval = parseApproval(call, reader.actions)
    if (!approval) return answerQuestions(host, call, withdrawn)
    const verdict = await decidePermission(turn, approval.action, withdrawn)
    if (verdict.allowed) return approval.allow
    // A denial has no field for a reason, so the user's goes into the running turn as a message.
    if (verdict.hasUserReason) await tell(verdict.message)
    return approval.deny
  }

  rpc.listen({
    onRequest,
    onOtherLine: (line) => void (line.trim() && host.emit(unknownLine(line))),
    onNotification: (call) => {
      const message = reader.read(call)
      if (message) messages.read(message)
      if (message) onOwnMessage(message)
      if (call.method === 'turn/completed') endIfIdle()
    },
  })
  program.onInterrupt(() => {
    messages.stop()
    endIfIdle()
  })
  void messages.begin().then(endIfRefused)
  host.onSteer(onSteer)
  void rpc.closed.then((cause) => end(failed(cause)))

  const ending = await ended
  await program.close()
  await rpc.closed
  const { output, usage } = reader.close()
  const checkpoint = messages.lastTurn() ?? turn.forkAt
  return { ending, output: plan ?? output, usage, checkpoint }
}
