import { recipientName, stuckHandoff, toTask } from '@baton/domain'
import type { AskedSettings } from '@baton/domain'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { type Fallible } from '../../engine/failure.js'
import { buildCommandOn, defineRoutes, runCommandOn, type Handlers } from '../../http/handler.js'
import type { LocalTask } from '../../ports/tasks.js'
import { asksForChoice, chooseAgent, type Chosen } from '../models/choose.js'
import { rememberChoice } from '../models/remember.js'
import { applyAccess } from '../permissions/access.js'
import { startCommand, type StartPorts } from './start.js'
import { stopTask } from './stop.js'

/** `startParts` is the start of a task that has been split. */
export const runRoutes = defineRoutes(
  (ports: StartPorts & { startParts: Handlers['startTask'] }) => {
    const { tasks, store } = ports

    const choose = (task: LocalTask, agentName: string, asked: AskedSettings): Fallible<Chosen> =>
      chooseAgent(ports, { repo: task.repoPath, agentName, earlier: task.choice, asked })

    const start: Handlers['startTask'] = (call) =>
      pipe(
        buildCommandOn(tasks, call, (task) => startCommand(ports, task, call.body)),
        rememberChoice(store, call.body),
      )

    return {
      startTask: (call) =>
        TE.flatMap(tasks.read(call.params.id), ({ split, isReleased }) =>
          split && !isReleased ? ports.startParts(call) : start(call),
        ),

      resumeTask: (call) =>
        pipe(
          buildCommandOn(tasks, call, (task) => async () => {
            const { agentName, budget = null, ...asked } = call.body
            const mayRun = await applyAccess(ports, task, {})()
            if (E.isLeft(mayRun)) return mayRun
            // With another model, the agent that was stuck takes over from itself.
            const sameAgent = stuckHandoff(task)?.agent.name ?? recipientName(task)
            const name = agentName ?? (asksForChoice(asked) ? sameAgent : null)
            const chosen = name === null ? E.right(null) : await choose(task, name, asked)()
            if (E.isLeft(chosen)) return chosen
            const { agent: takeover = null, choice = null } = chosen.right ?? {}
            const recipient = await pipe(
              choose(task, recipientName(task), {}),
              TE.map(({ agent }) => agent),
            )()
            return E.right({ type: 'Resume', takeover, choice, recipient, budget })
          }),
          rememberChoice(store, call.body),
        ),

      restartTurn: (call) => runCommandOn(tasks, call, { type: 'RestartTurn', ...call.body }),
      cancelTask: (call) => TE.map(toTask)(stopTask(ports, call, { type: 'Cancel', ...call.body })),
      completeTask: (call) => TE.map(toTask)(stopTask(ports, call, { type: 'Complete' })),
    }
  },
)
