// The box in which the user writes to the agent, on the Overview and Chat tabs.
import { call, hasSucceeded, isReply, startAction } from '../../core/index.js'
import type { Handlers, MsgOf, RuntimeMsg, Update } from '../../core/index.js'
import type { AgentList } from '../agents/choices.js'
import type { TaskModel } from '../tasks/live-task.js'

export const init = { messageDraft: '' }

export type Model = TaskModel & AgentList & Readonly<typeof init>

export const handlers = {
  TypedMessage: (_, { text }: { text: string }) => [{ messageDraft: text }, []],
  ChoseChatAgent: (_, { text }: { text: string }) => [{ agentName: text }, []],
  SubmittedMessage: (model, { agentName }: { agentName: string | null }) => {
    const body = { text: model.messageDraft, agentName }
    if (body.text.trim() === '') return [model, []]
    return startAction(model, call('sendMessage', { params: { id: model.id }, body }))
  },
  ClickedWithdraw: (model) =>
    startAction(model, call('withdrawMessages', { params: { id: model.id } })),
} satisfies Handlers<Model>

export type Msg = MsgOf<typeof handlers>

/** Clears the text that was sent, but not what the user has typed since. */
export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (!isReply(msg, 'sendMessage') || !hasSucceeded(model, msg, 'sendMessage')) return [model, []]
  const [draft, sent] = [model.messageDraft, msg.request.body.text]
  return [{ ...model, messageDraft: draft.startsWith(sent) ? draft.slice(sent.length) : draft }, []]
}
