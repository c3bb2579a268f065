// Takes the files and the conversation back to before a handoff, and returns its prompt for editing.
import type { Task, TaskSummary } from '@baton/shared'
import { struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import { call, hasSucceeded, isPending, startAction, successOf } from '../../core/index.js'
import type { Cmd, Handlers, Receiver, Update } from '../../core/index.js'
import { MESSAGE_BOX } from '../chat/suggestions.js'
import { loadTask, type TaskModel } from '../tasks/live-task.js'

export interface Model extends TaskModel {
  readonly messageDraft: string
  /** The handoff whose Rewind button was last clicked. A refusal shows there. */
  readonly rewindingTo: number | null
  /** The prompt that was put in the message box, and the rewind that it came from. */
  readonly returned: { readonly rewindKey: string; readonly prompt: string }
}

export const init = { rewindingTo: null, returned: { rewindKey: '', prompt: '' } }

export const keptFields = { returned: struct({ rewindKey: t.string, prompt: t.string }) }

export const isRewound = ({ status }: TaskSummary): boolean =>
  status.type === 'waiting' && status.reason === 'rewound'

/** Tells one rewind from another. It is empty unless the task stands where a rewind left it. */
const rewindKeyOf = (task: TaskSummary): string =>
  isRewound(task) ? `${task.rewind?.handoffIndex} of ${task.handoffCount}` : ''

export const handlers = {
  ClickedRewind: (model, { handoffIndex }: { handoffIndex: number }) => {
    if (model.action?.type === 'pending') return [{}, []]
    const request = call('rewindTask', { params: { id: model.id }, body: { handoffIndex } })
    return startAction({ ...model, rewindingTo: handoffIndex }, request)
  },
  ClickedUndoRewind: (model) =>
    startAction(model, call('undoRewind', { params: { id: model.id } })),
} satisfies Handlers<Model>

const SEPARATOR = '\n\n'

/** The draft without an earlier prompt. One that the user has edited is theirs, and stays. */
const ownDraft = (model: Model): string => {
  const { messageDraft: draft, returned } = model
  const head = returned.prompt + SEPARATOR
  const isUnedited = returned.prompt !== '' && (draft + SEPARATOR).startsWith(head)
  return isUnedited && !isPending(model, 'sendMessage') ? draft.slice(head.length) : draft
}

const returnPrompt = (model: Model, task: Task): Partial<Model> => {
  const rewindKey = rewindKeyOf(task)
  if (rewindKey === model.returned.rewindKey) return {}
  const prompt = (rewindKey && task.rewind?.prompt) ?? ''
  const messageDraft = [prompt, ownDraft(model)].filter(Boolean).join(SEPARATOR)
  return { messageDraft, returned: { rewindKey, prompt } }
}

/** The stream cuts a long prompt short, so a rewind that it reports is loaded with the task. */
const onSummary = (model: Model, summary: TaskSummary): Update<Partial<Model>> => {
  const isAwaited = isPending(model, 'rewindTask') || isPending(model, 'undoRewind')
  const isNews = rewindKeyOf(summary) !== model.returned.rewindKey
  return [{}, isNews && !isAwaited ? [loadTask(model.id)] : []]
}

export const receive: Receiver<Model> = (model, msg) => {
  if (msg.type === 'Streamed' && msg.event.kind === 'task') return onSummary(model, msg.event.data)
  const task =
    successOf(msg, 'rewindTask') ?? successOf(msg, 'undoRewind') ?? successOf(msg, 'getTask')
  const focus: Cmd = { type: 'Focus', id: MESSAGE_BOX }
  return [
    task ? returnPrompt(model, task) : {},
    hasSucceeded(model, msg, 'rewindTask') ? [focus] : [],
  ]
}
