// The deleted tasks whose files are kept in git.
import { limits, type KeptTask } from '@baton/shared/internal'
import {
  call,
  finishAction,
  fromResult,
  isReply,
  loading,
  startAction,
  successOf,
  updateWith,
} from '../../core/index.js'
import type {
  Cmd,
  Handlers,
  HasAction,
  Remote,
  ReplyTo,
  RuntimeMsg,
  Update,
} from '../../core/index.js'

export interface Model extends HasAction {
  readonly kept: Remote<ReplyTo<'listKept'>>
  /** The task that was last asked for, and what has been restored since the page was opened. */
  readonly restoring: string | null
  readonly restored: readonly KeptTask[]
}

export const init: Model = { action: null, kept: loading, restoring: null, restored: [] }

const load = (): Cmd => call('listKept', { query: { limit: limits.pageItems } })

export const handlers = {
  ClickedRestore: (model, { taskId: id }: { taskId: string }) =>
    model.action?.type === 'pending'
      ? [model, []]
      : startAction({ ...model, restoring: id }, call('restoreKept', { params: { id } })),
} satisfies Handlers<Model>

export const update = updateWith<Model>(handlers)

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (msg.type === 'Connected') return [model, [load()]]
  if (isReply(msg, 'listKept')) return [{ ...model, kept: fromResult(msg.result) }, []]
  const restored = [...(successOf(msg, 'restoreKept')?.items ?? []), ...model.restored]
  return finishAction({ ...model, restored }, msg)
}
