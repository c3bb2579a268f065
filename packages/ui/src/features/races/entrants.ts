// The rows in which the user picks entrants: an agent each, with another program, model or effort.
import { list, struct, type Entrant, type ModelInfo } from '@baton/shared/internal'
import * as t from 'io-ts'
import { call, isReply, successOf } from '../../core/index.js'
import type { Handlers, Receiver, Update } from '../../core/index.js'
import type { AgentList } from '../agents/choices.js'

/** A blank field leaves the agent's own. */
const EntrantDraft = struct({
  agentName: t.string,
  provider: t.string,
  model: t.string,
  effort: t.string,
})
export type EntrantDraft = t.TypeOf<typeof EntrantDraft>

export interface Model extends AgentList {
  readonly entrants: readonly EntrantDraft[]
  /** By provider. A list is empty while it loads, and if it does not. */
  readonly modelLists: Readonly<Record<string, readonly ModelInfo[]>>
}

const USUAL: EntrantDraft = { agentName: 'developer', provider: '', model: '', effort: '' }

export const init = { entrants: [USUAL, USUAL], modelLists: {} }

export const keptFields = { entrants: list(EntrantDraft) }

export const providerOf = ({ agents }: Model, { agentName, provider }: EntrantDraft): string =>
  provider || (agents.find(({ name }) => name === agentName)?.provider ?? '')

export const entrantsToSend = ({ entrants }: Model): readonly Entrant[] =>
  entrants.map((it) => Object.fromEntries(Object.entries(it).filter(([, value]) => value !== '')))

type Picked = { at: number; field: keyof EntrantDraft; value: string }

/** Each field's choices depend on those before it, so the later ones are cleared. */
const withPick = (entrant: EntrantDraft, { field, value }: Picked): EntrantDraft =>
  ({
    agentName: { ...USUAL, agentName: value },
    provider: { ...USUAL, agentName: entrant.agentName, provider: value },
    model: { ...entrant, model: value, effort: '' },
    effort: { ...entrant, effort: value },
  })[field]

export const handlers = {
  PickedEntrant: ({ entrants }, picked: Picked) => [
    { entrants: entrants.map((it, at) => (at === picked.at ? withPick(it, picked) : it)) },
    [],
  ],
  AddedEntrant: ({ entrants }) => [{ entrants: [...entrants, entrants.at(-1) ?? USUAL] }, []],
  RemovedEntrant: ({ entrants }, { at }: { at: number }) => [
    { entrants: entrants.toSpliced(at, 1) },
    [],
  ],
  // Listing the models starts the program, so that waits until the user comes near.
  ReachedEntrant: (model, { provider }: { provider: string }): Update<Partial<Model>> =>
    provider === '' || provider in model.modelLists
      ? [{}, []]
      : [
          { modelLists: { ...model.modelLists, [provider]: [] } },
          [call('listModels', { params: { name: provider } })],
        ],
} satisfies Handlers<Model>

export const receive: Receiver<Model> = ({ modelLists }, msg) =>
  isReply(msg, 'listModels')
    ? [
        {
          modelLists: {
            ...modelLists,
            [msg.request.params.name]: successOf(msg, 'listModels')?.items ?? [],
          },
        },
        [],
      ]
    : [{}, []]
