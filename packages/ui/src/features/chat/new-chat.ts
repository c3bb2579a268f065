import { isPending, type HasAction } from '../../core/action.js'
import { chatPath } from '../../core/paths.js'
import { successOf } from '../../core/remote.js'
import { call, isReply, type Call, type RuntimeMsg, type Update } from '../../core/update.js'

export const createChat = (options: { repo?: string; agentName?: string } = {}): Call =>
  call('createTask', { body: { description: 'New conversation', isChat: true, ...options } })

export const openCreatedChat = (model: HasAction, msg: RuntimeMsg): Update<HasAction> => {
  const chat = isReply(msg, 'createTask') && isPending(model, 'createTask') && successOf(msg.result)
  return [model, chat ? [{ type: 'Navigate', path: chatPath(chat.id) }] : []]
}
