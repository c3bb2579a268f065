// Turns the body of `POST /tasks/:id/start` into a command.
import { defaultAgentName, type Command } from '@baton/domain'
import type { TaskStart } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, type Fallible } from '../../engine/failure.js'
import type { Ports } from '../../ports/ports.js'
import type { LocalTask } from '../../ports/tasks.js'
import { chooseAgent, type ChoicePorts } from '../models/choose.js'
import { chooseSandbox, type AccessPorts } from '../permissions/access.js'
import { prepareRun } from '../workflows/prepare-run.js'

export type StartPorts = ChoicePorts & AccessPorts & Ports<'tasks' | 'workflows' | 'server'>

const WORKFLOW_CHOICE =
  'provider, model and effort are for one agent. A workflow takes them from the files of its agents.'

export const startCommand = (
  ports: StartPorts,
  task: LocalTask,
  body: TaskStart,
): Fallible<Command> => {
  const { agentName, workflow, prompt = null, budget = null, unattended = false } = body
  if (workflow && agentName) return fail('malformed', 'Give agentName or workflow, not both.')
  if (workflow && (body.provider ?? body.model ?? body.effort))
    return fail('unusable', WORKFLOW_CHOICE)
  const { repoPath: repo, choice: earlier } = task
  return TE.flatMap(chooseSandbox(ports, task, body.sandbox), (sandbox): Fallible<Command> => {
    const options = { prompt, budget, unattended, sandbox, land: body.land }
    return workflow
      ? pipe(
          prepareRun(ports, repo, workflow, body.agents ?? {}),
          TE.map((run) => ({ type: 'StartWorkflow', run, ...options })),
        )
      : pipe(
          chooseAgent(ports, {
            repo,
            agentName: agentName ?? defaultAgentName(task),
            earlier,
            asked: body,
          }),
          TE.map((chosen) => ({ type: 'Start', ...chosen, ...options, typed: body.expand })),
        )
  })
}
