import type { Agent } from '@baton/shared'
import { list, nullable, struct, withDefault, type ModelInfo } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { modelOf } from '../../turn/model-name.js'
import { requestAll } from './app-server.js'
import type { Connection, Reply } from './json-rpc.js'

/** Codex knows nothing about a model outside its catalogue, and passes any effort on to it. */
const COMMON_EFFORTS = ['low', 'medium', 'high']

const flag = withDefault(t.boolean, false)
const Model = struct({
  model: t.string,
  displayName: t.string,
  hidden: flag,
  isDefault: flag,
  defaultReasoningEffort: nullable(t.string),
  supportedReasoningEfforts: list(struct({ reasoningEffort: t.string })),
})

const Config = struct({
  model: nullable(t.string),
  model_reasoning_effort: nullable(t.string),
  model_reasoning_summary: nullable(t.string),
})
type Config = t.TypeOf<typeof Config>

/** The user's settings, as they apply in `cwd`. */
export const readConfig = async (rpc: Connection, cwd: string): Reply<Config> => {
  const read = await rpc.request('config/read', { cwd }, struct({ config: Config }))
  return E.isLeft(read) ? read : E.right(read.right.config)
}

/** Codex's catalogue, and the model that the user's settings name, which is then the default. */
export const listModels = async (rpc: Connection, cwd: string): Reply<readonly ModelInfo[]> => {
  const config = await readConfig(rpc, cwd)
  if (E.isLeft(config)) return config
  const catalogue = await requestAll(rpc, 'model/list', { includeHidden: true }, Model)
  if (E.isLeft(catalogue)) return catalogue
  const own = config.right.model
  const models = catalogue.right
    .filter(({ model, hidden }) => !hidden || model === own)
    .map((it) => ({
      id: it.model,
      name: it.displayName,
      efforts: it.supportedReasoningEfforts.map((level) => level.reasoningEffort),
      aliases: [],
      isDefault: own ? it.model === own : it.isDefault,
    }))
  if (!own || models.some(({ id }) => id === own)) return E.right(models)
  const unlisted = { id: own, name: own, efforts: COMMON_EFFORTS, aliases: [], isDefault: true }
  return E.right([unlisted, ...models])
}

/**
 * The model and effort that were asked for, or else those of a new conversation. Both are named on
 * every turn, because a conversation keeps its last ones when the user no longer asks for them.
 */
export const chooseModel = async (
  rpc: Connection,
  config: Config,
  agent: Agent,
): Promise<{ readonly model: string | null; readonly effort: string | null }> => {
  const model = modelOf(agent) ?? config.model
  const effort = agent.effort ?? config.model_reasoning_effort
  if (model && effort) return { model, effort }
  // A turn can do without the catalogue, since Codex then picks for itself.
  const catalogue = await requestAll(rpc, 'model/list', { includeHidden: true }, Model)
  const models = E.isRight(catalogue) ? catalogue.right : []
  const known = models.find((it) => (model ? it.model === model : it.isDefault))
  return {
    model: model ?? known?.model ?? null,
    effort: effort ?? known?.defaultReasoningEffort ?? null,
  }
}
