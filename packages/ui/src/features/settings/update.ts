import type { Settings } from '@baton/shared'
import { settingsEtag } from '@baton/shared/internal'
import { failAction, startAction, type HasAction } from '../../core/action.js'
import {
  call,
  changedMeanwhile,
  fromResult,
  isReply,
  isStaleSave,
  loaded,
  loading,
  mapRemote,
  rebase,
  successOf,
  valueOf,
} from '../../core/index.js'
import type { Handlers, MsgOf, Receiver, Remote, Update } from '../../core/index.js'
import { parseBudget, parseNumber, toBudgetDraft } from '../budgets/budget-fields.js'
import type { BudgetDraft } from '../budgets/budget-fields.js'

export interface SettingsDraft {
  readonly defaultProvider: string
  readonly silenceMinutes: string
  readonly notify: string
  readonly budget: BudgetDraft
}

export interface Model extends HasAction {
  readonly settings: Remote<SettingsDraft>
  /** The settings that the form was made from. */
  readonly openedSettings: Settings | null
  readonly settingsSaved: boolean
}

export const init = { settings: loading, openedSettings: null, settingsSaved: false }

const toDraft = ({ defaultProvider, silenceSeconds, budget, notify }: Settings): SettingsDraft => ({
  defaultProvider: defaultProvider ?? '',
  silenceMinutes: String(silenceSeconds / 60),
  notify: notify ?? '',
  budget: toBudgetDraft(budget),
})

const save = (model: Model, draft: SettingsDraft): Update<Model> => {
  const budget = parseBudget(draft.budget)
  if (budget._tag === 'Left') return failAction(model, 'putSettings', budget.left)
  const opened = model.openedSettings
  const isUnedited = opened && draft.silenceMinutes === toDraft(opened).silenceMinutes
  const silenceSeconds = isUnedited
    ? opened.silenceSeconds
    : (parseNumber(draft.silenceMinutes) ?? 0) * 60
  if (!(silenceSeconds > 0))
    return failAction(model, 'putSettings', 'The minutes of silence must be a number above 0.')
  const defaultProvider = draft.defaultProvider || null
  const body = {
    defaultProvider,
    budget: budget.right,
    silenceSeconds,
    notify: draft.notify.trim() || null,
  }
  return startAction(
    model,
    call('putSettings', { body, ifMatch: opened ? settingsEtag(opened) : undefined }),
  )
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

/** The form takes the newer values of what the user has not edited. */
const catchUp = (model: Model, latest: Settings): Update<Model> => {
  const [opened, draft, newer] = [model.openedSettings, valueOf(model.settings), toDraft(latest)]
  if (!opened || !draft) return [{ ...model, settings: loaded(newer), openedSettings: latest }, []]
  const own = rebase(toDraft(opened), draft, newer)
  const budget = rebase(toDraft(opened).budget, draft.budget, newer.budget)
  const next = {
    ...model,
    settings: loaded({ ...own.form, budget: budget.form }),
    openedSettings: latest,
  }
  const clashes = [...own.clashes.filter((it) => it !== 'budget'), ...budget.clashes]
  const wasRefused = model.action?.type === 'failed' && model.action.route === 'putSettings'
  return wasRefused || clashes.length > 0
    ? failAction(next, 'putSettings', changedMeanwhile('the defaults', clashes))
    : [next, []]
}

export const receive: Receiver<Model> = (model, msg) => {
  if (msg.type === 'Connected' || isStaleSave(msg, 'putSettings'))
    return [{}, [call('getSettings', {})]]
  const [latest, saved] = [successOf(msg, 'getSettings'), successOf(msg, 'putSettings')]
  const isNews =
    latest && (!model.openedSettings || settingsEtag(latest) !== settingsEtag(model.openedSettings))
  if (isNews) return catchUp(model, latest)
  if (saved) return [{ openedSettings: saved, settingsSaved: true }, []]
  const isFirstLoad = isReply(msg, 'getSettings') && model.settings.type !== 'loaded'
  return [isFirstLoad ? { settings: mapRemote(fromResult(msg.result), toDraft) } : {}, []]
}
