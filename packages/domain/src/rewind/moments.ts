// The points that a task can go back to, and what going back to one changes.
import type { HandoffOpened } from '../handoffs/facts.js'
import { withRecord } from '../handoffs/handoff.js'
import { paragraphs } from '../handoffs/prompts.js'
import { conversationOf, liveHandoffs, talksToUser } from '../handoffs/queries.js'
import { asCopy, withoutSession } from '../handoffs/sessions.js'
import type { Handoff } from '../handoffs/state.js'
import { textsOf } from '../handoffs/user-messages.js'
import type { ReviewState } from '../review/state.js'
import { findNewest, oldestFirst, pushAll, type Stack } from '../stream/stack.js'

export interface MomentsState extends ReviewState {
  readonly openings: Stack<Opening>
  readonly rewoundHandoffs: ReadonlySet<number>
}

type Restored =
  | 'description'
  | 'isBriefRewound'
  | 'plan'
  | 'answers'
  | 'conflicts'
  | 'untoldEdits'
  | 'statusAtRest'
  | 'rewoundTo'
  | 'cutHandoffs'
  | 'lastSaid'

export interface Moment extends Pick<
  MomentsState,
  'handoffCount' | 'rewoundHandoffs' | 'mainAgent' | 'choice' | 'workflow'
> {
  /** The fields that go back to exactly this. */
  readonly fields: Pick<MomentsState, Restored>
}

/** The moment before a handoff. */
export interface Opening extends Moment {
  /** The handoff's prompt without Baton's own additions. */
  readonly prompt: string
  readonly snapshot: string | null
}

export const momentNow = (task: MomentsState, changes: Partial<Moment['fields']>): Moment => {
  const { handoffCount, rewoundHandoffs, mainAgent, choice, workflow } = task
  const { description, isBriefRewound, plan, answers, conflicts, untoldEdits } = task
  const { statusAtRest, rewoundTo, cutHandoffs, lastSaid } = task
  const known = { description, isBriefRewound, plan, answers, conflicts, untoldEdits }
  const fields = { ...known, statusAtRest, rewoundTo, cutHandoffs, lastSaid, ...changes }
  return { handoffCount, rewoundHandoffs, mainAgent, choice, workflow, fields }
}

/** A handoff that is still open is a caller between two turns, or was cancelled and is stopping. */
const asClosed = (handoff: Handoff): Handoff =>
  handoff.record.outcome
    ? handoff
    : withRecord(handoff, { outcome: handoff.abandoned ? 'cancelled' : 'finished' })

const promptOf = (task: MomentsState, fact: HandoffOpened): string => {
  const messages = textsOf(task.queuedMessages.slice(0, fact.delivered))
  if (fact.briefed) return paragraphs(...new Set([task.description, ...messages]))
  const isStart = fact.continues === null && messages.length === 0
  return !talksToUser(fact.role) || isStart || fact.inTerminal ? fact.news : paragraphs(...messages)
}

/** The program goes on with its conversation after this moment, so a return needs a copy up to here. */
export const openingOf = (task: MomentsState, fact: HandoffOpened): Opening => {
  const isAfresh = talksToUser(fact.role) && fact.continues === null
  const role = talksToUser(fact.role) ? fact.role : task.mainAgent?.role
  const earlier = role && !isAfresh ? conversationOf(task, role) : null
  const cut = liveHandoffs(task).map((handoff) => withoutSession(asClosed(handoff)))
  const moment = momentNow(task, {
    rewoundTo: { conversation: earlier && asCopy(asClosed(earlier)) },
    isBriefRewound: task.isBriefRewound || fact.briefed,
    cutHandoffs: [...task.cutHandoffs, ...cut],
  })
  return { ...moment, prompt: promptOf(task, fact), snapshot: task.snapshot }
}

export const findOpening = (task: MomentsState, handoffIndex: number): Opening | null =>
  findNewest(task.openings, ({ handoffCount }) => handoffCount === handoffIndex)

/** The agent of that moment gets the next message. A model that was picked for it since stays. */
const agentAt = (task: MomentsState, { mainAgent, choice }: Moment): Partial<MomentsState> => {
  const agent = task.mainAgent?.agent
  return agent && mainAgent?.agent.name === agent.name
    ? { mainAgent: { ...mainAgent, agent } }
    : { mainAgent, choice }
}

export const goTo = (task: MomentsState, moment: Moment): Partial<MomentsState> => {
  const isRewound = ({ index }: Handoff): boolean =>
    index >= moment.handoffCount || moment.rewoundHandoffs.has(index)
  const all = oldestFirst(task.closedHandoffs)
  // Any of their sessions may hold rewound work by now, after its checkpoint.
  const marked = all.map((it) => withRecord(asCopy(it), { rewound: isRewound(it) }))
  return {
    ...moment.fields,
    ...agentAt(task, moment),
    rewoundHandoffs: new Set(all.filter(isRewound).map(({ index }) => index)),
    closedHandoffs: pushAll(null, marked),
    deliversMessages: false,
  }
}
