// The page that lists the user's rules.
import {
  call,
  finishAction,
  fromResult,
  isReply,
  loading,
  startAction,
  updateWith,
} from '../../core/index.js'
import type { Handlers, HasAction, Remote, ReplyTo, RuntimeMsg, Update } from '../../core/index.js'

export interface Model extends HasAction {
  readonly rules: Remote<ReplyTo<'listRules'>>
}

export const init: Model = { action: null, rules: loading }

export const handlers = {
  ClickedRemove: (model, { id }: { id: string }) =>
    startAction(model, call('deleteRule', { params: { id } })),
} satisfies Handlers<Model>

export const update = updateWith<Model>(handlers)

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (isReply(msg, 'listRules')) return [{ ...model, rules: fromResult(msg.result) }, []]
  const isStale = msg.type === 'Connected' || isReply(msg, 'deleteRule')
  return [finishAction(model, msg)[0], isStale ? [call('listRules', { query: {} })] : []]
}
