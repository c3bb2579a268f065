import type { Plan, Status, TaskSummary } from '@baton/shared'
import { allows, byteLength, hasEnded, limits, mebibytes } from '@baton/shared/internal'
import type { UserAction } from '@baton/shared/internal'
import { passed, refuse, type Check } from '../stream/refusal.js'
import type { Stack } from '../stream/stack.js'
import type { Entry, StreamState } from '../stream/stream.js'
import { noChange, type Reducers } from '../stream/tables.js'
import type { TaskCreated, TaskFact } from './facts.js'

export interface QuestionsAndAnswers {
  readonly questions: readonly string[]
  readonly answers: readonly string[]
}

/** What a task is and where it stands. Every other feature's state builds on this. */
export interface TaskInfo extends StreamState {
  readonly description: string
  /** Null until the user gives one. */
  readonly title: string | null
  readonly plan: Plan | null
  /** What the user has told its agents in answer to their questions. */
  readonly answers: Stack<QuestionsAndAnswers>
  readonly isChat: boolean
  /** The repository as the user named it: a path, or a git URL. */
  readonly repo: string
  /** The folder inside it where the agents work. Null is the top. */
  readonly folder: string | null
  /** The agent that the user last started, or named when they created the task. */
  readonly defaultAgent: string | null
  readonly createdAt: string
  readonly updatedAt: string
  /** When it was created, or last taken up again after it had ended. */
  readonly begunAt: string
  readonly endedAt: string | null
  readonly status: Status
  /** The status to show while no handoff is open and no workflow runs. */
  readonly statusAtRest: Status
  readonly forkedFrom: TaskSummary['forkedFrom']
  readonly partOf: TaskSummary['partOf']
  /** Whether any of its facts came from an export. */
  readonly imported: boolean
}

export const initialTaskInfo = ({ seq, at, fact }: Entry<TaskCreated>): TaskInfo => ({
  id: fact.id,
  seq,
  description: fact.description,
  title: null,
  plan: null,
  answers: null,
  isChat: fact.isChat,
  repo: fact.repo,
  folder: fact.folder,
  defaultAgent: fact.defaultAgent,
  createdAt: at,
  updatedAt: at,
  begunAt: at,
  endedAt: null,
  status: { type: 'pending' },
  statusAtRest: { type: 'pending' },
  forkedFrom: null,
  partOf: fact.partOf,
  imported: false,
})

/** An import starts nothing, so a task that was exported while it was busy arrives cancelled. */
export const cancelledIf = (wasBusy: boolean): Partial<TaskInfo> =>
  wasBusy ? { status: { type: 'cancelled' }, statusAtRest: { type: 'cancelled' } } : {}

export const taskReducers: Reducers<TaskInfo, TaskFact> = {
  TaskCreated: noChange,
  TaskDescribed: (_, { description }) => ({ description }),
  TaskRenamed: (_, { title }) => ({ title }),
  Forked: (task, { origin, imported }, { at }) => ({
    forkedFrom: origin,
    partOf: null,
    imported: task.imported || imported,
    createdAt: at,
    begunAt: at,
  }),
  Imported: ({ status }) => ({ imported: true, statusAtRest: status, partOf: null }),
  TaskSettled: (_, { status }) => ({ statusAtRest: status }),
  Resumed: noChange,
  StatusChanged: ({ begunAt, endedAt }, { status }, { at }) =>
    hasEnded(status)
      ? { status, endedAt: endedAt ?? at }
      : { status, endedAt: null, begunAt: endedAt ? at : begunAt },
}

export const DEFAULT_AGENT = 'developer'

/** The agent that a start takes when none is named. */
export const defaultAgentName = ({ plan, defaultAgent }: TaskInfo): string =>
  plan?.assignedAgent || defaultAgent || DEFAULT_AGENT

export const isAttached = ({ status }: TaskInfo): boolean =>
  status.type === 'waiting' && status.reason === 'attached'

/** A status is part of every summary, so it holds only the start of a long text. */
export const STATUS_CHARS = 4000

export const statusAllows = ({ status }: TaskInfo, action: UserAction): Check => {
  if (allows({ status }, action)) return passed
  const now = status.type === 'waiting' ? `waiting (${status.reason})` : status.type
  const isWorking = allows({ status }, 'cancel') && !allows({ status }, 'start')
  const advice = isWorking && action !== 'answer' ? ' Let it go on, or cancel it.' : ''
  return refuse('conflict', `Cannot ${action} a task that is ${now}.${advice}`)
}

export const fitsInPrompt = (what: string, text: string): Check =>
  byteLength(text) <= limits.promptBytes
    ? passed
    : refuse('too_large', `${what} is longer than the limit of ${mebibytes(limits.promptBytes)}.`)
