import type {
  AgentInfo,
  HistoryEvent,
  Plan,
  RepoInfo,
  SkippedFile,
  Task,
  WorkflowInfo,
} from '@baton/shared'
import type { Action } from '../../app/action.js'
import type { BudgetDraft } from '../../app/budget-form.js'
import type { LiveTask } from '../../app/live-task.js'
import type { Remote } from '../../app/remote.js'
import type * as Needs from '../../parts/needs/model.js'
import type { ActivityWindow } from '../../app/activity-window.js'
import type { Phases } from './update-phases.js'

/** A plan being edited. Each list is a text with one item a line. */
export type PlanDraft = Readonly<Record<Exclude<keyof Plan, 'assignedAgent'>, string>>

export interface ForkDraft {
  readonly handoffIndex: number
  /** The timeline row that holds the form. */
  readonly seq: number
  /** Null while the prompt is as it was, which a text area could not keep exactly. */
  readonly input: string | null
  readonly agentName: string
}

export type TextField = 'reply' | 'prompt' | 'agentName' | 'plannerName'

export interface Model extends LiveTask, Readonly<Record<TextField, string>> {
  readonly history: readonly HistoryEvent[]
  readonly historyStatus: Remote<null>
  readonly historyShown: number
  /** The `seq` of each timeline event that is open. */
  readonly expandedEvents: ReadonlySet<number>
  readonly activity: ActivityWindow
  readonly phases: Phases
  readonly workflows: readonly WorkflowInfo[]
  /** The workflow that Start would run in place of an agent, and the agents chosen for its roles. */
  readonly workflowName: string
  readonly cast: Readonly<Record<string, string>>
  readonly agents: readonly AgentInfo[]
  readonly skipped: readonly SkippedFile[]
  readonly repo: RepoInfo | null
  readonly needs: Needs.Model
  readonly forkDraft: ForkDraft | null
  readonly planDraft: PlanDraft | null
  readonly budget: BudgetDraft
  readonly unattended: boolean
  readonly optionsOpen: boolean
  readonly confirmingDelete: boolean
  readonly uploading: boolean
  readonly action: Action
}

/** The agent that Start would run. */
export const chosenAgent = (model: Model, task: Task): string =>
  model.agentName || task.defaultAgent
