// A new task that begins with another's facts, up to the moment when one handoff began.
import type { Agent } from '@baton/shared'
import {
  findHandoff,
  foldTask,
  isEventStream,
  liveRun,
  plural,
  unknownUsage,
} from '@baton/shared/internal'
import type { Entry, Fact, FactOf, Handoff, TaskState } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { refuse, type Refusal } from './command.js'
import { extend, settle, type Change } from './decide.js'
import { nodesLeftBy } from './event-stream.js'
import { fitsProgram, given } from './guards.js'
import { retried } from './handoffs.js'
import { instructionsFor, mailText, paragraphs } from './prompts.js'
import { recapOf } from './recap.js'

const RECAP_BYTES = 256 * 1024

export interface Fork {
  readonly id: string
  readonly agent: Agent
  /** Null keeps the prompt. */
  readonly input: string | null
}

export const forkable = (source: TaskState, index: number): E.Either<Refusal, Handoff> => {
  const handoff = findHandoff(source, index)
  if (!handoff)
    return refuse(
      'unusable',
      `There is no handoffIndex ${index}: the task has ${plural(source.handoffCount, 'handoff')}, counted from 0.`,
    )
  return handoff.role === 'node' || handoff.role === 'entry_node'
    ? refuse(
        'unusable',
        `${handoff.agent.name} ran inside an event-stream program, and cannot run alone. Fork that program's handoff.`,
      )
    : E.right(handoff)
}

/** The prompt is sent as it is, so a conversation that it does not retell goes in the instructions. */
const reopened = (
  before: TaskState,
  old: FactOf<'HandoffOpened'>,
  { agent, input }: Fork,
): Fact => {
  const prompt = input ?? old.recap + old.news
  const recap = prompt.startsWith(old.recap) ? old.recap : ''
  const news = prompt.slice(recap.length)
  const briefed = old.briefed && news === old.news
  const fact = { ...old, agent, recap, news, briefed, session: null }
  if (isEventStream(agent))
    return { ...fact, instructions: isEventStream(old.agent) ? old.instructions : '' }
  const earlier = old.continues === null || recap ? null : findHandoff(before, old.continues)
  const instructions = paragraphs(
    instructionsFor(before, agent, old.role, briefed),
    old.role === 'step' && mailText(before.queuedMessages.slice(0, old.delivered)),
    earlier && recapOf(earlier.transcript, RECAP_BYTES).trimEnd(),
  )
  return { ...fact, instructions }
}

/** What was running beside the handoff has no process here, and what was queued has no conversation. */
const interrupted = (state: TaskState): readonly Fact[] => [
  ...state.open.flatMap((handoff): readonly Fact[] => {
    const { step, index: handoffIndex, session } = handoff
    if (step.type === 'queued' && session)
      return [retried(state, { ...handoff, session: null }, 'rebuilt')]
    const end = {
      ending: { type: 'stopped' },
      output: '',
      usage: unknownUsage,
      snapshot: null,
      changed: null,
    } as const
    return step.type === 'running'
      ? [...nodesLeftBy(state, handoff, end.ending), { type: 'TurnEnded', handoffIndex, ...end }]
      : []
  }),
  ...(state.executor.stage === 'none' ? [] : [{ type: 'ExecutorEnded', how: 'stopped' } as const]),
]

/** `entries` are all of the source's. An attachment that the source has since lost is lost here too. */
export const fork = (
  source: TaskState,
  entries: readonly Entry[],
  { index, side, role, record }: Handoff,
  asked: Fork,
  now: string,
): E.Either<Refusal, Change & { readonly until: string }> => {
  const placeOf = (type: Fact['type']): number =>
    entries.findIndex(
      ({ fact }) => fact.type === type && 'handoffIndex' in fact && fact.handoffIndex === index,
    )
  const opening = placeOf('HandoffOpened')
  const end = Math.max(placeOf('TurnStarted'), opening + 1)
  const before = foldTask(entries.slice(0, opening)) ?? source
  if (source.imported && liveRun(before))
    return refuse(
      'unusable',
      "An imported task does not bring its workflow's code, so its steps cannot be forked. Start the workflow afresh.",
    )
  const kept = entries.slice(0, end).map((entry, at): Entry => {
    const { fact } = entry
    if (fact.type === 'TaskCreated') return { ...entry, fact: { ...fact, id: asked.id } }
    return at === opening && fact.type === 'HandoffOpened'
      ? { ...entry, fact: reopened(before, fact, asked) }
      : entry
  })
  const state = foldTask(kept) ?? source
  const origin = { taskId: source.id, handoffIndex: index }
  const facts: readonly Fact[] = [
    { type: 'Forked', origin, side, snapshot: record.snapshots.before, imported: source.imported },
    ...state.attachments
      .filter(({ filename }) => !source.attachments.some((it) => it.filename === filename))
      .map(({ filename }) => ({ type: 'AttachmentRemoved', filename }) as const),
    ...(role === 'lead' || role === 'planner'
      ? [{ type: 'AgentChosen', role, agent: asked.agent } as const]
      : []),
    ...interrupted(state),
  ]
  return given([fitsProgram('input', asked.input ?? record.input, asked.agent)], () =>
    E.right({
      ...settle(extend({ entries: kept, state }, facts, now), now),
      until: record.startedAt ?? kept.at(-1)?.at ?? now,
    }),
  )
}
