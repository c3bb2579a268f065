// Conversations that were held in a program's own terminal: before an adoption, or while attached.
import type { Agent, Status } from '@baton/shared'
import { unknownUsage, waiting, type Changed, type DiffSize } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { limitOnSize } from '../budgets/budgets.js'
import type { HandoffFact } from '../handoffs/facts.js'
import { handoffOpened } from '../handoffs/opening.js'
import { conversationOf } from '../handoffs/queries.js'
import { movedCopy } from '../handoffs/sessions.js'
import type { Handoff } from '../handoffs/state.js'
import type { ReviewState } from '../review/state.js'
import { defineFact, type FactsOf } from '../stream/facts.js'
import { checked, noObstacle, refuse, type Decision, type Refusal } from '../stream/refusal.js'
import { push } from '../stream/stack.js'
import type { Reducers } from '../stream/tables.js'
import type { TaskFact } from '../tasks/facts.js'
import { cancelledIf } from '../tasks/state.js'
import { hasWorkUnderWay } from '../workflows/state.js'

export const NOT_ATTACHED = 'The conversation is not open in a terminal.'

export const terminalFacts = {
  /** The handoffs before this fact were read from the program's conversation `session`. */
  Adopted: defineFact(
    { provider: t.string, session: t.string },
    { history: ({ provider, session }) => ['task_adopted', { provider, sessionId: session }] },
  ),

  /** What the user does in the terminal goes into the program's conversation `session`. */
  TerminalAttached: defineFact({ session: t.string }, { history: () => ['terminal_attached', {}] }),

  TerminalDetached: defineFact({}, { history: () => ['terminal_detached', {}] }),
}

export type TerminalFact = FactsOf<typeof terminalFacts>

export interface TerminalState extends ReviewState {
  /** Set while the conversation is open in the program's terminal. No turn begins until then. */
  readonly terminal: { readonly session: string; readonly since: string } | null
}

export const terminalReducers: Reducers<TerminalState, TerminalFact, TaskFact> = {
  // The original conversation must not change, so the task goes on in a copy.
  Adopted: ({ closedHandoffs: all, snapshot }) => ({
    checkedSnapshot: snapshot,
    closedHandoffs: all && push(all.rest, movedCopy(all.top)),
  }),
  TerminalAttached: (_, { session }, { at }) => ({ terminal: { session, since: at } }),
  TerminalDetached: () => ({ terminal: null }),
  Imported: ({ terminal }) => ({ ...cancelledIf(terminal !== null), terminal: null }),
}

export const terminalWait = ({ terminal }: TerminalState): Status | null =>
  terminal && waiting('attached', "The conversation is open in the program's own terminal.")

export interface TerminalExchange {
  readonly input: string
  readonly output: string
  readonly model: string | null
  readonly checkpoint: string | null
}

export interface TerminalVisit {
  readonly agent: Agent
  readonly session: string
  readonly exchanges: readonly TerminalExchange[]
  /** Null where the files of that time are not known. */
  readonly files: {
    before: string
    after: string
    changed: Changed | null
    diffSize?: DiffSize | null
  } | null
}

/** One closed handoff, with a turn for each exchange. */
export const visitRecorded = (
  task: TerminalState,
  visit: TerminalVisit,
): readonly HandoffFact[] => {
  const { agent, session, exchanges, files } = visit
  const [first, last] = [exchanges[0], exchanges.at(-1)]
  if (!first || !last) return []
  const earlier = conversationOf(task, 'lead')
  const handoffIndex = task.handoffCount
  const turnOf = (exchange: TerminalExchange, position: number): readonly HandoffFact[] => {
    const { input: news, output, checkpoint } = exchange
    const prompt = { recap: '', recapParts: null, news, delivered: 0, steered: 0 }
    const start = { attempt: position + 1, ranOn: null, claim: null, notice: '' }
    const end = { ending: { type: 'finished', unsaid: null }, output, usage: unknownUsage } as const
    // Only the files before and after the whole visit are known.
    const saved = exchange === last ? files : null
    const changes = {
      snapshot: saved?.after ?? null,
      changed: saved?.changed ?? null,
      diffSize: saved?.diffSize ?? null,
    }
    return [
      ...(position > 0
        ? [{ type: 'TurnQueued', handoffIndex, reason: 'terminal', ...prompt } as const]
        : []),
      { type: 'TurnStarted', handoffIndex, ...start, snapshot: files?.before ?? null },
      { type: 'SessionNoted', handoffIndex, session },
      { type: 'TurnEnded', handoffIndex, ...end, ...changes, checkpoint },
    ]
  }
  const closing = { outcome: 'finished', error: null, replaced: false, interrupted: false } as const
  return [
    {
      ...handoffOpened(task, { agent, role: 'lead', prompt: first.input }),
      instructions: earlier?.record.instructions ?? '',
      continues: earlier?.index ?? null,
      inTerminal: true,
    },
    { type: 'ModelNoted', handoffIndex, model: last.model, effort: null },
    ...exchanges.flatMap(turnOf),
    {
      type: 'HandoffClosed',
      handoffIndex,
      agentName: agent.name,
      outputLength: last.output.length,
      ...closing,
    },
  ]
}

export const waitingAfterTerminal = ({ name }: Agent): TaskFact => ({
  type: 'TaskSettled',
  status: waiting('no_report', `${name} has replied in its terminal, and is waiting for you.`),
})

/** The handoff whose conversation a terminal would open. */
export const conversationToAttach = (
  task: TerminalState,
): E.Either<Refusal, Handoff & { readonly session: string }> => {
  const handoff = conversationOf(task, 'lead')
  const obstacle =
    (task.terminal &&
      'The conversation is already open in a terminal. Leave it there, or take it back.') ??
    (hasWorkUnderWay(task) || task.operation
      ? 'The task is busy. Interrupt it, or let it finish.'
      : null)
  const session = handoff?.session
  return checked([noObstacle(obstacle ?? limitOnSize(task))], () =>
    handoff && session
      ? E.right({ ...handoff, session })
      : refuse(
          'conflict',
          "The task's program holds no conversation of it to open. Send it a message first.",
        ),
  )
}

type TerminalDecision = Decision<TerminalFact | HandoffFact | TaskFact>

export const terminalRules = {
  AttachTerminal: (task: TerminalState, { session }: { session: string }): TerminalDecision =>
    E.as(conversationToAttach(task), [{ type: 'TerminalAttached', session }]),

  DetachTerminal: (
    task: TerminalState,
    visit: Pick<TerminalVisit, 'exchanges' | 'files'>,
  ): TerminalDecision => {
    const agent = conversationOf(task, 'lead')?.agent
    if (!task.terminal || !agent) return refuse('conflict', NOT_ATTACHED)
    const recorded = visitRecorded(task, { ...visit, agent, session: task.terminal.session })
    if (recorded.length === 0) return E.right([{ type: 'TerminalDetached' }])
    // The user has talked with the lead, so it gets their next message.
    const main = task.mainAgent?.role === 'lead' ? task.mainAgent.agent : agent
    const chosen = { type: 'AgentChosen', role: 'lead', agent: main } as const
    const goesOn = task.deliversMessages && task.queuedMessages.length > 0
    const settled = goesOn ? [] : [waitingAfterTerminal(agent)]
    return E.right([{ type: 'TerminalDetached' }, chosen, ...recorded, ...settled])
  },
}
