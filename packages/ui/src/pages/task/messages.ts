import type { Budget } from '@baton/shared'
import type { News } from '../../app/commands.js'
import type * as Needs from '../../parts/needs/model.js'
import type { ForkDraft, PlanDraft, TextField } from './model.js'
import type { ActivityMsg } from '../../app/activity-window.js'
import type { PhaseMsg } from './update-phases.js'

/** What the user does to the task itself. */
export type TaskMsg =
  | { readonly type: 'Needs'; readonly msg: Needs.Msg }
  | { readonly type: 'ClickedPlan' | 'ClickedEditPlan' | 'SubmittedPlan' | 'ClickedStart' }
  | {
      readonly type:
        'SubmittedReply' | 'ClickedWithdraw' | 'ClickedCancel' | 'ConfirmedDelete' | 'ClickedTrust'
    }
  | { readonly type: 'SubmittedFork' | 'ClickedExport' | 'ClickedReport' }
  | { readonly type: 'AddedFiles'; readonly files: readonly File[] }
  | { readonly type: 'RemovedFile' | 'ClickedFile'; readonly filename: string }

export type Msg =
  | News
  | TaskMsg
  | ActivityMsg
  | { readonly type: 'Phases'; readonly msg: PhaseMsg }
  | { readonly type: 'ClickedHandoffLink'; readonly handoffIndex: number }
  | { readonly type: 'ChoseRunner'; readonly agentName: string; readonly workflowName: string }
  | { readonly type: 'ChangedFork'; readonly draft: ForkDraft | null }
  | { readonly type: 'ChoseRole'; readonly role: string; readonly agentName: string }
  | { readonly type: 'Typed'; readonly field: TextField; readonly text: string }
  | { readonly type: 'TypedPlan'; readonly field: keyof PlanDraft; readonly text: string }
  | { readonly type: 'TypedBudget'; readonly key: keyof Budget; readonly text: string }
  | { readonly type: 'ToggleEventExpanded'; readonly seq: number }
  | { readonly type: 'ClickedCopy'; readonly key: string; readonly text: string }
  | {
      readonly type:
        | 'ToggledUnattended'
        | 'ToggledOptions'
        | 'ToggledDelete'
        | 'DiscardedPlan'
        | 'ClickedEarlierHistory'
    }
