import { recipientName, toConversation, toTask, type TaskState } from '@baton/domain'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, type Fallible } from '../../engine/failure.js'
import { buildCommandOn, defineRoutes, runCommandOn } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import { asksForChoice, chooseAgent, type ChoicePorts } from '../models/choose.js'
import { rememberChoice } from '../models/remember.js'
import { applyAccess, type AccessPorts } from '../permissions/access.js'
import { stopTask } from '../runs/stop.js'

const messageSeqOf = ({ seq }: { seq: string }): Fallible<number> =>
  /^\d{1,15}$/.test(seq)
    ? TE.right(Number(seq))
    : fail('malformed', "A message is named by its seq, a number from the task's pendingMessages.")

export const chatRoutes = defineRoutes((ports: ChoicePorts & AccessPorts & Ports<'server'>) => {
  const { tasks, store } = ports

  return {
    conversation: ({ params, query }) =>
      TE.map((task: TaskState) => toConversation(task, query.after ?? 0))(tasks.read(params.id)),

    sendMessage: (call) =>
      pipe(
        buildCommandOn(tasks, call, (task) => async () => {
          const { expand: typed, sandbox, unattended, ...asked } = call.body
          const { text, when, handoffIndex, questionId, budget } = asked
          const agentName = recipientName(task, asked.agentName)
          const request = { repo: task.repoPath, agentName, earlier: task.choice, asked }
          const chosen = await chooseAgent(ports, request)()
          // A message to an agent that is working needs no recipient, so a missing one is for the rule to judge.
          if (E.isLeft(chosen) && asksForChoice(asked)) return chosen
          const mayRun = await applyAccess(ports, task, { sandbox, unattended })()
          if (E.isLeft(mayRun)) return mayRun
          const recipient = pipe(
            chosen,
            E.map(({ agent }) => agent),
          )
          const choice = E.isRight(chosen) ? chosen.right.choice : null
          const message = { text, when, handoffIndex, questionId, budget, typed }
          const isNamed = Boolean(asked.agentName)
          return E.right({ type: 'SendMessage', ...message, recipient, isNamed, choice })
        }),
        rememberChoice(store, call.body),
      ),

    editMessage: (call) =>
      TE.flatMap(messageSeqOf(call.params), (messageSeq) =>
        runCommandOn(tasks, call, { type: 'EditMessage', messageSeq, text: call.body.text }),
      ),

    withdrawMessage: (call) =>
      TE.flatMap(messageSeqOf(call.params), (messageSeq) =>
        runCommandOn(tasks, call, { type: 'WithdrawMessages', messageSeq }),
      ),

    withdrawMessages: (call) => runCommandOn(tasks, call, { type: 'WithdrawMessages' }),
    interruptTask: (call) => TE.map(toTask)(stopTask(ports, call, { type: 'Interrupt' })),
    answer: (call) => runCommandOn(tasks, call, { type: 'Answer', ...call.body }),
  }
})
