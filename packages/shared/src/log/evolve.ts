import { addUsage, unknownUsage } from '../records/usage.js'
import { byteLength } from '../text.js'
import { evolveHandoff, newHandoff, type HandoffFact } from './evolve-handoff.js'
import type { Entry, Fact, FactOf } from './fact.js'
import { push } from './stack.js'
import { findHandoff, openHandoff, type Handoff, type TaskState } from './state.js'
import { startNode, stopNode } from './evolve-node.js'
import { evolveWorkflow } from './evolve-workflow.js'
import { forked, imported } from './evolve-copy.js'
import { evolveFiles } from './evolve-files.js'
import { latestSnapshot, noFiles } from './files-state.js'
import { hasEnded } from '../moves.js'

export const initialState = ({ seq, at, fact }: Entry<FactOf<'TaskCreated'>>): TaskState => ({
  id: fact.id,
  description: fact.description,
  isChat: fact.isChat,
  address: fact.repo,
  repo: fact.repo,
  worktreeRoot: null,
  defaultAgent: fact.defaultAgent,
  seq,
  createdAt: at,
  updatedAt: at,
  begunAt: at,
  endedAt: null,
  status: { type: 'pending' },
  resting: { type: 'pending' },
  plan: null,
  attachments: [],
  files: noFiles(fact.baseBranch),
  forkedFrom: null,
  imported: false,
  entry: null,
  open: [],
  closed: null,
  nodes: [],
  handoffCount: 0,
  nodeCount: 0,
  workflow: null,
  executor: { attempt: 0, stage: 'none' },
  pastPhases: null,
  phaseCount: 0,
  exchanges: null,
  queuedMessages: [],
  delivering: false,
  grants: null,
  unattended: false,
  budget: fact.budget,
  usage: unknownUsage,
  costIncomplete: false,
  workedMs: 0,
  recordedBytes: 0,
})

const replace = (open: readonly Handoff[], next: Handoff): readonly Handoff[] =>
  open.map((handoff) => (handoff.index === next.index ? next : handoff))

const promptSent = (state: TaskState, fact: FactOf<'HandoffOpened' | 'TurnQueued'>): TaskState => ({
  ...state,
  queuedMessages: state.queuedMessages.slice(fact.delivered),
  recordedBytes: state.recordedBytes + byteLength(fact.recap) + byteLength(fact.news),
})

const open = (state: TaskState, fact: FactOf<'HandoffOpened'>): TaskState => {
  const parent = openHandoff(state, fact.parentIndex)
  const earlier = fact.continues === null ? null : findHandoff(state, fact.continues)
  // A takeover carries on a call that the caller has already spent.
  const others =
    parent && fact.triedAgents.length === 0
      ? replace(state.open, { ...parent, intents: parent.intents.slice(1) })
      : state.open
  return {
    ...promptSent(state, fact),
    open: [...others, newHandoff(fact, parent, earlier)],
    handoffCount: fact.handoffIndex + 1,
  }
}

const close = (state: TaskState, handoff: Handoff, replaced: boolean): TaskState => {
  const { before } = handoff.record.snapshots
  const record = {
    ...handoff.record,
    snapshots: { before, after: before && latestSnapshot(state.files, handoff.side) },
  }
  const parent = replaced ? null : openHandoff(state, record.parentIndex)
  const others = state.open.filter(({ index }) => index !== handoff.index)
  return {
    ...state,
    open: parent ? replace(others, { ...parent, results: [...parent.results, record] }) : others,
    closed: push(state.closed, { ...handoff, record }),
  }
}

const withTimeWorked = (state: TaskState, { step }: Handoff, at: string): TaskState =>
  step.type === 'running' && step.since !== null
    ? { ...state, workedMs: state.workedMs + Math.max(0, Date.parse(at) - Date.parse(step.since)) }
    : state

/** Applies a fact to its handoff, and then to the task's totals. */
const onHandoff = (earlier: TaskState, fact: HandoffFact, at: string): TaskState => {
  const before = openHandoff(earlier, fact.handoffIndex)
  if (!before) return earlier
  const after = evolveHandoff(before, fact, at)
  const state = { ...earlier, open: replace(earlier.open, after) }
  switch (fact.type) {
    case 'TurnQueued':
      return promptSent(state, fact)
    case 'IntentRecorded': {
      // A handoff's prompt is counted when it is sent.
      const bytes = fact.intent.type === 'handoff' ? 0 : byteLength(JSON.stringify(fact.intent))
      return { ...state, recordedBytes: state.recordedBytes + bytes }
    }
    case 'PermissionRequested':
      return withTimeWorked(state, before, at)
    case 'PermissionDecided':
      return {
        ...withTimeWorked(state, before, at),
        grants: fact.decision === 'task' ? push(state.grants, fact.permission) : state.grants,
      }
    case 'TurnEnded':
      return {
        // A crashed turn's end is seen only at the next start, so its length is unknown.
        ...(fact.ending.type === 'crashed' ? state : withTimeWorked(state, before, at)),
        usage: addUsage(state.usage, fact.usage),
        costIncomplete: state.costIncomplete || fact.usage.costUsd === null,
        recordedBytes: state.recordedBytes + byteLength(fact.output),
      }
    case 'AnswersSubmitted': {
      const questions = before.step.type === 'asking' ? before.step.questions : []
      return { ...state, exchanges: push(state.exchanges, { questions, answers: fact.answers }) }
    }
    case 'HandoffClosed':
      return close(state, after, fact.replaced)
    default:
      return state
  }
}

const apply = (state: TaskState, fact: Fact, at: string): TaskState => {
  switch (fact.type) {
    case 'Forked':
      return forked(state, fact, at)
    case 'Imported':
      return imported(state, at)
    case 'MessagesWithdrawn':
      return { ...state, queuedMessages: [] }
    case 'TaskDescribed':
      return { ...state, description: fact.description }
    case 'NodeStarted':
      return startNode(state, fact, at)
    case 'NodeStopped':
      return stopNode(state, fact, at)
    case 'AttachmentAdded':
      return { ...state, attachments: [...state.attachments, fact.attachment] }
    case 'AttachmentRemoved':
      return {
        ...state,
        attachments: state.attachments.filter(({ filename }) => filename !== fact.filename),
      }
    case 'BudgetSet':
      return { ...state, budget: fact.budget }
    case 'UnattendedSet':
      return { ...state, unattended: fact.unattended }
    case 'AgentChosen':
      return {
        ...state,
        entry: { role: fact.role, agent: fact.agent },
        defaultAgent: fact.role === 'lead' ? fact.agent.name : state.defaultAgent,
        delivering: true,
      }
    case 'PlanSet':
      return { ...state, plan: fact.plan, entry: null, resting: { type: 'planned' } }
    case 'MessageSent':
      return { ...state, queuedMessages: [...state.queuedMessages, fact.text], delivering: true }
    case 'HandoffOpened':
      return open(state, fact)
    case 'TaskSettled':
      return {
        ...state,
        resting: fact.status,
        delivering: false,
        open: state.open.map((handoff) => ({ ...handoff, abandoned: true })),
      }
    case 'StatusChanged':
      return hasEnded(fact.status)
        ? { ...state, status: fact.status, endedAt: state.endedAt ?? at }
        : {
            ...state,
            status: fact.status,
            endedAt: null,
            begunAt: state.endedAt ? at : state.begunAt,
          }
    default:
      return 'handoffIndex' in fact ? onHandoff(state, fact, at) : state
  }
}

export const evolve = (state: TaskState, entry: Entry): TaskState => ({
  ...evolveWorkflow(apply(state, entry.fact, entry.at), entry),
  files: evolveFiles(state, entry),
  seq: entry.seq,
  updatedAt: entry.at,
})

/** The state after a task's whole log, or null when the log does not begin with its creation. */
export const foldTask = (entries: readonly Entry[]): TaskState | null => {
  const [first] = entries
  return first?.fact.type === 'TaskCreated'
    ? entries.reduce(evolve, initialState({ ...first, fact: first.fact }))
    : null
}
