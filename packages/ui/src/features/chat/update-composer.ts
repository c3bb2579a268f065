// The box in which the user writes to the agent, on the Overview and Chat tabs.
import { hasSucceeded, startAction } from '../../core/action.js'
import { call, isReply, type RuntimeMsg, type Update } from '../../core/update.js'
import type { AgentList } from '../agents/choices.js'
import type { TaskModel } from '../tasks/live-task.js'

export interface Model extends TaskModel, AgentList {
  readonly messageDraft: string
}

export type Msg =
  | { readonly type: 'TypedMessage' | 'ChoseAgent'; readonly text: string }
  | { readonly type: 'SubmittedMessage'; readonly agentName: string | null }
  | { readonly type: 'ClickedWithdraw' }

export const init = { messageDraft: '' }

export const update = (model: Model, msg: Msg): Update<Model> => {
  const params = { id: model.id }
  switch (msg.type) {
    case 'TypedMessage':
      return [{ ...model, messageDraft: msg.text }, []]
    case 'ChoseAgent':
      return [{ ...model, agentName: msg.text }, []]
    case 'SubmittedMessage': {
      const body = { text: model.messageDraft, agentName: msg.agentName }
      return body.text.trim()
        ? startAction(model, call('sendMessage', { params, body }))
        : [model, []]
    }
    case 'ClickedWithdraw':
      return startAction(model, call('withdrawMessages', { params }))
  }
}

/** Clears the text that was sent, but not what the user has typed since. */
export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (!isReply(msg, 'sendMessage') || !hasSucceeded(model, msg, 'sendMessage')) return [model, []]
  const [draft, sent] = [model.messageDraft, msg.request.body.text]
  return [{ ...model, messageDraft: draft.startsWith(sent) ? draft.slice(sent.length) : draft }, []]
}
