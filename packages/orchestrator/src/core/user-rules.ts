// What the user may ask of a task.
import type { Agent, Attachment, Budget } from '@baton/shared'
import { pendingPermissions, plural } from '@baton/shared/internal'
import type { Fact, Handoff, TaskState } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { handoffBarrier, handoffsSpent, raise, recordFull, turnBarrier } from './budget.js'
import { refuse, type Decision, type UserCommand } from './command.js'
import { allowed, fitsPrompt, given, unless } from './guards.js'
import { continued, liveHandoffs, opened, queued, retried, takenOver } from './handoffs.js'
import { answersText, brief, notices, paragraphs } from './prompts.js'

type Of<T extends UserCommand['type']> = Extract<UserCommand, { type: T }>

/** The conversation that a message or a resume goes on with. Null when it must start the task. */
const conversationOf = ({ entry, status }: TaskState): TaskState['entry'] =>
  entry?.role === 'planner' && status.type === 'completed' ? null : entry

/** The agent that `start` takes when none is named. */
export const defaultAgentName = (state: TaskState): string =>
  state.plan?.assignedAgent || (state.entry?.role === 'lead' ? state.entry.agent.name : 'developer')

export const recipientName = (state: TaskState, ifFirst?: string | null): string =>
  conversationOf(state)?.agent.name ?? ifFirst ?? defaultAgentName(state)

const withBudget = (state: TaskState, change: Partial<Budget> | null): [TaskState, Fact[]] => {
  const budget = raise(state.budget, change ?? {})
  return [{ ...state, budget }, change ? [{ type: 'BudgetSet', budget }] : []]
}

/** Opens a new conversation. Without a prompt, it gets the brief and the queued messages. */
const begin = (
  state: TaskState,
  role: 'planner' | 'lead',
  agent: Agent,
  asked: string | null,
): Decision => {
  const messages = state.queuedMessages.filter((text) => text !== state.description)
  const prompt = asked ?? paragraphs(brief(state), ...messages)
  const delivered = asked === null ? state.queuedMessages.length : 0
  return given(
    [fitsPrompt('The prompt', prompt), unless(recordFull(state) ?? handoffsSpent(state))],
    () =>
      E.right([
        { type: 'AgentChosen', role, agent },
        opened(state, { agent, role, prompt, delivered, briefed: asked === null }),
      ]),
  )
}

const after = (facts: readonly Fact[], decision: Decision): Decision =>
  E.map((later: readonly Fact[]) => [...facts, ...later])(decision)

const start = (earlier: TaskState, command: Of<'Start'>): Decision => {
  const [state, facts] = withBudget(earlier, command.budget)
  const unattended = command.unattended ?? false
  const mode: Fact[] =
    unattended === state.unattended ? [] : [{ type: 'UnattendedSet', unattended }]
  return after([...facts, ...mode], begin(state, 'lead', command.agent, command.prompt))
}

const asker = (state: TaskState): Handoff | undefined =>
  liveHandoffs(state).find(({ step }) => step.type === 'asking')

const submitAnswers = (
  state: TaskState,
  handoff: Handoff,
  answers: readonly string[],
): Decision => {
  if (handoff.step.type !== 'asking') return refuse('conflict', 'No question is open.')
  const { questionId, questions } = handoff.step
  const text = answersText({ questions, answers })
  return given([fitsPrompt('The answer', text)], () =>
    E.right([
      { type: 'AnswersSubmitted', handoffIndex: handoff.index, questionId, answers },
      queued(state, handoff, 'answers', text),
    ]),
  )
}

const answer = (state: TaskState, { answers, questionId }: Of<'Answer'>): Decision => {
  const handoff = asker(state)
  if (handoff?.step.type !== 'asking') return refuse('conflict', 'No question is open.')
  const { step } = handoff
  if (questionId !== null && questionId !== step.questionId)
    return refuse(
      'conflict',
      `questionId "${questionId}" is stale. The open one is "${step.questionId}".`,
    )
  return answers.length === step.questions.length
    ? submitAnswers(state, handoff, answers)
    : refuse(
        'unusable',
        `answers must hold ${plural(step.questions.length, 'item')}, one for each question, not ${answers.length}.`,
      )
}

const sendMessage = (earlier: TaskState, { text, recipient }: Of<'SendMessage'>): Decision => {
  const asking = asker(earlier)
  if (asking) return submitAnswers(earlier, asking, [text])
  const state = { ...earlier, queuedMessages: [...earlier.queuedMessages, text] }
  const sent: Fact = { type: 'MessageSent', text }
  const live = liveHandoffs(state)
  const stuck = live.filter(({ step }) => step.type === 'paused' && step.reason === 'interrupted')
  const role = conversationOf(state)?.role
  const fits = fitsPrompt(
    'text, with the messages queued before it,',
    state.queuedMessages.join(''),
  )
  return given([fits, unless(recordFull(state))], () => {
    if (live.length > 0) return E.right([sent, ...stuck.map((it) => retried(state, it, 'restart'))])
    if (E.isLeft(recipient)) return recipient
    return role
      ? E.right([sent, { type: 'AgentChosen', role, agent: recipient.right }])
      : after([sent], begin(state, 'lead', recipient.right, null))
  })
}

const resumeOpen = (state: TaskState, handoff: Handoff, takeover: Agent | null): Decision => {
  const { step } = handoff
  if (takeover && takeover.name !== handoff.agent.name)
    return given([unless(handoffBarrier(state))], () =>
      E.right(takenOver(state, handoff, takeover)),
    )
  return given([unless(step.type === 'idle' ? handoffBarrier(state) : turnBarrier(state))], () =>
    E.right(
      step.type === 'paused'
        ? [
            retried(
              state,
              handoff,
              step.reason === 'quota' || step.reason === 'budget' ? step.reason : 'restart',
            ),
          ]
        : [],
    ),
  )
}

const resumeClosed = (state: TaskState, agent: Agent): Decision => {
  const conversation = conversationOf(state)
  if (!conversation) return begin(state, 'lead', agent, null)
  const entry = { role: conversation.role, agent }
  const same = conversation.agent.name === agent.name
  const notice = !same ? notices.takeover : state.queuedMessages.length > 0 ? null : notices.resume
  return given([unless(handoffBarrier(state))], () =>
    E.right([{ type: 'AgentChosen', ...entry }, continued(state, entry, notice)]),
  )
}

const resume = (earlier: TaskState, { budget, takeover, recipient }: Of<'Resume'>): Decision => {
  const [state, facts] = withBudget(earlier, budget)
  const innermost = liveHandoffs(state).at(-1)
  if (innermost) return after(facts, resumeOpen(state, innermost, takeover))
  const agent = takeover ? E.right(takeover) : recipient
  return E.isLeft(agent) ? agent : after(facts, resumeClosed(state, agent.right))
}

const decidePermission = (state: TaskState, command: Of<'DecidePermission'>): Decision => {
  const { permissionId, decision, reason } = command
  const permission = state.open
    .flatMap(pendingPermissions)
    .find((it) => it.permissionId === permissionId)
  if (!permission)
    return refuse(
      'conflict',
      `The permission "${permissionId}" is not open. It was decided, or its turn ended.`,
    )
  const { handoffIndex } = permission
  return E.right([
    { type: 'PermissionDecided', handoffIndex, permission, decision, reason, by: 'user' },
  ])
}

const restartTurn = (state: TaskState, { handoffIndex }: Of<'RestartTurn'>): Decision => {
  const running = liveHandoffs(state).filter(
    ({ step, index }) => step.type === 'running' && (handoffIndex ?? index) === index,
  )
  return running.length === 0
    ? refuse('conflict', 'No program is running, so there is none to restart.')
    : E.right(
        running.map(({ index }) => ({
          type: 'StopRequested',
          handoffIndex: index,
          reason: 'restart',
        })),
      )
}

/** Names that differ only in case are one file on some systems. */
const attach = (state: TaskState, attachment: Attachment): Decision =>
  state.attachments.some((it) => it.filename.toLowerCase() === attachment.filename.toLowerCase())
    ? refuse(
        'conflict',
        `"${attachment.filename}" is already attached. Remove it, or use another name.`,
      )
    : E.right([{ type: 'AttachmentAdded', attachment }])

export const decideForUser = (state: TaskState, command: UserCommand): Decision => {
  switch (command.type) {
    case 'Plan':
      return given([allowed(state, 'plan')], () => begin(state, 'planner', command.agent, null))
    case 'SetPlan':
      return given(
        [allowed(state, 'plan'), fitsPrompt('The plan', JSON.stringify(command.plan))],
        () => E.right([{ type: 'PlanSet', plan: command.plan, handoffIndex: null }]),
      )
    case 'Start':
      return given([allowed(state, 'start')], () => start(state, command))
    case 'Answer':
      return given([allowed(state, 'answer')], () => answer(state, command))
    case 'SendMessage':
      return sendMessage(state, command)
    case 'Resume':
      return given([allowed(state, 'resume')], () => resume(state, command))
    case 'DecidePermission':
      return decidePermission(state, command)
    case 'RestartTurn':
      return restartTurn(state, command)
    case 'Cancel':
      return given([allowed(state, 'cancel')], () =>
        E.right([{ type: 'TaskSettled', status: { type: 'cancelled' } }]),
      )
    case 'Complete':
      return given([allowed(state, 'complete')], () =>
        E.right([{ type: 'TaskSettled', status: { type: 'completed' } }]),
      )
    case 'Attach':
      return attach(state, command.attachment)
    case 'Detach':
      return state.attachments.some(({ filename }) => filename === command.filename)
        ? E.right([{ type: 'AttachmentRemoved', filename: command.filename }])
        : refuse('not_found', `The task has no attachment named "${command.filename}".`)
  }
}
