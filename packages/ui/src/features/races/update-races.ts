// The form that begins a race, and the races so far.
import type { Race, RepoInfo } from '@baton/shared'
import { nullable, optionals, type Access } from '@baton/shared/internal'
import * as t from 'io-ts'
import {
  call,
  defineDrafts,
  finishAction,
  fromResult,
  isReply,
  loading,
  mapRemote,
  racePath,
  receiveAll,
  startAction,
  successOf,
  updateWith,
  valueOf,
} from '../../core/index.js'
import type {
  Handlers,
  HasAction,
  MsgOf,
  Receiver,
  Remote,
  RuntimeMsg,
  Update,
} from '../../core/index.js'
import { loadAgents, noAgents, receiveAgents } from '../agents/choices.js'
import { newTaskIn } from '../agents/setup.js'
import { AccessDraft, accessToSend, type Choice } from '../permissions/access.js'
import * as Repository from '../repositories/picker.js'
import * as Entrants from './entrants.js'

export interface Model extends HasAction, Repository.Model, Entrants.Model, Choice {
  readonly races: Remote<readonly Race[]>
  readonly repo: RepoInfo | null
  readonly description: string
  /** The judge's name. Blank for none. */
  readonly judge: string
}

export const init: Model = {
  ...Repository.init,
  ...noAgents,
  ...Entrants.init,
  action: null,
  repo: null,
  hasSandbox: false,
  accessDraft: null,
  races: loading,
  description: '',
  judge: '',
}

const Kept = optionals({
  ...Entrants.keptFields,
  description: t.string,
  judge: t.string,
  repoPath: nullable(t.string),
  accessDraft: AccessDraft,
})

export const drafts = defineDrafts<Model, t.TypeOf<typeof Kept>>({
  key: () => 'baton.new-race',
  codec: Kept,
  blank: init,
  read: (model) => model,
  write: (model, kept) => ({ ...model, ...kept }),
})

const handlers = {
  TypedJob: (_, { text }: { text: string }) => [{ description: text }, []],
  ChoseJudge: (_, { name }: { name: string }) => [{ judge: name }, []],
  ChoseAccess: (_, { access }: { access: Access }) => [{ accessDraft: access }, []],
  SubmittedRace: (model) => {
    const repo = model.repoPath?.trim() ?? ''
    const body = {
      description: model.description,
      repo: repo || null,
      baseBranch: model.baseBranch || null,
      entrants: Entrants.entrantsToSend(model),
      judge: model.judge || null,
      ...accessToSend(model, newTaskIn(repo)),
    }
    return startAction(model, call('createRace', { body }))
  },
} satisfies Handlers<Model>

export type Msg = MsgOf<typeof handlers | (typeof Repository | typeof Entrants)['handlers']>

export const update = updateWith<Model>(handlers, Repository.handlers, Entrants.handlers)

const receiveOwn: Receiver<Model> = (model, msg) => {
  if (msg.type === 'Connected') return [{}, [call('listRaces', {})]]
  if (isReply(msg, 'listRaces'))
    return [{ races: mapRemote(fromResult(msg.result), ({ items }) => items) }, []]
  const repo = model.repoInfo && valueOf(model.repoInfo)
  if (isReply(msg, 'inspectRepo')) return [{ repo }, repo ? [loadAgents(repo.path)] : []]
  const server = successOf(msg, 'server')
  if (server)
    return [{ hasSandbox: server.sandboxProblem === null }, model.repoPath ? [] : [loadAgents('')]]
  const race = successOf(msg, 'createRace')
  return race ? [{ description: '' }, [{ type: 'Navigate', path: racePath(race.id) }]] : [{}, []]
}

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> =>
  receiveAll(model, msg, [
    Repository.receive,
    receiveAgents,
    Entrants.receive,
    receiveOwn,
    finishAction,
  ])
