// The search for the handoff after which a command first fails.
import type { Task } from '@baton/shared'
import { call, isReply, startAction, successOf } from '../../core/index.js'
import type { Handlers, Receiver, Update } from '../../core/index.js'
import * as Diff from '../review/diff.js'
import { shows, type Model as Layout } from '../tasks/layout.js'
import { loadTask } from '../tasks/live-task.js'

export interface Model extends Layout {
  readonly bisectCommand: string
  /** What is loaded for the bisect that has ended. Events carry no output, so the task is read again. */
  readonly bisectEnd: { readonly output: string; readonly diff: Diff.Model | null } | null
}

export const init = { bisectCommand: '', bisectEnd: null }

const changeDiff = (
  { bisectEnd }: Model,
  change: (diff: Diff.Model) => Update<Diff.Model>,
): Update<Partial<Model>> => {
  if (!bisectEnd?.diff) return [{}, []]
  const [diff, cmds] = change(bisectEnd.diff)
  return [{ bisectEnd: { ...bisectEnd, diff } }, cmds]
}

export const handlers = {
  TypedBisectCommand: (_, { text }: { text: string }) => [{ bisectCommand: text }, []],
  SubmittedBisect: (model) =>
    startAction(
      model,
      call('bisectTask', {
        params: { id: model.id },
        body: { command: model.bisectCommand.trim() || null },
      }),
    ),
  ClickedStopBisect: (model) =>
    startAction(model, call('stopBisect', { params: { id: model.id } })),
  UsedCulpritDiff: (model, { msg }: { msg: Diff.Msg }) =>
    changeDiff(model, (diff) => Diff.update(diff, msg)),
} satisfies Handlers<Model>

export const receive: Receiver<Model> = (model, msg) => {
  const { bisectEnd } = model
  if (isReply(msg, 'diff') || isReply(msg, 'why'))
    return changeDiff(model, (diff) => Diff.receive(diff, msg))
  if (msg.type === 'Connected' || successOf(msg, 'bisectTask')) return [{ bisectEnd: null }, []]
  const output = successOf(msg, 'getTask')?.bisect?.output
  return [bisectEnd && output !== undefined ? { bisectEnd: { ...bisectEnd, output } } : {}, []]
}

export const sync = (model: Model, { id, bisect }: Task): Update<Partial<Model>> => {
  if (!bisect || bisect.state === 'running' || !shows(model, 'bisect'))
    return [{ bisectEnd: null }, []]
  if (model.bisectEnd) return [{}, []]
  const diff = bisect.handoffIndex === null ? null : Diff.init(id, bisect.handoffIndex)
  return [
    { bisectEnd: { output: bisect.output, diff } },
    [loadTask(id), ...(diff ? [Diff.load(diff)] : [])],
  ]
}
