// What a task needs from the user: answers, a permission, a higher budget or another agent.
import type { PermissionDecision, Budget } from '@baton/shared'
import type { Action } from '../../app/action.js'
import type { BudgetDraft } from '../../app/budget-form.js'

export interface Model {
  /** Drafts by question id and place, so that new questions never show old text. */
  readonly answers: Readonly<Record<string, string>>
  readonly denyReason: string
  readonly takeover: string
  readonly budget: BudgetDraft
  readonly action: Action
}

export type Msg =
  | { readonly type: 'TypedAnswer'; readonly key: string; readonly text: string }
  | { readonly type: 'TypedDenyReason' | 'ChoseTakeover'; readonly text: string }
  | { readonly type: 'TypedBudget'; readonly key: keyof Budget; readonly text: string }
  | { readonly type: 'SubmittedAnswers' | 'ClickedComplete' | 'ClickedRestart' }
  | { readonly type: 'ClickedResume'; readonly agentName: string | null }
  | {
      readonly type: 'DecidedPermission'
      readonly permissionId: string
      readonly decision: PermissionDecision
    }

export const answerKey = (questionId: string, at: number): string => `${questionId}.${at}`
