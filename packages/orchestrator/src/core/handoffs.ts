// The facts that open, continue and close a handoff.
import type { Agent } from '@baton/shared'
import {
  byteLength,
  findNewest,
  isEventStream,
  oldestFirst,
  openHandoff,
  rewound,
} from '@baton/shared/internal'
import type { Fact, FactOf, Handoff, Outcome, Role, TaskState } from '@baton/shared/internal'
import {
  attachmentsText,
  fit,
  instructionsFor,
  notices,
  paragraphs,
  resultsText,
} from './prompts.js'
import { promptLimit, recapOf } from './recap.js'
import { contextOf } from './event-stream.js'

export const liveHandoffs = (state: TaskState): readonly Handoff[] =>
  state.open.filter((handoff) => !handoff.abandoned)

export const isEntry = ({ role }: Handoff): boolean => role === 'lead' || role === 'planner'

export const hasOpenCallee = (state: TaskState, { index }: Handoff): boolean =>
  state.open.some(({ record }) => record.parentIndex === index)

interface Job {
  readonly agent: Agent
  readonly role: Role
  readonly prompt: string
  readonly parentIndex?: number | null
  /** Whether the prompt tells what the task is. */
  readonly briefed?: boolean
  readonly delivered?: number
}

/** A handoff in a new conversation, whose input is the prompt as it is. */
export const opened = (state: TaskState, job: Job): FactOf<'HandoffOpened'> => ({
  type: 'HandoffOpened',
  handoffIndex: state.handoffCount,
  agent: job.agent,
  role: job.role,
  parentIndex: job.parentIndex ?? null,
  instructions: isEventStream(job.agent)
    ? ''
    : instructionsFor(state, job.agent, job.role, job.briefed ?? false),
  briefed: job.briefed ?? false,
  recap: '',
  news: job.prompt,
  delivered: job.delivered ?? 0,
  continues: null,
  session: null,
  call: null,
  phaseIndex: openHandoff(state, job.parentIndex ?? null)?.phaseIndex ?? null,
  side: openHandoff(state, job.parentIndex ?? null)?.side ?? null,
  triedAgents: [],
})

const recapFor = (agent: Agent, earlier: Handoff, news: string): string =>
  recapOf(earlier.transcript, promptLimit(agent.provider) - byteLength(news))

/** The queued messages, and any attachment that this conversation has not been told of. */
const fromUser = (state: TaskState, handoff: Handoff | null): string => {
  const isNew = (path: string): boolean =>
    handoff !== null &&
    !handoff.record.instructions.includes(path) &&
    !oldestFirst(handoff.transcript).some(({ text }) => text.includes(path))
  const attachments = state.attachments.filter(({ path }) => isNew(path))
  return paragraphs(...state.queuedMessages, attachmentsText(attachments))
}

/** A program that continues its conversation may have missed the request that was cut short. */
const withRequest = (notice: string, handoff: Handoff): string =>
  paragraphs(
    notice,
    'You were working on this:',
    fit(handoff.request, promptLimit(handoff.agent.provider) / 2),
  )

/** What came of the calls of a handoff that was closed before it heard. */
const unheard = ({ results, intents }: Handoff): string => {
  const waiting = intents.flatMap((intent) => (intent.type === 'handoff' ? intent.agent.name : []))
  return paragraphs(
    results.length > 0 && resultsText(results),
    waiting.length > 0 && `The last handoff calls did not run, to: ${waiting.join(', ')}.`,
  )
}

const isSameAgent = (a: Agent, b: Agent): boolean => a.name === b.name && a.provider === b.provider

/** Joins a new handoff to an earlier one's conversation: in the program if it can, else by a recap. */
export const carryingOn = (
  fresh: FactOf<'HandoffOpened'>,
  earlier: Handoff,
): FactOf<'HandoffOpened'> => {
  const joined = { ...fresh, continues: earlier.index }
  if (isEventStream(fresh.agent)) return { ...joined, instructions: contextOf(earlier.dialogue) }
  // A program keeps the system prompt that its conversation began with.
  return earlier.session && isSameAgent(fresh.agent, earlier.agent) && fresh.side === earlier.side
    ? { ...joined, session: earlier.session, instructions: earlier.record.instructions }
    : { ...joined, recap: recapFor(fresh.agent, earlier, fresh.news) }
}

/** An event-stream program runs once for each message, and again for the last one on a resume. */
const nextRun = (
  state: TaskState,
  entry: Pick<Job, 'agent' | 'role'>,
  earlier: Handoff | null,
  sameAgent: boolean,
): FactOf<'HandoffOpened'> => {
  const [message] = state.queuedMessages
  const run = opened(state, {
    ...entry,
    prompt: message ?? earlier?.request ?? state.description,
    delivered: Number(message !== undefined),
  })
  if (!earlier || !sameAgent) return run
  return carryingOn(
    run,
    message === undefined ? { ...earlier, dialogue: rewound(earlier.dialogue) } : earlier,
  )
}

/** A new handoff that carries on the conversation of the agent that the user last started. */
export const continued = (
  state: TaskState,
  { agent, role }: NonNullable<TaskState['entry']>,
  notice: string | null,
): FactOf<'HandoffOpened'> => {
  const sameRole = (handoff: Handoff): boolean => handoff.role === role
  const earlier = state.open.findLast(sameRole) ?? findNewest(state.closed, sameRole)
  const sameAgent = earlier !== null && isSameAgent(earlier.agent, agent)
  if (isEventStream(agent)) return nextRun(state, { agent, role }, earlier, sameAgent)
  const session = sameAgent ? earlier.session : null
  const wasCutShort = earlier !== null && earlier.record.outcome !== 'finished'
  const lead =
    earlier && session && wasCutShort ? withRequest(notice ?? notices.cutShort, earlier) : notice
  const prompt = paragraphs(lead, earlier && unheard(earlier), fromUser(state, earlier))
  const fresh = opened(state, { agent, role, prompt, delivered: state.queuedMessages.length })
  return earlier ? carryingOn(fresh, earlier) : fresh
}

/** The next turn of a handoff. The agent that the user started also gets their queued messages. */
export const queued = (state: TaskState, handoff: Handoff, reason: string, text: string): Fact => {
  const getsMail = isEntry(handoff) && !isEventStream(handoff.agent)
  const mail = getsMail ? fromUser(state, handoff) : ''
  const news = paragraphs(
    handoff.unsaid,
    text,
    text && mail && 'The user has written meanwhile:',
    mail,
  )
  return {
    type: 'TurnQueued',
    handoffIndex: handoff.index,
    reason,
    recap:
      handoff.session || isEventStream(handoff.agent) ? '' : recapFor(handoff.agent, handoff, news),
    news,
    delivered: getsMail ? state.queuedMessages.length : 0,
  }
}

export const retried = (
  state: TaskState,
  handoff: Handoff,
  reason: 'restart' | 'quota' | 'budget' | 'rebuilt',
): Fact => {
  if (isEventStream(handoff.agent)) return queued(state, handoff, reason, handoff.request)
  return queued(
    state,
    handoff,
    reason,
    handoff.session ? withRequest(notices[reason], handoff) : notices[reason],
  )
}

export const closed = (
  { index, record }: Handoff,
  outcome: Outcome,
  error: string | null = null,
): FactOf<'HandoffClosed'> => ({
  type: 'HandoffClosed',
  handoffIndex: index,
  agentName: record.agentName,
  outcome,
  error,
  outputLength: record.output.length,
  replaced: false,
})

/** Closes a handoff and gives its job to another agent, under the same caller. */
export const takenOver = (state: TaskState, old: Handoff, agent: Agent): readonly Fact[] => {
  const { role } = old
  const parentIndex = openHandoff(state, old.record.parentIndex)?.index
  const untouched = old.transcript?.rest === null || isEventStream(agent)
  const prompt = untouched ? old.request : paragraphs(notices.takeover, unheard(old))
  const history = untouched ? null : { continues: old.index, recap: recapFor(agent, old, prompt) }
  const triedAgents = [...old.triedAgents, old.agent.name]
  return [
    { ...closed(old, 'cancelled', `${agent.name} took over.`), replaced: true },
    ...(role === 'lead' || role === 'planner'
      ? [{ type: 'AgentChosen', role, agent } as const]
      : []),
    {
      ...opened(state, { agent, role, prompt, parentIndex }),
      ...history,
      triedAgents,
      call: old.call,
      phaseIndex: old.phaseIndex,
      side: old.side,
    },
  ]
}
