// Makes the facts that open a handoff.
import type { Agent } from '@baton/shared'
import { limitOnHandoffCount, limitOnSize } from '../budgets/budgets.js'
import { noObstacle, unlessRefused, type Decision } from '../stream/refusal.js'
import { fitsProgram } from './checks.js'
import type { HandoffFact, HandoffOpened } from './facts.js'
import { handoffClosed, recapBefore, withLastRequest } from './next-turn.js'
import {
  brief,
  instructionsFor,
  notices,
  paragraphs,
  unreportedResults,
  workflowPromptText,
} from './prompts.js'
import {
  conversationOf,
  findOpenHandoff,
  isEventStream,
  isSameAgent,
  talksToUser,
} from './queries.js'
import { beforeLastMessage, contextOf } from './retelling.js'
import type { Handoff, HandoffsState, MainAgent } from './state.js'
import { newsFromUser, nextBatch, textsOf } from './user-messages.js'
import type { Role } from './values.js'

interface Assignment {
  readonly agent: Agent
  readonly role: Role
  readonly prompt: string
  /** The caller. The new handoff shares its phase and its worktree. */
  readonly parent?: Handoff | null
  /** Whether the prompt says what the task is. If not, the instructions do. */
  readonly briefed?: boolean
  readonly delivered?: number
}

/** A handoff in a new conversation. Its prompt is sent exactly as given. */
export const handoffOpened = (
  task: HandoffsState,
  { agent, role, prompt, parent, briefed = false, delivered = 0 }: Assignment,
): HandoffOpened => ({
  type: 'HandoffOpened',
  handoffIndex: task.handoffCount,
  agent,
  role,
  parentIndex: parent?.index ?? null,
  instructions: isEventStream(agent)
    ? ''
    : paragraphs(
        instructionsFor(task, agent, role, briefed),
        role === 'step' && workflowPromptText(task, prompt),
      ),
  context: null,
  briefed,
  typed: false,
  inTerminal: false,
  recap: '',
  recapParts: null,
  news: prompt,
  delivered,
  continues: null,
  session: null,
  call: null,
  phaseIndex: parent?.phaseIndex ?? null,
  side: parent?.worktree ?? null,
  triedAgents: [],
})

/** The user starts a planner or a lead. With no prompt, it gets the brief and the queued messages. */
export const startConversation = (
  task: HandoffsState,
  { role, agent }: MainAgent,
  givenPrompt: string | null,
  typed = false,
): Decision<HandoffFact> => {
  const briefed = givenPrompt === null
  const batch = briefed ? nextBatch(task.queuedMessages) : []
  const messages = textsOf(batch).filter((text) => text !== task.description)
  const prompt = givenPrompt ?? paragraphs(brief(task), ...messages)
  const withinLimits = noObstacle(limitOnSize(task) ?? limitOnHandoffCount(task))
  return unlessRefused<HandoffFact>(
    [fitsProgram('The prompt', prompt, agent), withinLimits],
    { type: 'AgentChosen', role, agent },
    { ...handoffOpened(task, { agent, role, prompt, delivered: batch.length, briefed }), typed },
  )
}

/** The agent that a message or a resume goes on with. Null when it has to start the task. */
export const currentConversation = ({ mainAgent, status }: HandoffsState): MainAgent | null =>
  mainAgent?.role === 'planner' && status.type === 'completed' ? null : mainAgent

/** Joins a new handoff to an earlier one's conversation: in the program if it can, else by a recap. */
export const joinConversation = (fresh: HandoffOpened, earlier: Handoff): HandoffOpened => {
  const joined = { ...fresh, continues: earlier.index }
  if (isEventStream(fresh.agent)) return { ...joined, context: contextOf(earlier.dialogue) }
  const isSamePlace = isSameAgent(fresh.agent, earlier.agent) && fresh.side === earlier.worktree
  // A program keeps the system prompt that its conversation began with. An adopted one had none of Baton's.
  const instructions = earlier.record.instructions || fresh.instructions
  return earlier.session && isSamePlace
    ? { ...joined, session: earlier.session, instructions }
    : { ...joined, recapParts: recapBefore(fresh.news, fresh.agent, earlier) }
}

/** An event-stream program runs once for each message. On a resume, it runs the last one again. */
const nextRun = (task: HandoffsState, main: MainAgent, earlier: Handoff | null): HandoffOpened => {
  const message = task.queuedMessages[0]?.text
  const prompt = message ?? earlier?.request ?? task.description
  const run = handoffOpened(task, { ...main, prompt, delivered: Number(message !== undefined) })
  if (!earlier || !isSameAgent(earlier.agent, main.agent)) return run
  const dialogue = message === undefined ? beforeLastMessage(earlier.dialogue) : earlier.dialogue
  return joinConversation(run, { ...earlier, dialogue })
}

/** A new handoff that goes on with the user's conversation, and gets their queued messages. */
export const continueConversation = (
  task: HandoffsState,
  main: MainAgent,
  notice: string | null,
): HandoffOpened => {
  const earlier = conversationOf(task, main.role)
  if (isEventStream(main.agent)) return nextRun(task, main, earlier)

  const resumesCutTurn =
    earlier?.session &&
    isSameAgent(earlier.agent, main.agent) &&
    (earlier.record.outcome !== 'finished' || earlier.requestUnsent)
  const messages = nextBatch(task.queuedMessages)
  const prompt = paragraphs(
    resumesCutTurn ? withLastRequest(notice ?? notices.cutShort, earlier) : notice,
    earlier && unreportedResults(earlier),
    newsFromUser(task, earlier, messages),
  )
  const fresh = handoffOpened(task, { ...main, prompt, delivered: messages.length })
  return earlier ? joinConversation(fresh, earlier) : fresh
}

/** What a program is told before its prompt, when its conversation began in another place. */
export const prefaceFor = (_: HandoffsState, handoff: Handoff): string =>
  paragraphs(
    handoff.hasMoved && notices.moved,
    handoff.lacksInstructions && handoff.record.instructions,
  )

/** Closes a handoff and gives its job to another agent, under the same caller. */
export const takeOver = (task: HandoffsState, old: Handoff, agent: Agent): HandoffFact[] => {
  const { role } = old
  const parent = findOpenHandoff(task, old.record.parentIndex)
  const startsAfresh = old.transcript?.rest === null || isEventStream(agent)
  const prompt = startsAfresh ? old.request : paragraphs(notices.takeover, unreportedResults(old))
  // With only another model, the program still has the conversation.
  const keepsSession = old.session !== null && isSameAgent(agent, old.agent)
  const fresh = { ...handoffOpened(task, { agent, role, prompt, parent }), side: old.worktree }
  const joined = startsAfresh && !keepsSession ? fresh : joinConversation(fresh, old)
  const who = agent.name === old.agent.name ? (agent.model ?? agent.provider) : agent.name
  return [
    { ...handoffClosed(old, 'cancelled', `${who} took over.`), replaced: true },
    ...(talksToUser(role) ? [{ type: 'AgentChosen', role, agent } as const] : []),
    {
      ...joined,
      triedAgents: [...old.triedAgents, old.agent.name],
      call: old.call,
      phaseIndex: old.phaseIndex,
    },
  ]
}
