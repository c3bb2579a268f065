import { Task } from '@baton/shared'
import { act, isPending, settle } from '../../app/action.js'
import { call, type Reply, type Update } from '../../app/commands.js'
import { awaitingTask, isForTask, withEvent, withLoaded, withTask } from '../../app/live-task.js'
import { valueOf } from '../../app/remote.js'
import { changesPath } from '../../app/route.js'
import * as Diff from '../../parts/diff/update.js'
import {
  draftsKey,
  followUp,
  isSamePlace,
  printDrafts,
  readDrafts,
  written,
  type Comment,
} from './comments.js'
import type { Msg } from './messages.js'
import type { Model } from './model.js'

/** An agent can write a file without a word, so the page also looks by the clock. */
const LOOK_MS = 2000
const LAYOUT_KEY = 'baton.diff'

export const init = (id: string, handoffIndex: number | null): Model => ({
  ...awaitingTask(id),
  diff: Diff.init(id, handoffIndex),
  ...{ fetching: false, outdated: false, askedAtMs: 0, split: false, comments: [], sending: [] },
  ...{ message: null, into: '', from: '', anyway: false, refusal: null, action: null },
})

export const draftsOf = ({ id, diff, message }: Model): Model => ({
  ...init(id, diff.handoffIndex),
  message,
})

export const commentId = (at: number): string => `comment-${at}`

const withComments = (model: Model, comments: readonly Comment[]): Update<Model> => [
  { ...model, comments },
  [{ type: 'Remember', key: draftsKey(model.id), text: printDrafts(comments) }],
]

const withDiff = (model: Model, [diff, cmds]: Update<Diff.Model>): Update<Model> => [
  { ...model, diff },
  cmds,
]

const onReply = (model: Model, reply: Reply): Update<Model> => {
  if (reply.route === 'getTask') return [withLoaded(model, reply.result), []]
  if (reply.route === 'diff')
    return withDiff(
      { ...model, fetching: model.fetching && reply.request.query?.path !== undefined },
      Diff.onReply(model.diff, reply),
    )
  if (!isPending(model, reply.route)) return [model, []]
  const next = settle(model, reply, (it) => it)
  const { result } = reply
  if (result._tag === 'Left') return [{ ...next, refusal: result.left }, []]
  const current = {
    ...(Task.is(result.right) ? withTask(next, result.right) : next),
    refusal: null,
  }
  if (reply.route !== 'sendMessage')
    return [
      reply.route === 'mergeTask'
        ? { ...current, message: null, into: '', anyway: false }
        : current,
      [],
    ]
  return withComments(
    current,
    current.comments.filter((it) => !model.sending.includes(it)),
  )
}

export const update = (model: Model, msg: Msg): Update<Model> => {
  const params = { id: model.id }
  const branches = {
    into: model.into.trim() || null,
    from: model.from || null,
    anyway: model.anyway,
  }
  const offer = { ...branches, message: model.message?.trim() || null }
  switch (msg.type) {
    case 'Connected':
      return [
        { ...model, stale: true, fetching: true },
        [
          call('getTask', { params }),
          Diff.load(model.diff),
          ...[draftsKey(model.id), LAYOUT_KEY].map((key) => ({ type: 'Recall', key }) as const),
        ],
      ]
    case 'Streamed':
      return [
        msg.event.taskId === model.id ? { ...withEvent(model, msg.event), outdated: true } : model,
        [],
      ]
    case 'Ticked': {
      const isWorking = valueOf(model.task)?.status.type === 'active'
      return (model.outdated || isWorking) &&
        !model.fetching &&
        msg.nowMs - model.askedAtMs >= LOOK_MS
        ? [
            { ...model, fetching: true, outdated: false, askedAtMs: msg.nowMs },
            [Diff.load(model.diff)],
          ]
        : [model, []]
    }
    case 'Recalled':
      if (msg.key === LAYOUT_KEY) return [{ ...model, split: msg.text === 'split' }, []]
      return [
        msg.key === draftsKey(model.id) ? { ...model, comments: readDrafts(msg.text) } : model,
        [],
      ]
    case 'Replied':
      return isForTask(msg, model.id) ? onReply(model, msg) : [model, []]
    case 'Uploaded':
      return [model, []]
    case 'Diff':
      return withDiff(model, Diff.update(model.diff, msg.msg))
    case 'ChoseScope':
      return [model, [{ type: 'Navigate', path: changesPath(model.id, msg.handoffIndex) }]]
    case 'ChoseLayout':
      return [
        { ...model, split: msg.split },
        [{ type: 'Remember', key: LAYOUT_KEY, text: msg.split ? 'split' : '' }],
      ]
    case 'ChoseLine': {
      const kept = written(model.comments)
      const comments = kept.some((it) => isSamePlace(it, msg.comment))
        ? kept
        : [...kept, msg.comment]
      return [
        { ...model, comments },
        [
          {
            type: 'Focus',
            id: commentId(comments.findIndex((it) => isSamePlace(it, msg.comment))),
          },
        ],
      ]
    }
    case 'TypedComment':
      return withComments(
        model,
        model.comments.map((it) => (isSamePlace(it, msg.comment) ? msg.comment : it)),
      )
    case 'RemovedComment':
      return withComments(
        model,
        model.comments.filter((it) => !isSamePlace(it, msg.comment)),
      )
    case 'Typed':
      return [{ ...model, [msg.field]: msg.text }, []]
    case 'ToggledAnyway':
      return [{ ...model, anyway: !model.anyway }, []]
    case 'ClickedSend':
      return act(
        { ...model, sending: model.comments },
        call('sendMessage', { params, body: { text: followUp(model.comments) } }),
      )
    case 'ClickedMerge':
      return act(model, call('mergeTask', { params, body: offer }))
    case 'ClickedResolve':
      return act(model, call('resolveConflicts', { params, body: branches }))
    case 'ClickedPush':
      return act(
        model,
        call('pushTask', { params, body: { ...offer, pullRequest: msg.pullRequest } }),
      )
  }
}
