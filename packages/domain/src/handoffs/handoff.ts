// How the facts of its turns change one handoff.
import { addUsage, unknownUsage } from '@baton/shared/internal'
import { push } from '../stream/stack.js'
import type { Entry } from '../stream/stream.js'
import type { HandoffOpened, TurnEnded, TurnQueued, TurnStarted } from './facts.js'
import { contextText, dialogueOf, recapText, withoutLastReplies } from './retelling.js'
import type { Handoff, RunningStage } from './state.js'
import type { Intent } from './values.js'

/** The reasons for a turn that asks for the same thing again. */
export const retryReasons = ['restart', 'quota', 'budget', 'rebuilt'] as const

export const runningSince = (since: string | null): RunningStage => ({
  type: 'running',
  since,
  usage: unknownUsage,
  permissions: [],
  inbox: null,
})

/** What each turn begins afresh. */
const freshTurn = {
  stage: { type: 'queued', whyNoWorker: null },
  intents: [],
  graceFrom: null,
  results: [],
  untoldDenial: null,
  stopReason: null,
} as const

const promptOf = (fact: HandoffOpened | TurnQueued, earlier: Handoff | null): string =>
  fact.recap + recapText(fact.recapParts, earlier?.transcript ?? null) + fact.news

/** `earlier` is the handoff whose conversation it continues. */
export const newHandoff = (
  fact: HandoffOpened,
  depth: number,
  earlier: Handoff | null,
): Handoff => ({
  ...freshTurn,
  index: fact.handoffIndex,
  record: {
    agentName: fact.agent.name,
    provider: fact.agent.provider,
    parentIndex: fact.parentIndex,
    instructions:
      fact.context && earlier ? contextText(earlier.dialogue, fact.context) : fact.instructions,
    input: promptOf(fact, earlier),
    followUps: [],
    output: '',
    completionReport: null,
    outcome: null,
    error: null,
    startedAt: null,
    completedAt: null,
    usage: unknownUsage,
    snapshots: { before: null, after: null },
    changed: null,
    turns: [],
    ranOn: null,
    silentSince: null,
  },
  role: fact.role,
  agent: fact.agent,
  depth,
  call: fact.call,
  phaseIndex: fact.phaseIndex,
  worktree: fact.side,
  attempt: 0,
  session: fact.session,
  sessionOn: earlier?.sessionOn ?? null,
  claim: null,
  transcript: push(earlier?.transcript ?? null, { to: 'agent', text: fact.news }),
  dialogue: dialogueOf(fact, earlier),
  request: fact.news,
  abandoned: false,
  crashes: 0,
  quotaPauses: 0,
  triedAgents: fact.triedAgents,
})

/** The prompt of its latest turn. */
export const latestPrompt = ({ record }: Handoff): string =>
  record.followUps.at(-1)?.input ?? record.input

export const withRecord = (handoff: Handoff, change: Partial<Handoff['record']>): Handoff => ({
  ...handoff,
  record: { ...handoff.record, ...change },
})

export const withQueuedTurn = (handoff: Handoff, fact: TurnQueued, { at }: Entry): Handoff => {
  const followUp = { at, reason: fact.reason, input: promptOf(fact, handoff) }
  const isRetry = retryReasons.some((reason) => reason === fact.reason)
  const asksSomethingNew = !isRetry || fact.delivered > 0
  return {
    ...withRecord(handoff, { followUps: [...handoff.record.followUps, followUp] }),
    ...freshTurn,
    ...(asksSomethingNew && {
      transcript: push(handoff.transcript, { to: 'agent', text: fact.news }),
      request: fact.news,
    }),
    dialogue: isRetry ? withoutLastReplies(handoff.dialogue) : handoff.dialogue,
  }
}

export const withStartedTurn = (handoff: Handoff, fact: TurnStarted, { at }: Entry): Handoff => {
  const { attempt, claim, ranOn, snapshot } = fact
  const { startedAt, snapshots, turns } = handoff.record
  return {
    ...withRecord(handoff, {
      startedAt: startedAt ?? at,
      snapshots: { ...snapshots, before: snapshots.before ?? snapshot },
      turns: [...turns, { startedAt: at, endedAt: null, ranOn }],
      ranOn,
    }),
    stage: runningSince(at),
    attempt,
    claim,
  }
}

export const withEndedTurn = (handoff: Handoff, fact: TurnEnded, { at }: Entry): Handoff => {
  const { ending, output, usage, changed } = fact
  const { record, transcript } = handoff
  const madeProgress = ending.type === 'finished' || handoff.intents.length > 0
  return {
    ...withRecord(handoff, {
      changed: changed ?? record.changed,
      output: output || record.output,
      usage: addUsage(record.usage, usage),
      turns: record.turns.map((turn) => (turn.endedAt ? turn : { ...turn, endedAt: at })),
      silentSince: null,
    }),
    stage: { type: 'idle', ending },
    untoldDenial: ending.type === 'finished' ? ending.unsaid : null,
    session: ending.type === 'forgot' ? null : handoff.session,
    transcript: output ? push(transcript, { to: 'baton', text: output }) : transcript,
    crashes: madeProgress ? 0 : handoff.crashes + Number(ending.type === 'crashed'),
    quotaPauses: madeProgress ? 0 : handoff.quotaPauses + Number(ending.type === 'quota'),
  }
}

/** Stored recaps quote the transcript, so this wording must never change. */
const transcriptLine = (intent: Intent): string => {
  switch (intent.type) {
    case 'report':
      return `[Reported ${intent.report.status}] ${intent.report.summary}`
    case 'handoff':
      return `[Handed off to ${intent.agent.name}] ${intent.prompt}`
    case 'ask':
      return `[Asked the user] ${intent.questions.join('\n')}`
    case 'plan':
      return `[Submitted a plan] ${JSON.stringify(intent.plan)}`
  }
}

export const withIntent = (handoff: Handoff, intent: Intent, at: string): Handoff => ({
  ...withRecord(handoff, intent.type === 'report' ? { completionReport: intent.report } : {}),
  intents: [...handoff.intents, intent],
  transcript: push(handoff.transcript, { to: 'baton', text: transcriptLine(intent) }),
  // Each `handoff` call restarts the grace period, since writing the next prompt takes time.
  graceFrom: intent.type === 'handoff' ? at : (handoff.graceFrom ?? at),
})
