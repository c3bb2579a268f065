import { call, isReply, startAction, successOf, taskPath } from '../../core/index.js'
import type { Handlers, MsgOf, RuntimeMsg, Update } from '../../core/index.js'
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

export const init = { forkDraft: null }

export const handlers = {
  ChangedFork: ({ forkDraft }, { draft }: { draft: ForkDraft | null }) => {
    const opens = draft && draft.seq !== forkDraft?.seq
    return [{ forkDraft: draft }, opens ? [{ type: 'Focus', id: 'fork-input' }] : []]
  },
  SubmittedFork: (model) => {
    if (!model.forkDraft) return [model, []]
    const { seq: _, ...body } = model.forkDraft
    return startAction(model, call('forkTask', { params: { id: model.id }, body }))
  },
} satisfies Handlers<Model>

export type Msg = MsgOf<typeof handlers>

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  const fork = isReply(msg, 'forkTask') ? successOf(msg.result) : null
  if (!fork) return [model, []]
  return [{ ...model, forkDraft: null }, [{ type: 'Navigate', path: taskPath(fork.id) }]]
}
