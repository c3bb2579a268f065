// Reads and sets a session's model and effort. Programs offer them in one of two forms.
import { methods, type ClientContext } from '@agentclientprotocol/sdk'
import { list, match, nullable, struct, withDefault, type ModelInfo } from '@baton/shared/internal'
import * as t from 'io-ts'
import { notice } from '../../turn/activity.js'
import { modelOf } from '../../turn/model-name.js'
import type { Turn } from '../../turn/turn.js'
import type { Dialect } from './dialect.js'

/** opencode's word for leaving the effort to the model. */
const NO_EFFORT = 'default'

const Choice = struct({ value: t.string, name: t.string })
const Select = struct({
  id: t.string,
  category: nullable(t.string),
  currentValue: t.string,
  options: list(t.union([Choice, struct({ options: list(Choice) })])),
})
const Config = struct({ configOptions: withDefault(list(t.unknown), []) })

/** The older form, which is set by `session/set_model`. */
const Models = struct({
  models: struct({
    currentModelId: t.string,
    availableModels: list(struct({ modelId: t.string, name: t.string })),
  }),
})

interface Setting {
  /** Null for a model in the older form. */
  readonly configId: string | null
  readonly current: string
  readonly choices: readonly t.TypeOf<typeof Choice>[]
}

/** `reply` is the answer to a request that opened a session or changed a setting. */
const settingIn = (reply: unknown, category: string): Setting | null => {
  const selects = (match(Config, reply)?.configOptions ?? []).map((it) => match(Select, it))
  const select = selects.find((it) => it?.category === category)
  if (!select) return null
  const choices = select.options.flatMap((it) => ('options' in it ? it.options : it))
  return { configId: select.id, current: select.currentValue, choices }
}

const modelIn = (reply: unknown): Setting | null => {
  const models = match(Models, reply)?.models
  const choices = models?.availableModels.map(({ modelId, name }) => ({ value: modelId, name }))
  const older =
    models && choices ? { configId: null, current: models.currentModelId, choices } : null
  return settingIn(reply, 'model') ?? older
}

const offers = (setting: Setting | null, value: string): boolean =>
  setting?.choices.some((it) => it.value === value) ?? false

/** A program tells only its current model's efforts, so those stand for every model's. */
export const modelsIn = (reply: unknown): readonly ModelInfo[] => {
  const model = modelIn(reply)
  if (!model) return []
  const { current, choices } = model
  const efforts = settingIn(reply, 'thought_level')?.choices.map(({ value }) => value) ?? []
  const all = offers(model, current) ? choices : [{ value: current, name: current }, ...choices]
  return all.map(({ value: id, name }) => {
    return { id, name, efforts, aliases: [], isDefault: id === current }
  })
}

/** Sets the agent's model and effort, and reports those that the turn really runs with. */
export const configureSession = async (
  agent: ClientContext,
  { login, choosesModel }: Dialect,
  { host, ...turn }: Turn,
  { id: sessionId, reply: opened }: { readonly id: string; readonly reply: unknown },
): Promise<void> => {
  let reply = opened
  const set = async ({ configId, current }: Setting, value: string): Promise<void> => {
    if (value === current) return
    if (configId === null) await agent.request('session/set_model', { sessionId, modelId: value })
    else
      reply = await agent.request(methods.agent.session.setConfigOption, {
        sessionId,
        configId,
        value,
      })
  }
  const sayNotOffered = (what: string): void =>
    host.emit(notice(`${login.label} does not offer ${what} here, so it uses its own default.`))

  const model = modelIn(reply)
  const wantedModel = choosesModel ? modelOf(turn.agent) : null
  if (wantedModel && model) await set(model, wantedModel)
  else if (wantedModel) sayNotOffered(`the model "${wantedModel}"`)

  // Which efforts there are depends on the model. A session would keep an earlier turn's effort.
  const effort = settingIn(reply, 'thought_level')
  const wantedEffort = [choosesModel && turn.agent.effort, choosesModel && NO_EFFORT].find(
    (it) => it && offers(effort, it),
  )
  if (effort && wantedEffort) await set(effort, wantedEffort)
  if (turn.agent.effort && turn.agent.effort !== wantedEffort)
    sayNotOffered(`the effort "${turn.agent.effort}"`)

  // A conversation from opencode's terminal may be in plan mode, which only its user can leave.
  const mode = settingIn(reply, 'mode')
  if (mode?.current === 'plan' && turn.session && offers(mode, 'build')) await set(mode, 'build')

  const usedEffort = wantedEffort || (effort?.current ?? null)
  const usedModel = model && (wantedModel ?? model.current)
  host.reportModel(usedModel, usedEffort === NO_EFFORT ? null : usedEffort)
}
