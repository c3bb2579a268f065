import { call, chatPath, isPending, successOf } from '../../core/index.js'
import type { Call, HasAction, Receiver } from '../../core/index.js'

export const createChat = (options: { repo?: string; agentName?: string } = {}): Call =>
  call('createTask', { body: { description: 'New conversation', isChat: true, ...options } })

export const openCreatedChat: Receiver<HasAction> = (model, msg) => {
  const chat = isPending(model, 'createTask') && successOf(msg, 'createTask')
  return [{}, chat ? [{ type: 'Navigate', path: chatPath(chat.id) }] : []]
}
