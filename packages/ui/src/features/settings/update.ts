import type { Settings } from '@baton/shared'
import { call, failAction, hasSucceeded, isReply, startAction } from '../../core/index.js'
import type { Handlers, HasAction, MsgOf, RuntimeMsg, Update } from '../../core/index.js'
import { fromResult, loading, mapRemote, type Remote } from '../../core/remote.js'
import { parseBudget, parseNumber, toBudgetDraft, type BudgetDraft } from '../budgets/draft.js'

export interface SettingsDraft {
  readonly defaultProvider: string
  readonly silenceMinutes: string
  readonly budget: BudgetDraft
}

export interface Model extends HasAction {
  readonly settings: Remote<SettingsDraft>
  readonly settingsSaved: boolean
}

export const init = { settings: loading, settingsSaved: false }

const toDraft = ({ defaultProvider, silenceSeconds, budget }: Settings): SettingsDraft => ({
  defaultProvider: defaultProvider ?? '',
  silenceMinutes: String(silenceSeconds / 60),
  budget: toBudgetDraft(budget),
})

const save = (model: Model, draft: SettingsDraft): Update<Model> => {
  const budget = parseBudget(draft.budget)
  if (budget._tag === 'Left') return failAction(model, 'putSettings', budget.left)
  const silenceSeconds = (parseNumber(draft.silenceMinutes) ?? 0) * 60
  const body = {
    defaultProvider: draft.defaultProvider || null,
    budget: budget.right,
    silenceSeconds,
  }
  return silenceSeconds > 0
    ? startAction(model, call('putSettings', { body }))
    : failAction(model, 'putSettings', 'The minutes of silence must be a number above 0.')
}

export const handlers = {
  ChangedSettings: (model, { change }: { change: Partial<SettingsDraft> }) => {
    const settings = mapRemote(model.settings, (draft) => ({ ...draft, ...change }))
    return [{ settings, settingsSaved: false }, []]
  },
  SubmittedSettings: (model) =>
    model.settings.type === 'loaded' ? save(model, model.settings.value) : [model, []],
} satisfies Handlers<Model>

export type Msg = MsgOf<typeof handlers>

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  // They are loaded only once, so that a new connection does not overwrite the user's edits.
  if (msg.type === 'Connected' && model.settings.type !== 'loaded')
    return [model, [call('getSettings', {})]]
  if (isReply(msg, 'getSettings'))
    return [{ ...model, settings: mapRemote(fromResult(msg.result), toDraft) }, []]
  return [hasSucceeded(model, msg, 'putSettings') ? { ...model, settingsSaved: true } : model, []]
}
