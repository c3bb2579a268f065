import { defaultAgentName, isStopping, recipientName, toTask } from '@baton/domain'
import type { Command, TaskState } from '@baton/domain'
import type { Task } from '@baton/shared'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, type Fallible } from '../../engine/failure.js'
import { buildCommandOn, defineRoutes, runCommandOn, type TaskCall } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import type { Tasks } from '../../ports/tasks.js'
import { prepareRun } from '../workflows/prepare-run.js'

/** Longer than it takes to interrupt, terminate and kill a program. */
const STOP_WAIT_MS = 15_000

/** The task once the programs that it was told to stop have ended, or as it is when that takes too long. */
export const waitForStop = (tasks: Tasks, id: string): Fallible<TaskState> =>
  pipe(
    tasks.waitUntil(id, (task) => !isStopping(task), AbortSignal.timeout(STOP_WAIT_MS)),
    TE.orElse(() => tasks.read(id)),
  )

export const runRoutes = defineRoutes(
  (ports: Ports<'tasks' | 'agents' | 'workflows' | 'store'>) => {
    const { tasks, agents } = ports

    const stop = (call: TaskCall, command: Command): Fallible<Task> =>
      pipe(
        runCommandOn(tasks, call, command),
        TE.flatMap(({ id }) => waitForStop(tasks, id)),
        TE.map(toTask),
      )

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
      cancelTask: (call) => stop(call, { type: 'Cancel', ...call.body }),
      completeTask: (call) => stop(call, { type: 'Complete' }),
    }
  },
)
