import { defaultAgentName, recipientName, stuckHandoff, toTask } from '@baton/domain'
import type { AskedSettings, Command } from '@baton/domain'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, type Fallible } from '../../engine/failure.js'
import { buildCommandOn, defineRoutes, runCommandOn, type Handlers } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import type { LocalTask } from '../../ports/tasks.js'
import { asksForChoice, chooseAgent, type ChoicePorts, type Chosen } from '../models/choose.js'
import { rememberChoice } from '../models/remember.js'
import { applyAccess, chooseSandbox, type AccessPorts } from '../permissions/access.js'
import { prepareRun } from '../workflows/prepare-run.js'
import { stopTask } from './stop.js'

type RunPorts = ChoicePorts & AccessPorts & Ports<'tasks' | 'workflows' | 'server'>

const WORKFLOW_CHOICE =
  'provider, model and effort are for one agent. A workflow takes them from the files of its agents.'

/** `startParts` is the start of a task that has been split. */
export const runRoutes = defineRoutes((ports: RunPorts & { startParts: Handlers['startTask'] }) => {
  const { tasks, store } = ports

  const choose = (task: LocalTask, agentName: string, asked: AskedSettings): Fallible<Chosen> =>
    chooseAgent(ports, { repo: task.repoPath, agentName, earlier: task.choice, asked })

  const start: Handlers['startTask'] = (call) => {
    const { body } = call
    const { agentName, workflow, prompt = null, budget = null, unattended = false } = body
    if (workflow && agentName) return fail('malformed', 'Give agentName or workflow, not both.')
    if (workflow && (body.provider ?? body.model ?? body.effort))
      return fail('unusable', WORKFLOW_CHOICE)
    return pipe(
      buildCommandOn(tasks, call, (task) =>
        TE.flatMap(chooseSandbox(ports, task, body.sandbox), (sandbox): Fallible<Command> => {
          const options = { prompt, budget, unattended, sandbox, land: body.land }
          return workflow
            ? pipe(
                prepareRun(ports, task.repoPath, workflow, body.agents ?? {}),
                TE.map((run) => ({ type: 'StartWorkflow', run, ...options })),
              )
            : pipe(
                choose(task, agentName ?? defaultAgentName(task), body),
                TE.map((chosen) => ({
                  type: 'Start',
                  ...chosen,
                  ...options,
                  typed: body.expand,
                })),
              )
        }),
      ),
      rememberChoice(store, body),
    )
  }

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
})
