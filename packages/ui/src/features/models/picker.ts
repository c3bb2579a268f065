// Picks a program, a model and an effort, and loads the programs' own lists for that.
import { filter } from 'fp-ts/lib/ReadonlyRecord.js'
import { call, fromResult, isReply, loading, mapRemote, successOf } from '../../core/index.js'
import type { Handlers, Receiver, Update } from '../../core/index.js'
import { recipientName } from '../agents/choices.js'
import { findModel, hasPicked, pickKey, programOf, shownSettings } from './choice.js'
import type { Model, Settings, Subject } from './choice.js'
import type { TaskSetup } from '../agents/setup.js'

export const init = { programs: [], modelLists: {}, picks: {} }

const loadModels = (model: Model, task: TaskSetup, provider: string): Update<Partial<Model>> => {
  if (!programOf(model, provider)?.can.models) return [{}, []]
  const request = call('listModels', {
    params: { name: provider },
    query: { repo: task.repo || undefined },
  })
  return [{ modelLists: { ...model.modelLists, [provider]: loading } }, [request]]
}

const loadOnce: typeof loadModels = (model, task, provider) =>
  model.modelLists[provider] ? [{}, []] : loadModels(model, task, provider)

export interface Picked {
  subject: Subject
  field: keyof Settings
  /** Empty for the default. */
  value: string
}

/** Another program starts from its defaults. Another model keeps the effort, if it has that level. */
const afterPick = (model: Model, before: Settings, { field, value }: Picked): Settings => {
  if (field === 'provider') return { provider: value, model: null, effort: null }
  if (field === 'effort') return { ...before, effort: value || null }
  const list = model.modelLists[before.provider]
  const efforts = list?.type === 'loaded' ? findModel(list.value, value || null)?.efforts : []
  const effort = efforts?.find((it) => it === before.effort) ?? null
  return { ...before, model: value || null, effort }
}

export const handlers = {
  PickedSetting: (model, picked: Picked, task) => {
    const before = shownSettings(model, task, picked.subject)
    if (!before) return [{}, []]
    const pick = afterPick(model, before, picked)
    const [lists, cmds] = loadOnce(model, task, pick.provider)
    return [{ ...lists, picks: { ...model.picks, [pickKey(picked.subject)]: pick } }, cmds]
  },
  ReachedPicker: (model, { provider }: { provider: string }, task) =>
    loadOnce(model, task, provider),
  ClickedRetryModels: (model, { provider }: { provider: string }, task) =>
    loadModels(model, task, provider),
} satisfies Handlers<Model, TaskSetup>

export const receive: Receiver<Model> = (model, msg) => {
  if (msg.type === 'Connected')
    return [
      {
        modelLists: filter((it: Model['modelLists'][string]) => it.type !== 'failed')(
          model.modelLists,
        ),
      },
      [],
    ]
  if (!isReply(msg, 'listModels'))
    return [{ programs: successOf(msg, 'server')?.programs ?? model.programs }, []]
  const list = mapRemote(fromResult(msg.result), ({ items }) => items)
  return [{ modelLists: { ...model.modelLists, [msg.request.params.name]: list } }, []]
}

/** Loads the list for the message box, and forgets a pick once the task has it. */
export const sync = (model: Model, task: TaskSetup): Update<Partial<Model>> => {
  const subject = { agentName: recipientName(model, task) }
  const shown = shownSettings(model, task, subject)
  if (!shown) return [{}, []]
  const [lists, cmds] = loadOnce(model, task, shown.provider)
  const { [pickKey(subject)]: pick, ...picks } = model.picks
  const isInForce = pick && task.talkingTo && !hasPicked(model, task, subject)
  return [isInForce ? { ...lists, picks } : lists, cmds]
}
