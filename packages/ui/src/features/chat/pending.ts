// The messages that wait for a later turn. Each can be edited or taken back.
import { nullable, struct, tagged } from '@baton/shared/internal'
import * as t from 'io-ts'
import { call, hasSucceeded, isReply, loaded, loading, startAction } from '../../core/index.js'
import { fromResult, mapRemote, valueOf } from '../../core/index.js'
import type { Cmd, Handlers, Receiver, Remote, Update } from '../../core/index.js'
import { loadTask, type TaskModel } from '../tasks/live-task.js'
import { MESSAGE_BOX } from './suggestions.js'

export const EDIT_BOX = 'queued-edit'

export interface Model extends TaskModel {
  readonly messageDraft: string
  /** The text is loaded anew, because the event stream cuts a long message short. */
  readonly editing: { readonly seq: number; readonly text: Remote<string> } | null
}

export const init = { editing: null }

export const keptFields = {
  editing: nullable(struct({ seq: t.number, text: tagged('loaded', { value: t.string }) })),
}

const focusMessageBox: Cmd = { type: 'Focus', id: MESSAGE_BOX }

export const stopEditing = (): Update<Partial<Model>> => [{ editing: null }, [focusMessageBox]]

export const handlers = {
  ClickedEditQueued: ({ id }, { seq }: { seq: number }) => [
    { editing: { seq, text: loading } },
    [loadTask(id)],
  ],
  TypedQueued: ({ editing }, { text }: { text: string }) => [
    { editing: editing && { ...editing, text: loaded(text) } },
    [],
  ],
  SavedQueued: (model) => {
    const text = model.editing && valueOf(model.editing.text)
    if (!model.editing || !text?.trim()) return [{}, []]
    const params = { id: model.id, seq: String(model.editing.seq) }
    return startAction(model, call('editMessage', { params, body: { text } }))
  },
  DiscardedEdit: stopEditing,
  MovedEditToBox: ({ editing, messageDraft }) => {
    const texts = [messageDraft, editing && valueOf(editing.text)].filter(Boolean)
    return [{ editing: null, messageDraft: texts.join('\n\n') }, [focusMessageBox]]
  },
  ClickedWithdraw: (model, { seq }: { seq: number }) =>
    startAction(model, call('withdrawMessage', { params: { id: model.id, seq: String(seq) } })),
} satisfies Handlers<Model>

export const receive: Receiver<Model> = (model, msg) => {
  const { editing } = model
  if (hasSucceeded(model, msg, 'editMessage')) return stopEditing()
  if (hasSucceeded(model, msg, 'withdrawMessage')) return [{}, [focusMessageBox]]
  if (editing?.text.type !== 'loading' || !isReply(msg, 'getTask')) return [{}, []]
  const text = mapRemote(
    fromResult(msg.result),
    (task) => task.pendingMessages.find(({ seq }) => seq === editing.seq)?.text ?? '',
  )
  // The message was delivered in the meantime, and nothing has been typed that could be lost.
  if (valueOf(text) === '') return stopEditing()
  return [{ editing: { ...editing, text } }, [{ type: 'Focus', id: EDIT_BOX }]]
}
