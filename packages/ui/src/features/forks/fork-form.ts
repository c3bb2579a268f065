import type { Task } from '@baton/shared'
import { nullable, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import { call, startAction, successOf, taskPath } from '../../core/index.js'
import type { Handlers, Receiver } from '../../core/index.js'
import { choiceToSend, type Model as Picks } from '../models/choice.js'
import type { TaskModel } from '../tasks/live-task.js'

export interface ForkDraft {
  readonly handoffIndex: number
  /** The key of the row that holds the form. */
  readonly seq: number
  /** Null while the prompt is unedited, since a text area would change its line endings. */
  readonly input: string | null
  readonly agentName: string
}

export interface Model extends TaskModel, Picks {
  readonly forkDraft: ForkDraft | null
}

export const init = { forkDraft: null }

export const keptFields = {
  forkDraft: nullable(
    struct({
      handoffIndex: t.number,
      seq: t.number,
      input: nullable(t.string),
      agentName: t.string,
    }),
  ),
}

export const handlers = {
  ChangedFork: ({ forkDraft }, { draft }: { draft: ForkDraft | null }) => {
    const opens = draft && draft.seq !== forkDraft?.seq
    return [{ forkDraft: draft }, opens ? [{ type: 'Focus', id: 'fork-input' }] : []]
  },
  SubmittedFork: (model, _, task) => {
    if (!model.forkDraft) return [model, []]
    const { handoffIndex, input, agentName } = model.forkDraft
    const choice = choiceToSend(model, task, { agentName, forkOf: handoffIndex })
    const body = { handoffIndex, input, agentName, ...choice }
    return startAction(model, call('forkTask', { params: { id: model.id }, body }))
  },
} satisfies Handlers<Model, Task>

export const receive: Receiver<Model> = (_, msg) => {
  const fork = successOf(msg, 'forkTask')
  return fork ? [{ forkDraft: null }, [{ type: 'Navigate', path: taskPath(fork.id) }]] : [{}, []]
}
