import type {
  AgentInfo,
  HistoryEvent,
  PhaseEvent,
  Plan,
  RepoInfo,
  SkippedFile,
  Task,
} from '@baton/shared'
import type { Action } from '../../app/action.js'
import type { BudgetDraft } from '../../app/budget-form.js'
import type { LiveTask } from '../../app/live-task.js'
import type { Remote } from '../../app/remote.js'
import type * as Needs from '../../parts/needs/model.js'

/** A plan being edited. Each list is a text with one item a line. */
export type PlanDraft = Readonly<Record<Exclude<keyof Plan, 'assignedAgent'>, string>>

/** The latest activity. Older events leave it as new ones come, and load again on request. */
export interface ActivityWindow {
  readonly events: readonly PhaseEvent[]
  readonly size: number
  readonly hasEarlier: boolean
  readonly handoffIndex: number | null
  readonly expanded: ReadonlySet<number>
  readonly status: Remote<null>
}

export type TextField = 'reply' | 'prompt' | 'agentName' | 'plannerName'

export interface Model extends LiveTask, Readonly<Record<TextField, string>> {
  readonly history: readonly HistoryEvent[]
  readonly historyStatus: Remote<null>
  readonly historyShown: number
  /** The `seq` of each timeline event that is open. */
  readonly expandedEvents: ReadonlySet<number>
  readonly activity: ActivityWindow
  readonly agents: readonly AgentInfo[]
  readonly skipped: readonly SkippedFile[]
  readonly repo: RepoInfo | null
  readonly needs: Needs.Model
  readonly planDraft: PlanDraft | null
  readonly budget: BudgetDraft
  readonly unattended: boolean
  readonly optionsOpen: boolean
  readonly confirmingDelete: boolean
  readonly uploading: boolean
  readonly action: Action
}

const lastLead = ({ history }: Model, { agentChain }: Task): string | undefined => {
  const planners = history
    .filter((it) => it.eventType === 'planning_started')
    .map((it) => it.data.agentName)
  return agentChain.findLast((it) => it.parentIndex === null && !planners.includes(it.agentName))
    ?.agentName
}

/** The agent that Start would run. */
export const chosenAgent = (model: Model, task: Task): string =>
  model.agentName || task.plan?.assignedAgent || lastLead(model, task) || 'developer'
