import { recipientName, toConversation } from '@baton/domain'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { buildCommandOn, runCommandOn, type Handlers } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'

export const chatRoutes = ({
  tasks,
  agents,
}: Ports<'tasks' | 'agents'>): Handlers<
  'conversation' | 'sendMessage' | 'withdrawMessages' | 'answer'
> => ({
  conversation: ({ params, query }) =>
    pipe(
      tasks.read(params.id),
      TE.map((task) => toConversation(task, query.after ?? 0)),
    ),

  // A message to an agent that is working needs no recipient, so a missing one is for the rule to judge.
  sendMessage: (call) =>
    buildCommandOn(tasks, call, (task) => async () => {
      const recipient = await agents.resolve(
        task.repoPath,
        recipientName(task, call.body.agentName),
      )()
      return E.right({ type: 'SendMessage', text: call.body.text, recipient })
    }),

  withdrawMessages: (call) => runCommandOn(tasks, call, { type: 'WithdrawMessages' }),

  answer: (call) => {
    const { answers, questionId = null } = call.body
    return runCommandOn(tasks, call, { type: 'Answer', answers, questionId })
  },
})
