import type { Settings } from '@baton/shared'
import { failAction, hasSucceeded, startAction, type HasAction } from '../../core/action.js'
import { call, fromResult, isReply, loading, mapRemote } from '../../core/index.js'
import type { Handlers, MsgOf, Receiver, Remote, Update } from '../../core/index.js'
import { parseBudget, parseNumber, toBudgetDraft } from '../budgets/budget-fields.js'
import type { BudgetDraft } from '../budgets/budget-fields.js'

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
  if (!(silenceSeconds > 0))
    return failAction(model, 'putSettings', 'The minutes of silence must be a number above 0.')
  const defaultProvider = draft.defaultProvider || null
  const body = { defaultProvider, budget: budget.right, silenceSeconds }
  return startAction(model, call('putSettings', { body }))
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

export const receive: Receiver<Model> = (model, msg) => {
  // They are loaded only once, so that a new connection does not overwrite the user's edits.
  if (msg.type === 'Connected' && model.settings.type !== 'loaded')
    return [model, [call('getSettings', {})]]
  if (isReply(msg, 'getSettings'))
    return [{ settings: mapRemote(fromResult(msg.result), toDraft) }, []]
  return [hasSucceeded(model, msg, 'putSettings') ? { settingsSaved: true } : {}, []]
}
