import { act, settle, type Action } from './action.js'
import { call, type ReplyTo, type Update } from './commands.js'
import { chatPath } from './route.js'

interface Acting {
  readonly action: Action
}

export const startChat = <M extends Acting>(
  model: M,
  like: { repo?: string; agentName?: string } = {},
): Update<M> =>
  act(
    model,
    call('createTask', { body: { description: 'New conversation', isChat: true, ...like } }),
  )

export const onChatCreated = <M extends Acting>(
  model: M,
  reply: ReplyTo<'createTask'>,
): Update<M> => [
  settle(model, reply, (next) => next),
  reply.result._tag === 'Right' && model.action
    ? [{ type: 'Navigate', path: chatPath(reply.result.right.id) }]
    : [],
]
