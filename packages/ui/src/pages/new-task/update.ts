// The box in which a task is described and started.
import type { Task } from '@baton/shared'
import { nullable, optionals } from '@baton/shared/internal'
import * as t from 'io-ts'
import {
  call,
  defineDrafts,
  isReply,
  receiveAll,
  successOf,
  taskDraftsKey,
  taskPath,
  updateWith,
  valueOf,
} from '../../core/index.js'
import type {
  Cmd,
  Handlers,
  Message,
  MsgOf,
  Receiver,
  RuntimeMsg,
  Update,
  Upload,
} from '../../core/index.js'
import { loadAgents, noAgents, receiveAgents } from '../../features/agents/choices.js'
import { newTaskIn, type TaskSetup } from '../../features/agents/setup.js'
import { nameUploads } from '../../features/attachments/attachments.js'
import * as After from '../../features/dependencies/choose-after.js'
import * as Issues from '../../features/forge/issue-picker.js'
import * as Models from '../../features/models/picker.js'
import { accessToSend } from '../../features/permissions/access.js'
import * as Repository from '../../features/repositories/picker.js'
import * as Launch from '../../features/runs/launch.js'
import { loadWorkflows } from '../../features/workflows/update-catalog.js'

export const DESCRIPTION = 'description'

export interface Model extends Repository.Model, Launch.Model, After.Model, Issues.Model {
  readonly description: string
  readonly uploads: readonly Upload[]
  readonly plansFirst: boolean
  /** The repository whose agents were asked for, and whether they have come. */
  readonly agentsOf: string | null
  readonly hasAgents: boolean
  /** From the submit until the task has begun. `task` is null until it is made. */
  readonly saving: Readonly<{
    starts: boolean
    repo: string
    description: string
    isSent: boolean
    task: Task | null
  }> | null
}

export const init: Model = {
  ...Repository.init,
  ...noAgents,
  ...Launch.init,
  ...Models.init,
  ...After.init,
  ...Issues.init,
  repo: null,
  hasSandbox: false,
  accessDraft: null,
  description: '',
  uploads: [],
  plansFirst: false,
  agentsOf: null,
  hasAgents: false,
  saving: null,
}

const Choices = optionals(Launch.keptFields)
const Kept = optionals({
  ...After.keptFields,
  ...Issues.keptFields,
  ...Launch.keptFields,
  description: t.string,
  repoPath: nullable(t.string),
  baseBranch: t.string,
  plansFirst: t.boolean,
})

export const drafts = defineDrafts<Model, t.TypeOf<typeof Kept>>({
  key: () => 'baton.new-task',
  codec: Kept,
  blank: init,
  read: (model) => model,
  write: (model, kept) => ({
    ...model,
    ...kept,
    repoInfo: kept.repoPath === model.repoPath ? model.repoInfo : null,
  }),
})

export const setupOf = ({ repoPath }: Model): TaskSetup => newTaskIn(repoPath?.trim() ?? '')

export const isBlank = (model: Model): boolean =>
  model.description.trim() === '' && !Issues.issueOf(model)

const handlers = {
  TypedDescription: (_, { text }: { text: string }) => [{ description: text }, []],
  AddedFiles: ({ uploads }, { files }: { files: readonly File[] }) => [
    { uploads: [...uploads, ...nameUploads(files, uploads)] },
    [],
  ],
  RemovedFile: ({ uploads }, { filename }: { filename: string }) => [
    { uploads: uploads.filter((it) => it.filename !== filename) },
    [],
  ],
  ChoseAccess: (_, { access }: { access: NonNullable<Model['accessDraft']> }) => [
    { accessDraft: access },
    [],
  ],
  ToggledPlanning: ({ plansFirst }) => [{ plansFirst: !plansFirst }, []],
  Submitted: (model, { starts }: { starts: boolean }, setup) => {
    const { saving, description } = model
    if (saving || isBlank(model)) return [{}, []]
    const body = Launch.startBody(model, setup)
    if (body._tag === 'Left') return [{ failure: body.left }, []]
    return [
      {
        saving: { starts, repo: setup.repo, description, isSent: false, task: null },
        failure: null,
      },
      [],
    ]
  },
} satisfies Handlers<Model, TaskSetup>

export type Msg = MsgOf<
  | typeof handlers
  | (typeof Repository | typeof Launch | typeof Models | typeof After | typeof Issues)['handlers']
>

/** Loads what the repository offers, and sends a submit once that is known, so that Enter uses what will show. */
const sync = (model: Model): Update<Partial<Model>> => {
  const { repoPath, repoInfo, agentsOf, hasAgents, saving, programs, baseBranch } = model
  const { repo } = setupOf(model)
  // A submit that is still waiting was meant for the repository that showed then.
  if (saving?.repo && !saving.isSent && saving.repo !== repo) return [{ saving: null }, []]
  if (repoPath === null || programs.length === 0) return [{}, []]
  if (repo !== '' && repoInfo === null)
    return saving ? Repository.handlers.LeftRepoField(model) : [{}, []]
  if (agentsOf !== repo)
    return [{ agentsOf: repo, hasAgents: false }, [loadAgents(repo), loadWorkflows(repo)]]
  if (!saving || saving.isSent || !hasAgents || repoInfo?.type === 'loading') return [{}, []]
  const after = After.afterToSend(model)
  const body = {
    ...Issues.workToSend(model, saving.description),
    repo: repo || null,
    baseBranch: baseBranch || null,
    ...(after.length > 0 && { after }),
  }
  return [{ saving: { ...saving, isSent: true } }, [call('createTask', { body })]]
}

const synced = ([before, cmds]: Update<Model>): Update<Model> => {
  const model = { ...before, repo: before.repoInfo && valueOf(before.repoInfo) }
  const [[own, loads], [lists, more]] = [sync(model), Models.sync(model, setupOf(model))]
  return [{ ...model, ...lists, ...own }, [...cmds, ...loads, ...more]]
}

const updateForm = updateWith<Model, TaskSetup>(
  handlers,
  Repository.handlers,
  Launch.handlers,
  Models.handlers,
  After.handlers,
  Issues.handlers,
)

export const update = (model: Model, msg: Message): Update<Model> =>
  synced(updateForm(model, msg, setupOf(model)))

/** What was chosen for a start that is still to come goes with the task. */
const handOver = (model: Model, { id }: Task): Cmd => ({
  type: 'WriteStorage',
  key: taskDraftsKey(id),
  text: JSON.stringify(Choices.encode(model)),
})

/** The repository, the agent, the model and the permissions stay for the next task. */
const finish = (model: Model, { id }: Task, ...cmds: readonly Cmd[]): Update<Partial<Model>> => {
  const sent = model.saving?.description ?? ''
  const description = model.description.startsWith(sent)
    ? model.description.slice(sent.length)
    : model.description
  const cleared = {
    ...Launch.noOptions,
    description,
    uploads: [],
    baseBranch: '',
    after: [],
    chosenIssue: null,
    saving: null,
  }
  return [cleared, [...cmds, { type: 'Navigate', path: taskPath(id) }]]
}

const begin = (model: Model, task: Task): Update<Partial<Model>> => {
  const [params, body] = [{ id: task.id }, Launch.startBody(model, task)]
  if (!model.saving?.starts || body._tag === 'Left')
    return finish(model, task, handOver(model, task))
  if (!model.plansFirst) return [{}, [call('startTask', { params, body: body.right })]]
  const plan = { budget: body.right.budget, ...accessToSend(model, task) }
  return [{}, [handOver(model, task), call('planTask', { params, body: plan })]]
}

const receiveOwn: Receiver<Model> = (model, msg) => {
  const { saving } = model
  const task = saving?.task
  if (msg.type === 'Left') return [{ picker: null }, []]
  if (msg.type === 'Connected') return [{ agentsOf: null, failure: null }, []]
  const server = successOf(msg, 'server')
  if (server) return [{ hasSandbox: server.sandboxProblem === null }, []]
  if (isReply(msg, 'listAgents')) return [{ hasAgents: true }, []]
  if (isReply(msg, 'createTask') && saving)
    return msg.result._tag === 'Left'
      ? [{ saving: null, failure: msg.result.left.detail }, []]
      : [
          { saving: { ...saving, task: msg.result.right } },
          [{ type: 'Upload', taskId: msg.result.right.id, uploads: model.uploads }],
        ]
  if (!task) return [{}, []]
  if (msg.type === 'Uploaded' && msg.taskId === task.id) return begin(model, task)
  if (!isReply(msg, 'startTask') && !isReply(msg, 'planTask')) return [{}, []]
  if (msg.result._tag === 'Right') return finish(model, task)
  // With no answer, the task's own page shows whether it has begun.
  if (msg.result.left.status === 0) return finish(model, task, handOver(model, task))
  // After a refusal the form is as it was, so the task that did not begin must not stay behind.
  return [
    { saving: null, failure: msg.result.left.detail },
    [call('deleteTask', { params: { id: task.id } })],
  ]
}

const isForEarlierRepo = ({ agentsOf }: Model, msg: RuntimeMsg): boolean =>
  (isReply(msg, 'listAgents') || isReply(msg, 'listWorkflows')) &&
  (msg.request.query?.repo ?? '') !== agentsOf

const receivers = [
  Repository.receive,
  receiveAgents,
  Launch.receive,
  Models.receive,
  After.receive,
  Issues.receive,
  receiveOwn,
]

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> =>
  isForEarlierRepo(model, msg) ? [model, []] : synced(receiveAll(model, msg, receivers))
