import { defaultAgentName, recipientName, toTask } from '@baton/domain'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail } from '../../engine/failure.js'
import { buildCommandOn, defineRoutes, runCommandOn } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import { prepareRun } from '../workflows/prepare-run.js'
import { stopTask } from './stop.js'

type RunPorts = Ports<'tasks' | 'agents' | 'workflows' | 'store' | 'server'>

export const runRoutes = defineRoutes((ports: RunPorts) => {
  const { tasks, agents } = ports

  return {
    startTask: (call) => {
      const { agentName, workflow, prompt = null, budget = null, unattended = false } = call.body
      const options = { prompt, budget, unattended }
      if (workflow && agentName) return fail('malformed', 'Give agentName or workflow, not both.')
      return buildCommandOn(tasks, call, (task) =>
        workflow
          ? pipe(
              prepareRun(ports, task.repoPath, workflow, call.body.agents ?? {}),
              TE.map((run) => ({ type: 'StartWorkflow', run, ...options })),
            )
          : pipe(
              agents.resolve(task.repoPath, agentName ?? defaultAgentName(task)),
              TE.map((agent) => ({ type: 'Start', agent, ...options })),
            ),
      )
    },

    resumeTask: (call) =>
      buildCommandOn(tasks, call, (task) => async () => {
        const { agentName, budget = null } = call.body
        const takeover = await agents.resolveIfNamed(task.repoPath, agentName)()
        if (E.isLeft(takeover)) return takeover
        const recipient = await agents.resolve(task.repoPath, recipientName(task))()
        return E.right({ type: 'Resume', takeover: takeover.right, recipient, budget })
      }),

    restartTurn: (call) => runCommandOn(tasks, call, { type: 'RestartTurn', ...call.body }),
    cancelTask: (call) => TE.map(toTask)(stopTask(ports, call, { type: 'Cancel', ...call.body })),
    completeTask: (call) => TE.map(toTask)(stopTask(ports, call, { type: 'Complete' })),
  }
})
