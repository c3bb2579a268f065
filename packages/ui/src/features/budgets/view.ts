import type { Budget } from '@baton/shared'
import { limits } from '@baton/shared/internal'
import { html } from 'lit'
import { textInput } from '../../controls/index.js'
import type { View } from '../../core/index.js'
import { budgetKeys, budgetLabels, type BudgetDraft } from './draft.js'

/** Each field's placeholder is the limit that applies if the field stays blank. */
export const budgetFields = (
  draft: BudgetDraft,
  current: Budget,
  onChange: (draft: BudgetDraft) => void,
): View =>
  html`<div class="budget pair">
    ${budgetKeys.map((key) =>
      textInput({
        type: 'number',
        label: budgetLabels[key],
        value: draft[key],
        placeholder: String(current[key] ?? (key === 'maxHandoffs' ? limits.handoffs : 'No limit')),
        onInput: (text) => onChange({ ...draft, [key]: text }),
      }),
    )}
  </div>`
