import { call, chatPath, isPending, isReply, successOf } from '../../core/index.js'
import type { Call, HasAction, RuntimeMsg, Update } from '../../core/index.js'

export const createChat = (options: { repo?: string; agentName?: string } = {}): Call =>
  call('createTask', { body: { description: 'New conversation', isChat: true, ...options } })

export const openCreatedChat = (model: HasAction, msg: RuntimeMsg): Update<HasAction> => {
  const chat = isReply(msg, 'createTask') && isPending(model, 'createTask') && successOf(msg.result)
  return [model, chat ? [{ type: 'Navigate', path: chatPath(chat.id) }] : []]
}
