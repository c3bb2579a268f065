// A fork is a new task that begins with another's facts, up to the moment when one handoff began.
import type { Agent } from '@baton/shared'
import { plural, type DiffSize, type ModelChoice } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { ADOPTED, fitsProgram } from '../handoffs/checks.js'
import type { HandoffOpened } from '../handoffs/facts.js'
import { turnRetried } from '../handoffs/next-turn.js'
import {
  instructionsFor,
  paragraphs,
  queuedMessagesText,
  workflowPromptText,
} from '../handoffs/prompts.js'
import {
  continuedHandoff,
  findHandoff,
  isEventStream,
  isSameAgent,
  talksToUser,
} from '../handoffs/queries.js'
import { recapOf, recapText } from '../handoffs/retelling.js'
import { endTurn, endWithoutResult } from '../handoffs/rules.js'
import type { Handoff } from '../handoffs/state.js'
import { textsOf } from '../handoffs/user-messages.js'
import { modelChosen } from '../models/choice.js'
import { accessChanged } from '../permissions/access.js'
import { checked, refuse, type Refusal } from '../stream/refusal.js'
import { toEntries } from '../stream/stream.js'
import { evolve, foldTask, type TaskState } from '../task-stream/evolve.js'
import { handoffIndexOf, type Fact, type TaskEntry } from '../task-stream/facts.js'
import { withConsequences } from '../task-stream/task-stream.js'
import { renamed } from '../tasks/title.js'
import { liveRun } from '../workflows/state.js'
import { replaceMessages } from './replaced-messages.js'

const RECAP_BYTES = 256 * 1024
const NO_CODE =
  "An imported task does not bring its workflow's code, so its steps cannot be forked. Start the workflow afresh."

export interface ForkRequest {
  readonly id: string
  /** With `choice` applied. */
  readonly agent: Agent
  readonly choice?: ModelChoice | null
  /** Null keeps the prompt. */
  readonly input: string | null
  /** The size of the task's whole diff when the handoff began. */
  readonly diffSize?: DiffSize | null
}

export const forkableHandoff = (source: TaskState, index: number): E.Either<Refusal, Handoff> => {
  const handoff = findHandoff(source, index)
  const count = `the task has ${plural(source.handoffCount, 'handoff')}, counted from 0`
  if (!handoff) return refuse('unusable', `There is no handoffIndex ${index}: ${count}.`)
  if (handoff.record.inTerminal && !handoff.record.snapshots.before)
    return refuse('unusable', ADOPTED)
  const why = `${handoff.agent.name} ran inside an event-stream program, and cannot run alone.`
  return handoff.role === 'node' || handoff.role === 'entry_node'
    ? refuse('unusable', `${why} Fork that program's handoff.`)
    : E.right(handoff)
}

/** The forked handoff's opening fact, with the new agent and prompt. */
const reopen = (
  before: TaskState,
  old: HandoffOpened,
  oldPrompt: string,
  { agent, input, imported }: ForkRequest & { imported: boolean },
): HandoffOpened => {
  const prompt = input ?? oldPrompt
  const oldRecap = oldPrompt.slice(0, oldPrompt.length - old.news.length)
  const keepsRecap = oldRecap !== '' && prompt.startsWith(oldRecap)
  const news = keepsRecap ? prompt.slice(oldRecap.length) : prompt
  const briefed = old.briefed && news === old.news
  const recap = keepsRecap ? {} : { recap: '', recapParts: null }
  const typed = old.typed && news === old.news
  const fact = { ...old, ...recap, agent, news, briefed, typed, session: null, inTerminal: false }
  if (isEventStream(agent)) return isEventStream(old.agent) ? fact : { ...fact, instructions: '' }

  // A program keeps the instructions that its conversation began with, so new ones rule out a copy.
  const earlier = continuedHandoff(before, old.continues)
  const isSame = isSameAgent(agent, old.agent) && agent.instructions === old.agent.instructions
  const canBeCopied = (earlier?.forkAt ?? earlier?.checkpoint) && !imported
  const session = old.inTerminal ? earlier?.session : old.session
  const ownInstructions = instructionsFor(before, agent, old.role, briefed)
  if (session && isSame && canBeCopied)
    return { ...fact, session, instructions: old.instructions || ownInstructions }

  // The prompt is sent as it is, so a conversation that it does not retell goes in the instructions.
  const transcript = keepsRecap ? null : (earlier?.transcript ?? null)
  const instructions = paragraphs(
    ownInstructions,
    old.role === 'step' && workflowPromptText(before, prompt),
    old.role === 'step' &&
      queuedMessagesText(textsOf(before.queuedMessages.slice(0, old.delivered))),
    recapText(recapOf(transcript, RECAP_BYTES), transcript).trimEnd(),
  )
  return { ...fact, instructions, context: null }
}

/** The fork has none of the source's processes, and only copies of its programs' own conversations. */
const interruptOtherWork = (task: TaskState, imported: boolean): readonly Fact[] => [
  ...task.openHandoffs.flatMap((handoff): readonly Fact[] => {
    const canBeCopied = (handoff.forkAt ?? handoff.checkpoint) && !imported
    if (handoff.stage.type === 'queued' && handoff.session && !canBeCopied)
      return [turnRetried(task, { ...handoff, session: null }, 'rebuilt')]
    return handoff.stage.type === 'running'
      ? endTurn(task, handoff, endWithoutResult({ type: 'stopped' }))
      : []
  }),
  ...(task.executor.stage === 'none' ? [] : [{ type: 'ExecutorEnded', how: 'stopped' } as const]),
]

export interface Fork {
  readonly entries: readonly TaskEntry[]
  readonly task: TaskState
  /** The source's activity up to this time belongs to the fork too. */
  readonly activityUntil: string
}

/** `entries` are all of the source's. An attachment that the source has since lost is lost here too. */
export const fork = (
  source: TaskState,
  entries: readonly TaskEntry[],
  { index, worktree, role, agent, record, firstPrompt }: Handoff,
  asked: ForkRequest,
  now: string,
): E.Either<Refusal, Fork> => {
  // A model that a workflow chose for its step stays.
  const keepsModel = role === 'step' && isSameAgent(asked.agent, agent) && !asked.choice?.model
  const model = keepsModel ? agent.model : asked.agent.model
  // The fork is told of edits by hand when its turn begins, as the source was.
  const notice = record.input.slice(0, record.input.length - firstPrompt.length)
  const input = asked.input?.startsWith(notice) ? asked.input.slice(notice.length) : asked.input
  const { imported } = source
  const request = { ...asked, input, imported, agent: { ...asked.agent, model } }
  const positionOf = (type: Fact['type']): number =>
    entries.findIndex(({ fact }) => fact.type === type && handoffIndexOf(fact) === index)
  const opening = positionOf('HandoffOpened')
  const end = record.inTerminal ? opening + 1 : Math.max(positionOf('TurnStarted'), opening + 1)
  const before = foldTask(entries.slice(0, opening)) ?? source
  if (source.imported && liveRun(before)) return refuse('unusable', NO_CODE)

  const old = entries[opening]?.fact
  if (old?.type !== 'HandoffOpened') return refuse('unusable', `Handoff ${index} cannot be forked.`)
  const reopened = reopen(before, old, firstPrompt, request)
  const copied = entries
    .slice(0, end)
    .map(replaceMessages(before, old, reopened.news))
    .map((entry, position): TaskEntry => {
      const { fact } = entry
      if (fact.type === 'TaskCreated') return { ...entry, fact: { ...fact, id: request.id } }
      return position === opening ? { ...entry, fact: reopened } : entry
    })
  const task = foldTask(copied) ?? source
  const origin = { taskId: source.id, handoffIndex: index }
  const facts: readonly Fact[] = [
    {
      type: 'Forked',
      origin,
      side: worktree,
      snapshot: record.snapshots.before,
      imported,
      diffSize: asked.diffSize ?? null,
    },
    ...renamed(task, source.title),
    ...task.attachments
      .filter(({ filename }) => !source.attachments.some((it) => it.filename === filename))
      .map(({ filename }) => ({ type: 'AttachmentRemoved', filename }) as const),
    ...(talksToUser(role) ? modelChosen(task, asked.choice) : []),
    ...(talksToUser(role) ? [{ type: 'AgentChosen', role, agent: request.agent } as const] : []),
    ...accessChanged(task, {
      sandbox: task.sandbox || source.sandbox,
      unattended: task.unattended && source.unattended,
    }),
    ...interruptOtherWork(task, imported),
  ]
  const added = toEntries(task.seq, withConsequences(task, facts, now), now)
  return checked([fitsProgram('input', request.input ?? record.input, request.agent)], () =>
    E.right({
      entries: [...copied, ...added],
      task: added.reduce(evolve, task),
      activityUntil: record.startedAt ?? copied.at(-1)?.at ?? now,
    }),
  )
}
