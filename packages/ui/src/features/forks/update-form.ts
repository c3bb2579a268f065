import { startAction } from '../../core/action.js'
import { taskPath } from '../../core/paths.js'
import { successOf } from '../../core/remote.js'
import { call, isReply, type RuntimeMsg, type Update } from '../../core/update.js'
import type { TaskModel } from '../tasks/live-task.js'

export interface ForkDraft {
  readonly handoffIndex: number
  /** The timeline row that holds the form. */
  readonly seq: number
  /** Null while the prompt is unedited, since a text area would change its line endings. */
  readonly input: string | null
  readonly agentName: string
}

export interface Model extends TaskModel {
  readonly forkDraft: ForkDraft | null
}

export type Msg =
  | { readonly type: 'ChangedFork'; readonly draft: ForkDraft | null }
  | { readonly type: 'SubmittedFork' }

export const init = { forkDraft: null }

export const update = (model: Model, msg: Msg): Update<Model> => {
  switch (msg.type) {
    case 'ChangedFork': {
      const opens = msg.draft && msg.draft.seq !== model.forkDraft?.seq
      return [
        { ...model, forkDraft: msg.draft },
        opens ? [{ type: 'Focus', id: 'fork-input' }] : [],
      ]
    }
    case 'SubmittedFork': {
      if (!model.forkDraft) return [model, []]
      const { seq: _, ...body } = model.forkDraft
      return startAction(model, call('forkTask', { params: { id: model.id }, body }))
    }
  }
}

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  const fork = isReply(msg, 'forkTask') ? successOf(msg.result) : null
  if (!fork) return [model, []]
  return [{ ...model, forkDraft: null }, [{ type: 'Navigate', path: taskPath(fork.id) }]]
}
