import type { Budget } from '@baton/shared'
import { limits } from '@baton/shared/internal'
import { html, type TemplateResult } from 'lit'
import { budgetKeys, budgetLabels, type BudgetDraft } from '../app/budget-form.js'
import { textInput } from './controls.js'

/** A blank field shows the limit that holds without it. */
export const budgetFields = (
  draft: BudgetDraft,
  current: Budget,
  onInput: (key: keyof Budget, text: string) => void,
): TemplateResult =>
  html`<div class="budget">
    ${budgetKeys.map((key) =>
      textInput({
        type: 'number',
        label: budgetLabels[key],
        value: draft[key],
        placeholder: String(current[key] ?? (key === 'maxHandoffs' ? limits.handoffs : 'No limit')),
        onInput: (text) => onInput(key, text),
      }),
    )}
  </div>`
