// How the facts of its turns change one handoff.
import { addUsage, Changed, unknownUsage } from '@baton/shared/internal'
import { push } from '../stream/stack.js'
import type { Entry } from '../stream/stream.js'
import type { HandoffOpened, TurnEnded, TurnQueued, TurnStarted } from './facts.js'
import { contextText, dialogueOf, recapText, withoutLastReplies } from './retelling.js'
import { placeIn } from './sessions.js'
import type { Handoff, RunningStage, Stage } from './state.js'
import type { Ending, Intent } from './values.js'

/** The reasons for a turn that asks for the same thing again. */
export const retryReasons = ['restart', 'quota', 'budget', 'rebuilt'] as const

export const runningSince = (since: string | null): RunningStage => ({
  type: 'running',
  since,
  usage: unknownUsage,
  permissions: [],
  question: null,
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
  mayReplaceReport: false,
  requestUnsent: false,
  expandable: { typed: [], images: [] },
} as const

const promptOf = (fact: HandoffOpened | TurnQueued, earlier: Handoff | null): string =>
  fact.recap + recapText(fact.recapParts, earlier?.transcript ?? null) + fact.news

/** `earlier` is the handoff whose conversation it continues. */
export const newHandoff = (
  fact: HandoffOpened,
  depth: number,
  earlier: Handoff | null,
  input = promptOf(fact, earlier),
): Handoff => ({
  // V8 is many times slower with a large literal that begins with a spread.
  index: fact.handoffIndex,
  ...freshTurn,
  ...placeIn(fact.session ? earlier : null),
  record: {
    agentName: fact.agent.name,
    provider: fact.agent.provider,
    model: fact.agent.model,
    effort: fact.agent.effort,
    parentIndex: fact.parentIndex,
    instructions:
      fact.context && earlier ? contextText(earlier.dialogue, fact.context) : fact.instructions,
    input,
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
    interrupted: false,
    rewound: false,
    inTerminal: fact.inTerminal,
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
  choice: null,
  firstPrompt: input,
  steers: [],
  handEdits: [],
  transcript: push(earlier?.transcript ?? null, { to: 'agent', text: fact.news }),
  dialogue: dialogueOf(fact, earlier),
  request: fact.news,
  askedSeq: 0,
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

/** A turn's clock stands still while it waits for the user. */
export const updateTurn = (
  handoff: Handoff,
  at: string,
  change: (stage: RunningStage) => Partial<RunningStage>,
): Handoff => {
  if (handoff.stage.type !== 'running') return handoff
  const stage = { ...handoff.stage, ...change(handoff.stage) }
  const waitsForUser = stage.permissions.length > 0 || stage.question !== null
  return { ...handoff, stage: { ...stage, since: waitsForUser ? null : at } }
}

/** Records something that the agent was told in the middle of a turn. */
export const withToldMessage = (
  handoff: Handoff,
  followUp: Handoff['record']['followUps'][number],
): Handoff => ({
  ...withRecord(handoff, { followUps: [...handoff.record.followUps, followUp] }),
  transcript: push(handoff.transcript, { to: 'agent', text: followUp.input }),
})

export const withQueuedTurn = (handoff: Handoff, fact: TurnQueued, { at }: Entry): Handoff => {
  const followUp = { at, reason: fact.reason, input: promptOf(fact, handoff) }
  const isRetry = retryReasons.some((reason) => reason === fact.reason)
  const asksSomethingNew = !isRetry || fact.delivered + fact.steered > 0
  return {
    ...withRecord(handoff, {
      followUps: [...handoff.record.followUps, followUp],
      // A report that came before the user's message does not answer it.
      ...(fact.delivered + fact.steered > 0 && { completionReport: null }),
    }),
    ...freshTurn,
    steers: handoff.steers.slice(fact.steered),
    ...(asksSomethingNew && {
      transcript: push(handoff.transcript, { to: 'agent', text: fact.news }),
      request: fact.news,
    }),
    dialogue: isRetry ? withoutLastReplies(handoff.dialogue) : handoff.dialogue,
  }
}

const withLongerPrompt = (
  { input, followUps }: Handoff['record'],
  notice: string,
): Partial<Handoff['record']> => {
  const latest = followUps.at(-1)
  return latest
    ? { followUps: followUps.with(-1, { ...latest, input: notice + latest.input }) }
    : { input: notice + input }
}

export const withStartedTurn = (handoff: Handoff, fact: TurnStarted, { at }: Entry): Handoff => {
  const { attempt, claim, ranOn, snapshot } = fact
  const { startedAt, snapshots, turns } = handoff.record
  return {
    ...withRecord(handoff, {
      ...(fact.notice && withLongerPrompt(handoff.record, fact.notice)),
      startedAt: startedAt ?? at,
      snapshots: { ...snapshots, before: snapshots.before ?? snapshot },
      turns: [...turns, { startedAt: at, endedAt: null, ranOn }],
      ranOn,
    }),
    // A turn that is tried again, or retold, is told of the edits too.
    ...(fact.notice && {
      request: fact.notice + handoff.request,
      transcript: push(handoff.transcript, { to: 'agent', text: fact.notice.trim() }),
    }),
    stage: runningSince(at),
    attempt,
    claim,
  }
}

/** A question outlives a program that Baton lost while it waited. The answer then begins a new turn. */
const stageAfter = ({ stage, stopReason }: Handoff, ending: Ending): Stage => {
  const wasLost = !stopReason && (ending.type === 'crashed' || ending.type === 'stopped')
  return stage.type === 'running' && stage.question && wasLost
    ? { type: 'asking', ...stage.question }
    : { type: 'idle', ending }
}

export const withEndedTurn = (handoff: Handoff, fact: TurnEnded, { at }: Entry): Handoff => {
  const { ending, output, usage, changed } = fact
  const { record, transcript } = handoff
  // A turn that left no snapshot does not undo the earlier changes, but may have made the first.
  const earlier = fact.snapshot === null && record.changed?.count ? record.changed : null
  const madeProgress = ending.type === 'finished' || handoff.intents.length > 0
  return {
    ...withRecord(handoff, {
      changed: changed ? Changed.encode(changed) : earlier,
      output: output || record.output,
      usage: addUsage(record.usage, usage),
      turns: record.turns.map((turn) => (turn.endedAt ? turn : { ...turn, endedAt: at })),
      silentSince: null,
    }),
    stage: stageAfter(handoff, ending),
    checkpoint: fact.checkpoint,
    lacksInstructions: handoff.lacksInstructions && ending.type !== 'finished' && !fact.checkpoint,
    untoldDenial: ending.type === 'finished' ? ending.unsaid : null,
    ...(ending.type === 'forgot' && { ...placeIn(null), session: null }),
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
  ...withRecord(handoff, {
    ...(handoff.mayReplaceReport && { completionReport: null }),
    ...(intent.type === 'report' && { completionReport: intent.report }),
  }),
  intents: handoff.mayReplaceReport ? [intent] : [...handoff.intents, intent],
  mayReplaceReport: false,
  transcript: push(handoff.transcript, { to: 'baton', text: transcriptLine(intent) }),
  // Each `handoff` call restarts the grace period, since writing the next prompt takes time.
  graceFrom: intent.type === 'handoff' ? at : (handoff.graceFrom ?? at),
})
