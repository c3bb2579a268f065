import { recipientName, toConversation, type TaskState } from '@baton/domain'
import * as E from 'fp-ts/lib/Either.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { buildCommandOn, defineRoutes, runCommandOn } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'

export const chatRoutes = defineRoutes(({ tasks, agents }: Ports<'tasks' | 'agents'>) => ({
  conversation: ({ params, query }) =>
    TE.map((task: TaskState) => toConversation(task, query.after ?? 0))(tasks.read(params.id)),

  // A message to an agent that is working needs no recipient, so a missing one is for the rule to judge.
  sendMessage: (call) =>
    buildCommandOn(tasks, call, (task) => async () => {
      const { text, agentName } = call.body
      const recipient = await agents.resolve(task.repoPath, recipientName(task, agentName))()
      return E.right({ type: 'SendMessage', text, recipient })
    }),

  withdrawMessages: (call) => runCommandOn(tasks, call, { type: 'WithdrawMessages' }),

  answer: (call) => runCommandOn(tasks, call, { type: 'Answer', ...call.body }),
}))
