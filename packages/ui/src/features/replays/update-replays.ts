// The form that begins a replay, and the replays so far.
import type { Replay, TaskSummary } from '@baton/shared'
import { limits, type Access } from '@baton/shared/internal'
import {
  call,
  failAction,
  finishAction,
  fromResult,
  isReply,
  loading,
  mapRemote,
  receiveAll,
  replayPath,
  startAction,
  successOf,
  toggle,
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
import { blankBudget, parseBudget, type BudgetDraft } from '../budgets/budget-fields.js'
import { accessToSend, type Choice } from '../permissions/access.js'
import * as Entrants from '../races/entrants.js'

export interface Model extends HasAction, Entrants.Model, Choice {
  readonly replays: Remote<readonly Replay[]>
  /** The latest tasks whose work is on their base. */
  readonly landed: Remote<readonly TaskSummary[]>
  readonly repo: string
  readonly chosen: ReadonlySet<string>
  readonly budget: BudgetDraft
}

export const init: Model = {
  ...noAgents,
  ...Entrants.init,
  action: null,
  hasSandbox: false,
  accessDraft: null,
  replays: loading,
  landed: loading,
  repo: '',
  chosen: new Set(),
  budget: blankBudget,
}

const hasLanded = ({ unmerged, merged, diffSize, busy }: TaskSummary): boolean =>
  !unmerged && !busy && (merged !== null || Boolean(diffSize?.count))

const inRepo = (repo: string): Update<Partial<Model>> => [
  { repo, chosen: new Set() },
  [loadAgents(repo)],
]

const handlers = {
  ChoseRepo: (_, { repo }: { repo: string }) => inRepo(repo),
  ToggledTask: ({ chosen }, { id }: { id: string }) => [{ chosen: toggle(chosen, id) }, []],
  ChangedBudget: (_, { budget }: { budget: BudgetDraft }) => [{ budget }, []],
  ChoseAccess: (_, { access }: { access: Access }) => [{ accessDraft: access }, []],
  SubmittedReplay: (model) => {
    const budget = parseBudget(model.budget)
    if (model.chosen.size === 0)
      return failAction(model, 'createReplay', 'Choose at least one task.')
    if (budget._tag === 'Left') return failAction(model, 'createReplay', budget.left)
    const who = { taskIds: [...model.chosen], entrants: Entrants.entrantsToSend(model) }
    const body = { ...who, budget: budget.right, ...accessToSend(model, newTaskIn(model.repo)) }
    return startAction(model, call('createReplay', { body }))
  },
} satisfies Handlers<Model>

export type Msg = MsgOf<typeof handlers | (typeof Entrants)['handlers']>

export const update = updateWith<Model>(handlers, Entrants.handlers)

const receiveOwn: Receiver<Model> = (model, msg) => {
  if (msg.type === 'Connected')
    return [
      {},
      [call('listReplays', {}), call('listTasks', { query: { limit: limits.pageItems } })],
    ]
  if (isReply(msg, 'listReplays'))
    return [{ replays: mapRemote(fromResult(msg.result), ({ items }) => items) }, []]
  if (isReply(msg, 'listTasks')) {
    const landed = mapRemote(fromResult(msg.result), ({ items }) => items.filter(hasLanded))
    const first = valueOf(landed)?.[0]?.repo
    const [change, cmds] = first && !model.repo ? inRepo(first) : [{}, []]
    return [{ ...change, landed }, cmds]
  }
  const [server, replay] = [successOf(msg, 'server'), successOf(msg, 'createReplay')]
  if (server) return [{ hasSandbox: server.sandboxProblem === null }, []]
  return replay
    ? [{ chosen: new Set() }, [{ type: 'Navigate', path: replayPath(replay.id) }]]
    : [{}, []]
}

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> =>
  receiveAll(model, msg, [receiveAgents, Entrants.receive, receiveOwn, finishAction])
