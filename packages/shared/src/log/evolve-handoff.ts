import { unknownUsage, addUsage } from '../records/usage.js'
import type { Fact, FactOf } from './fact.js'
import { push } from './stack.js'
import type { Dialogue, Handoff, Step } from './state.js'

export type HandoffFact = Exclude<
  Extract<Fact, { handoffIndex: number }>,
  { type: 'HandoffOpened' | 'NodeStarted' | 'NodeStopped' }
>

/** Follow-ups that ask for the same thing again. */
const retries: readonly string[] = ['restart', 'quota', 'budget', 'rebuilt']

const withoutReplies = (dialogue: Dialogue): Dialogue =>
  dialogue.turns?.top.role === 'entry_agent'
    ? withoutReplies({ ...dialogue, turns: dialogue.turns.rest })
    : dialogue

/** The dialogue as it was before its last message, for that message to be run again. */
export const rewound = (dialogue: Dialogue): Dialogue => ({
  ...dialogue,
  turnNumber: dialogue.turnNumber - 1,
  turns: withoutReplies(dialogue).turns?.rest ?? null,
})

const nextDialogue = (fact: FactOf<'HandoffOpened'>, earlier: Handoff | null): Dialogue => {
  const isRerun = earlier !== null && fact.role === 'lead' && fact.delivered === 0
  const before = isRerun
    ? rewound(earlier.dialogue)
    : (earlier?.dialogue ?? { turnNumber: 0, entryNode: null, turns: null })
  return {
    ...before,
    turnNumber: before.turnNumber + 1,
    turns: push(before.turns, { role: 'human', content: fact.news }),
  }
}

export const newHandoff = (
  fact: FactOf<'HandoffOpened'>,
  parent: Handoff | null,
  earlier: Handoff | null,
): Handoff => ({
  index: fact.handoffIndex,
  record: {
    agentName: fact.agent.name,
    provider: fact.agent.provider,
    parentIndex: fact.parentIndex,
    instructions: fact.instructions,
    input: fact.recap + fact.news,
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
  depth: parent ? parent.depth + 1 : 0,
  call: fact.call,
  phaseIndex: fact.phaseIndex,
  side: fact.side,
  step: { type: 'queued' },
  attempt: 0,
  session: fact.session,
  sessionOn: earlier?.sessionOn ?? null,
  claim: null,
  transcript: push(earlier?.transcript ?? null, { to: 'agent', text: fact.news }),
  dialogue: nextDialogue(fact, earlier),
  request: fact.news,
  intents: [],
  decidedAt: null,
  results: [],
  unsaid: null,
  stopReason: null,
  abandoned: false,
  crashes: 0,
  quotaPauses: 0,
  triedAgents: fact.triedAgents,
})

const withRecord = (handoff: Handoff, change: Partial<Handoff['record']>): Handoff => ({
  ...handoff,
  record: { ...handoff.record, ...change },
})

const queueTurn = (handoff: Handoff, fact: FactOf<'TurnQueued'>, at: string): Handoff => {
  const followUp = { at, reason: fact.reason, input: fact.recap + fact.news }
  const isRetry = retries.includes(fact.reason)
  return {
    ...withRecord(handoff, { followUps: [...handoff.record.followUps, followUp] }),
    step: { type: 'queued' },
    transcript:
      isRetry && fact.delivered === 0
        ? handoff.transcript
        : push(handoff.transcript, { to: 'agent', text: fact.news }),
    request: isRetry && fact.delivered === 0 ? handoff.request : fact.news,
    intents: [],
    decidedAt: null,
    results: [],
    unsaid: null,
    dialogue: isRetry ? withoutReplies(handoff.dialogue) : handoff.dialogue,
    stopReason: null,
  }
}

const startTurn = (handoff: Handoff, fact: FactOf<'TurnStarted'>, at: string): Handoff => {
  const { startedAt, snapshots, turns } = handoff.record
  return {
    ...withRecord(handoff, {
      startedAt: startedAt ?? at,
      snapshots: { ...snapshots, before: snapshots.before ?? fact.snapshot },
      turns: [...turns, { startedAt: at, endedAt: null, ranOn: fact.ranOn }],
      ranOn: fact.ranOn,
    }),
    step: { type: 'running', since: at, permissions: [] },
    attempt: fact.attempt,
    claim: fact.claim,
  }
}

const endTurn = (handoff: Handoff, fact: FactOf<'TurnEnded'>, at: string): Handoff => {
  const { ending, output } = fact
  const finished = ending.type === 'finished' || handoff.intents.length > 0
  return {
    ...withRecord(handoff, {
      changed: fact.changed ?? handoff.record.changed,
      output: output || handoff.record.output,
      usage: addUsage(handoff.record.usage, fact.usage),
      turns: handoff.record.turns.map((turn) => (turn.endedAt ? turn : { ...turn, endedAt: at })),
      silentSince: null,
    }),
    step: { type: 'idle', ending },
    unsaid: ending.type === 'finished' ? ending.unsaid : null,
    session: ending.type === 'forgot' ? null : handoff.session,
    transcript: output
      ? push(handoff.transcript, { to: 'baton', text: output })
      : handoff.transcript,
    crashes: finished ? 0 : handoff.crashes + Number(ending.type === 'crashed'),
    quotaPauses: finished ? 0 : handoff.quotaPauses + Number(ending.type === 'quota'),
  }
}

const recordIntent = (handoff: Handoff, { intent }: FactOf<'IntentRecorded'>): Handoff => {
  const intents = [...handoff.intents, intent]
  const noted = (text: string): Handoff => ({
    ...handoff,
    intents,
    transcript: push(handoff.transcript, { to: 'baton', text }),
  })
  switch (intent.type) {
    case 'report':
      return withRecord(noted(`[Reported ${intent.report.status}] ${intent.report.summary}`), {
        completionReport: intent.report,
      })
    case 'handoff':
      return noted(`[Handed off to ${intent.agent.name}] ${intent.prompt}`)
    case 'ask':
      return noted(`[Asked the user] ${intent.questions.join('\n')}`)
    case 'plan':
      return noted(`[Submitted a plan] ${JSON.stringify(intent.plan)}`)
  }
}

const withPermissions = (
  handoff: Handoff,
  at: string,
  change: (step: Extract<Step, { type: 'running' }>) => typeof step.permissions,
): Handoff => {
  const { step } = handoff
  if (step.type !== 'running') return handoff
  const permissions = change(step)
  return { ...handoff, step: { ...step, permissions, since: permissions.length > 0 ? null : at } }
}

export const evolveHandoff = (handoff: Handoff, fact: HandoffFact, at: string): Handoff => {
  switch (fact.type) {
    case 'TurnQueued':
      return queueTurn(handoff, fact, at)
    case 'TurnStarted':
      return startTurn(handoff, fact, at)
    case 'SessionNoted':
      return { ...handoff, session: fact.session, sessionOn: handoff.record.ranOn }
    case 'PlacementNoted':
      return { ...handoff, step: { type: 'queued', unplaced: fact.detail } }
    case 'SilenceNoted':
      return withRecord(handoff, { silentSince: fact.since })
    case 'IntentRecorded':
      // Writing the next handoff's prompt takes time. No other call renews the grace.
      return {
        ...recordIntent(handoff, fact),
        decidedAt: fact.intent.type === 'handoff' ? at : (handoff.decidedAt ?? at),
      }
    case 'PermissionRequested':
      return withPermissions(handoff, at, (step) => [...step.permissions, fact.permission])
    case 'PermissionDecided':
      return withPermissions(handoff, at, (step) =>
        step.permissions.filter((open) => open.permissionId !== fact.permission.permissionId),
      )
    case 'StopRequested':
      return { ...handoff, stopReason: fact.reason }
    case 'TurnEnded':
      return endTurn(handoff, fact, at)
    case 'QuestionsAsked': {
      const { questionId, questions } = fact
      return { ...handoff, intents: [], step: { type: 'asking', questionId, questions } }
    }
    case 'AnswersSubmitted':
    case 'GraphNoted':
      return handoff
    case 'HandoffPaused': {
      const { reason, detail, until } = fact
      return { ...handoff, crashes: 0, step: { type: 'paused', reason, detail, until } }
    }
    case 'HandoffClosed':
      return withRecord(handoff, { outcome: fact.outcome, error: fact.error, completedAt: at })
  }
}
