// The schedules, and the form that adds or changes one.
import type { Schedule } from '@baton/shared'
import { optionals, type Access } from '@baton/shared/internal'
import * as t from 'io-ts'
import {
  call,
  defineDrafts,
  failAction,
  finishAction,
  fromResult,
  hasSucceeded,
  isReply,
  loading,
  mapRemote,
  receiveAll,
  startAction,
  successOf,
  updateWith,
  valueOf,
} from '../../core/index.js'
import type {
  Cmd,
  Handlers,
  HasAction,
  Message,
  MsgOf,
  Receiver,
  Remote,
  ReplyTo,
  RouteName,
  RuntimeMsg,
  Update,
} from '../../core/index.js'
import { loadAgents, noAgents, receiveAgents } from '../agents/choices.js'
import { newTaskIn } from '../agents/setup.js'
import * as Models from '../models/picker.js'
import * as Launch from '../runs/launch.js'
import { loadWorkflows } from '../workflows/update-catalog.js'
import { fromCron, toCron, usualTiming, type Timing } from './timing.js'

export const DESCRIPTION = 'schedule-description'

export interface Model extends HasAction, Launch.Model {
  readonly schedules: Remote<readonly Schedule[]>
  /** Whether a run has changed since the last tick. */
  readonly isOutdated: boolean
  /** The schedule that the pending or failed action is about. Null for the form. */
  readonly actingOn: string | null
  readonly deleting: string | null
  readonly editing: Schedule | null
  /** Empty for the repository that the server runs in. */
  readonly repoPath: string
  readonly description: string
  readonly timing: Timing
  /** Empty for the server's. */
  readonly timezone: string
  readonly preview: Remote<ReplyTo<'previewCron'>>
}

export const init: Model = {
  ...noAgents,
  ...Launch.init,
  ...Models.init,
  action: null,
  hasSandbox: false,
  accessDraft: null,
  schedules: loading,
  isOutdated: false,
  actingOn: null,
  deleting: null,
  editing: null,
  repo: null,
  repoPath: '',
  description: '',
  timing: usualTiming,
  timezone: '',
  preview: loading,
}

const Kept = optionals({ description: t.string })

export const drafts = defineDrafts<Model, t.TypeOf<typeof Kept>>({
  key: () => 'baton.new-schedule',
  codec: Kept,
  blank: init,
  read: (model) => (model.editing ? init : model),
  write: (model, kept) => (model.editing ? model : { ...model, ...kept }),
})

const list = call('listSchedules', {})
const NO_TIME = 'Give a time of day such as 07:30, or a cron expression.'

type When = Pick<Model, 'timing' | 'timezone'>

const queryOf = ({ timing, timezone }: When): { cron: string; timezone?: string } => ({
  cron: toCron(timing) ?? '',
  timezone: timezone.trim() || undefined,
})

const withPreview = (when: When): Update<Partial<Model>> => {
  const [query, { timing, timezone }] = [queryOf(when), when]
  return query.cron
    ? [{ timing, timezone }, [call('previewCron', { query })]]
    : [{ timing, timezone, preview: { type: 'failed', detail: NO_TIME } }, []]
}

const blankForm = (): Update<Partial<Model>> => {
  const [when, cmds] = withPreview(init)
  return [{ ...when, ...Launch.noOptions, editing: null, description: '' }, cmds]
}

const loadRepo = (repo: string): readonly Cmd[] => [loadAgents(repo), loadWorkflows(repo)]

const actOn = (
  model: Model,
  id: string | null,
  request: Parameters<typeof startAction>[1],
): Update<Model> =>
  model.action?.type === 'pending' ? [model, []] : startAction({ ...model, actingOn: id }, request)

const handlers = {
  TypedDescription: (_, { text }: { text: string }) => [{ description: text }, []],
  ChoseRepo: (_, { repo }: { repo: string }) => [
    { repoPath: repo, ...Launch.noChoice },
    loadRepo(repo),
  ],
  ChoseAccess: (_, { access }: { access: Access }) => [{ accessDraft: access }, []],
  ChangedTiming: (model, { change }: { change: Partial<Timing> }) => {
    // The field for an expression begins with that of the choice before.
    const cron =
      model.timing.frequency === 'cron' ? model.timing.cron : (toCron(model.timing) ?? '')
    return withPreview({ ...model, timing: { ...model.timing, cron, ...change } })
  },
  TypedTimezone: (model, { text }: { text: string }) => withPreview({ ...model, timezone: text }),
  SubmittedSchedule: (model) => {
    const { editing, description, repoPath: repo } = model
    const [when, start] = [queryOf(model), Launch.startBody(model, newTaskIn(repo))]
    const refuse = (why: string): Update<Model> =>
      failAction({ ...model, actingOn: null }, 'createSchedule', why)
    if (!when.cron) return refuse(NO_TIME)
    if (editing) {
      const body = { ...when, start: editing.start, task: { ...editing.task, description } }
      return actOn(model, null, call('putSchedule', { params: { id: editing.id }, body }))
    }
    if (start._tag === 'Left') return refuse(start.left)
    const body = { ...when, start: start.right, task: { description, repo: repo || null } }
    return actOn(model, null, call('createSchedule', { body }))
  },
  ClickedEdit: (_, { schedule }: { schedule: Schedule }) => {
    const [when, cmds] = withPreview({
      timing: fromCron(schedule.cron),
      timezone: schedule.timezone,
    })
    const form = { ...when, editing: schedule, description: schedule.task.description ?? '' }
    return [form, [...cmds, { type: 'Focus', id: DESCRIPTION }]]
  },
  ClickedDiscard: blankForm,
  ClickedRun: (model, { id }: { id: string }) =>
    actOn(model, id, call('runSchedule', { params: { id } })),
  ClickedPause: (model, { id, paused }: { id: string; paused: boolean }) =>
    actOn(model, id, call('pauseSchedule', { params: { id }, body: { paused } })),
  ToggledDelete: (_, { id }: { id: string | null }) => [{ deleting: id }, []],
  ConfirmedDelete: (model, { id }: { id: string }) =>
    actOn(model, id, call('deleteSchedule', { params: { id } })),
} satisfies Handlers<Model>

export type Msg = MsgOf<typeof handlers | (typeof Launch | typeof Models)['handlers']>

const withModels = ([model, cmds]: Update<Model>): Update<Model> => {
  const [lists, more] = Models.sync(model, newTaskIn(model.repoPath))
  return [{ ...model, ...lists }, [...cmds, ...more]]
}

const updateForm = updateWith<Model, ReturnType<typeof newTaskIn>>(
  handlers,
  Launch.handlers,
  Models.handlers,
)

export const update = (model: Model, msg: Message): Update<Model> =>
  withModels(updateForm(model, msg, newTaskIn(model.repoPath)))

const CHANGES: readonly RouteName[] = ['runSchedule', 'pauseSchedule', 'deleteSchedule']

const receiveOwn: Receiver<Model> = (model, msg) => {
  if (msg.type === 'Connected')
    return [{}, [list, ...loadRepo(model.repoPath), ...withPreview(model)[1]]]
  if (
    msg.type === 'Streamed' &&
    msg.event.kind === 'task' &&
    msg.event.data.partOf?.kind === 'schedule'
  )
    return [{ isOutdated: true }, []]
  if (msg.type === 'Ticked') {
    const isDue = valueOf(model.schedules)?.some(
      ({ nextRunAt }) => nextRunAt && Date.parse(nextRunAt) < msg.nowMs,
    )
    return model.isOutdated || isDue ? [{ isOutdated: false }, [list]] : [{}, []]
  }
  if (isReply(msg, 'listSchedules'))
    return [{ schedules: mapRemote(fromResult(msg.result), ({ items }) => items) }, []]
  if (isReply(msg, 'previewCron')) {
    const [asked, now] = [msg.request.query, queryOf(model)]
    return [
      asked.cron === now.cron && asked.timezone === now.timezone
        ? { preview: fromResult(msg.result) }
        : {},
      [],
    ]
  }
  if (hasSucceeded(model, msg, 'createSchedule') || hasSucceeded(model, msg, 'putSchedule')) {
    const [form, cmds] = blankForm()
    return [form, [list, ...cmds]]
  }
  if (msg.type === 'Replied' && CHANGES.includes(msg.route)) return [{ deleting: null }, [list]]
  const server = successOf(msg, 'server')
  return [server ? { hasSandbox: server.sandboxProblem === null } : {}, []]
}

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> =>
  withModels(
    receiveAll(model, msg, [
      receiveAgents,
      Launch.receive,
      Models.receive,
      receiveOwn,
      finishAction,
    ]),
  )
