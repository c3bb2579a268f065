// Renames and deletes a task.
import type { Task } from '@baton/shared'
import { call, hasSucceeded, startAction, successOf } from '../../core/index.js'
import type { Cmd, Handlers, Receiver } from '../../core/index.js'
import type { TaskModel } from './live-task.js'

export const TITLE_FIELD = 'task-title'

export interface Model extends TaskModel {
  readonly confirmingDelete: boolean
  /** Null unless the title is being edited. */
  readonly titleDraft: string | null
}

export const init = { confirmingDelete: false, titleDraft: null }

export const handlers = {
  ClickedRename: ({ titleDraft }, _, { title }) => [
    { titleDraft: titleDraft ?? title },
    [{ type: 'Focus', id: TITLE_FIELD }],
  ],
  TypedTitle: (_, { text }: { text: string | null }) => [{ titleDraft: text }, []],
  SubmittedTitle: (model, _, { id, title }) => {
    if (model.titleDraft === null || model.titleDraft === title) return [{ titleDraft: null }, []]
    const body = { title: model.titleDraft.trim() || null }
    return startAction(model, call('renameTask', { params: { id }, body }))
  },
  ToggledDelete: (model) => [{ confirmingDelete: !model.confirmingDelete }, []],
  ConfirmedDelete: (model) => startAction(model, call('deleteTask', { params: { id: model.id } })),
} satisfies Handlers<Model, Task>

export const receive: Receiver<Model> = (model, msg) => {
  if (msg.type === 'Left') return [{ confirmingDelete: false }, []]
  if (hasSucceeded(model, msg, 'renameTask')) return [{ titleDraft: null }, []]
  const deleted = successOf(msg, 'deleteTask')
  if (!deleted) return [{}, []]
  const announce: Cmd = { type: 'Announce', text: `The task is deleted. ${deleted.detail}` }
  return [{ isDeleted: true }, [announce, { type: 'Navigate', path: '/' }]]
}
