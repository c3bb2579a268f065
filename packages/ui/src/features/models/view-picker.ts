import type { HandoffRecord } from '@baton/shared'
import type { ModelInfo } from '@baton/shared/internal'
import { html, nothing } from 'lit'
import { button, select, type Choice } from '../../controls/index.js'
import { valueOf, type MsgOf, type View, type ViewProps } from '../../core/index.js'
import { findModel, programOf, shownSettings } from './choice.js'
import type { Model, Settings, Subject } from './choice.js'
import type { handlers } from './picker.js'
import type { TaskSetup } from '../agents/setup.js'

type PickerProps = ViewProps<Model, MsgOf<typeof handlers>> & { readonly task: TaskSetup }

/** A list always has the value that is in use, even where the program does not offer it. */
const including = (value: string | null, choices: readonly Choice[]): readonly Choice[] =>
  value === null || choices.some((it) => it.value === value)
    ? choices
    : [...choices, { value, text: value }]

const programChoices = ({ model, context }: PickerProps, current: string): readonly Choice[] =>
  model.programs
    .filter((it) => it.path || it.provider === current || valueOf(context.server)?.hasWorkers)
    .map(({ provider, label }) => ({ value: provider, text: label }))

const DEFAULT: Choice = { value: '', text: 'Default' }

const modelChoices = (models: readonly ModelInfo[], current: string | null): readonly Choice[] => {
  const inUse = current === null ? undefined : findModel(models, current)
  // Some programs list their default as a model.
  const listed = models
    .filter((it) => it.id !== 'default' || it === inUse)
    .map((it) => ({ value: (it === inUse && current) || it.id, text: it.name }))
  return including(current, [DEFAULT, ...listed])
}

export const pickerView = (props: PickerProps, subject: Subject): View => {
  const { model, task, send } = props
  const shown = shownSettings(model, task, subject)
  if (!shown) return nothing
  const { provider } = shown
  const can = programOf(model, provider)?.can
  const list = model.modelLists[provider]
  const models = (list && valueOf(list)) ?? []
  const efforts = (can?.effort && findModel(models, shown.model)?.efforts) || []
  const effortChoices = including(shown.effort, [
    DEFAULT,
    ...efforts.map((value) => ({ value, text: value })),
  ])
  const field = (label: string, field: keyof Settings, choices: readonly Choice[]): View => {
    const onInput = (value: string): void => send({ type: 'PickedSetting', subject, field, value })
    return select({ label, value: shown[field] ?? '', onInput }, choices)
  }
  const reached = (): void => send({ type: 'ReachedPicker', provider })
  const retry = (): void => send({ type: 'ClickedRetryModels', provider })
  return html`<div class="row model-picker" @focusin=${reached} @pointerenter=${reached}>
      ${field('Program', 'provider', programChoices(props, provider))}
      ${can?.models || shown.model ? field('Model', 'model', modelChoices(models, shown.model)) : nothing}
      ${effortChoices.length > 1 ? field('Effort', 'effort', effortChoices) : nothing}
      ${list?.type === 'loading' ? html`<span class="hint appears-late">Loading models…</span>` : nothing}
    </div>
    ${list?.type === 'failed' ? html`<p class="hint">The models did not load. ${list.detail} ${button('Try again', retry, { look: 'link' })}</p>` : nothing}`
}

/** What a handoff ran with, such as "claude-code · opus · high effort". */
export const settingsText = ({ provider, model, effort }: HandoffRecord): string =>
  [provider, model, effort && `${effort} effort`].filter(Boolean).join(' · ')
