import { Agent, Usage } from '@baton/shared'
import {
  Changed,
  CommitId,
  Count,
  DiffSize,
  list,
  nullable,
  oneOf,
  optionals,
  Outcome,
  Timestamp,
  withDefault,
} from '@baton/shared/internal'
import * as t from 'io-ts'
import { defineFact, flag } from '../stream/facts.js'
import type { FactDefinition, FactsOf, OfType, TraitsFor } from '../stream/facts.js'
import { WorktreeName } from '../worktrees/facts.js'
import { Ending, Intent, Range, Recap, Role, StepCall, StopReason } from './values.js'

/** Declares a fact about one handoff. It gets the field `handoffIndex`, which names that handoff. */
export const defineHandoffFact = <P extends t.Props>(
  fields: P,
  traits: NoInfer<TraitsFor<P & { handoffIndex: typeof Count }>>,
): FactDefinition<P & { handoffIndex: typeof Count }> =>
  defineFact({ ...fields, handoffIndex: Count }, { ...traits, handoff: (it) => it.handoffIndex })

/** A turn's prompt is a recap, if the program cannot continue its conversation, and then `news`. */
const promptFields = {
  /** The recap in full. Only facts of format 1 have it. */
  recap: withDefault(t.string, ''),
  recapParts: nullable(Recap),
  news: t.string,
  /** How many of the user's queued messages `news` includes. */
  delivered: Count,
}

/** `morePaths` has the paths after those in `files`, for search. */
const ChangedInTurn = t.intersection([Changed, optionals({ morePaths: list(t.string) })])

export const handoffFacts = {
  /** The user has chosen the agent that they talk to. */
  AgentChosen: defineFact(
    { role: oneOf('planner', 'lead'), agent: Agent },
    {
      internal: true,
      history: ({ role, agent }) =>
        role === 'planner' ? ['planning_started', { agentName: agent.name }] : null,
    },
  ),

  HandoffOpened: defineHandoffFact(
    {
      agent: Agent,
      role: Role,
      parentIndex: nullable(Count),
      instructions: t.string,
      /** For an event-stream program, the messages of its dialogue that replace `instructions`. */
      context: nullable(Range),
      ...promptFields,
      /** Whether Baton wrote the prompt, from the task's description and plan. */
      briefed: flag,
      /** Whether a person typed the prompt, or for a brief the description. */
      typed: flag,
      /** Whether it ran in the program's own terminal, and is recorded afterwards. */
      inTerminal: flag,
      /** The handoff whose conversation this one continues. */
      continues: nullable(Count),
      session: nullable(t.string),
      /** The workflow's call that it answers. */
      call: nullable(StepCall),
      phaseIndex: nullable(Count),
      side: WorktreeName,
      /** The agents that had this same job before. */
      triedAgents: list(t.string),
    },
    {
      history: ({ agent, handoffIndex, parentIndex, role }) => [
        'agent_handoff_started',
        { agentName: agent.name, handoffIndex, parentIndex, role },
      ],
      phase: ({ phaseIndex }) => phaseIndex,
    },
  ),

  TurnQueued: defineHandoffFact(
    // `steered` counts the messages in `news` that were meant for a turn of this handoff.
    { reason: t.string, ...promptFields, steered: withDefault(Count, 0) },
    {
      history: ({ handoffIndex, reason }) =>
        reason === 'restart' || reason === 'rebuilt'
          ? ['turn_repeated', { handoffIndex, reason }]
          : null,
    },
  ),

  /** Why no worker can take a queued turn, or null once one can. */
  PlacementNoted: defineHandoffFact({ detail: nullable(t.string) }, {}),

  /** `claim` is the id under which a worker took the turn. It is null when a server runs it. */
  TurnStarted: defineHandoffFact(
    {
      attempt: Count,
      snapshot: nullable(CommitId),
      ranOn: nullable(t.string),
      claim: nullable(t.string),
      /** What is put before the turn's prompt, about files that were edited by hand. */
      notice: withDefault(t.string, ''),
    },
    { snapshot: ({ snapshot }) => snapshot },
  ),

  SessionNoted: defineHandoffFact({ session: t.string }, { internal: true }),

  ModelNoted: defineHandoffFact({ model: nullable(t.string), effort: nullable(t.string) }, {}),

  /** What a running turn has used so far, so that the turns beside it count it too. */
  UsageNoted: defineHandoffFact({ usage: Usage }, { internal: true }),

  SilenceNoted: defineHandoffFact(
    { since: nullable(Timestamp) },
    {
      history: ({ handoffIndex, since }) =>
        since === null ? null : ['agent_silent', { handoffIndex, since }],
    },
  ),

  /** `final` marks the verdict of the event-stream program that the user is talking with. */
  IntentRecorded: defineHandoffFact(
    { intent: Intent, final: flag },
    {
      history: ({ handoffIndex, intent, final }) => {
        const status = intent.type === 'report' && intent.report.status
        return status ? ['completion_report_submitted', { handoffIndex, status, final }] : null
      },
    },
  ),

  StopRequested: defineHandoffFact(
    { reason: StopReason },
    {
      internal: true,
      history: ({ handoffIndex, reason }) =>
        reason === 'interrupt' ? ['turn_interrupted', { handoffIndex }] : null,
    },
  ),

  TurnEnded: defineHandoffFact(
    {
      ending: Ending,
      output: t.string,
      usage: Usage,
      snapshot: nullable(CommitId),
      changed: nullable(ChangedInTurn),
      /** The size of the task's whole diff. */
      diffSize: nullable(DiffSize),
      /** The program's name for this point of its conversation, up to which it can make a copy. */
      checkpoint: nullable(t.string),
    },
    { snapshot: ({ snapshot }) => snapshot },
  ),

  QuestionsAsked: defineHandoffFact(
    { questionId: t.string, questions: list(t.string) },
    {
      history: ({ handoffIndex, questionId, questions }) => [
        'questions_asked',
        { handoffIndex, questionId, text: questions.join(' · ') },
      ],
    },
  ),

  HandoffPaused: defineHandoffFact(
    { reason: t.string, detail: t.string, until: nullable(Timestamp) },
    {},
  ),

  HandoffClosed: defineHandoffFact(
    {
      agentName: t.string,
      outcome: Outcome,
      error: nullable(t.string),
      outputLength: Count,
      /** True when another handoff takes over the job, so that the caller goes on waiting. */
      replaced: t.boolean,
      interrupted: flag,
    },
    {
      history: ({ agentName, handoffIndex, outputLength, outcome, interrupted }) => [
        'agent_handoff_completed',
        { agentName, handoffIndex, outputLength, outcome, interrupted },
      ],
    },
  ),
}

export type HandoffFact = FactsOf<typeof handoffFacts>
export type HandoffOpened = OfType<HandoffFact, 'HandoffOpened'>
export type TurnQueued = OfType<HandoffFact, 'TurnQueued'>
export type TurnStarted = OfType<HandoffFact, 'TurnStarted'>
export type TurnEnded = OfType<HandoffFact, 'TurnEnded'>
