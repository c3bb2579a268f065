// The requests that split a task, and that start its parts.
import { randomUUID } from 'node:crypto'
import {
  defaultAgentName,
  findFaultInParts,
  noObstacle,
  obstacleToSplit,
  toTask,
} from '@baton/domain'
import type { Command, NewPart, PartsStart } from '@baton/domain'
import type { Routes, Task } from '@baton/shared'
import type { BodyOf, Part } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, skip, type Fallible } from '../../engine/failure.js'
import { buildCommandOn, type Call, type TaskCall } from '../../http/handler.js'
import type { LocalTask } from '../../ports/tasks.js'
import { chooseAgent } from '../models/choose.js'
import { applyAccess, chooseSandbox } from '../permissions/access.js'
import { sharedBranch } from './lookup.js'
import type { PartPorts } from './parts.js'

type StartBody = BodyOf<Routes['startTask']>

/** What would refuse each part's start is refused here, once. */
const startOf = (ports: PartPorts, task: LocalTask, body: StartBody): Fallible<PartsStart> => {
  const {
    agentName = null,
    budget = null,
    unattended = false,
    land = false,
    provider,
    model,
    effort,
  } = body
  const choice = {
    ...(provider && { provider }),
    ...(model && { model }),
    ...(effort && { effort }),
  }
  const request = {
    repo: task.repoPath,
    agentName: agentName ?? defaultAgentName(task),
    earlier: null,
    asked: choice,
  }
  return pipe(
    chooseAgent(ports, request),
    TE.flatMap(() => chooseSandbox(ports, task, body.sandbox)),
    TE.map((sandbox) => ({ agentName, choice, budget, sandbox, unattended, land })),
  )
}

const whenSetUp = ({ tasks }: PartPorts, { params, signal }: TaskCall): Fallible<Task> =>
  TE.map(toTask)(tasks.waitUntil(params.id, ({ split }) => !split?.due, signal))

/** A start of a task that was split starts those of its parts that have not begun. */
export const startParts = (ports: PartPorts, call: Call<Routes['startTask']>): Fallible<Task> =>
  call.body.workflow || call.body.prompt
    ? fail(
        'unusable',
        'The task has been split, so its start is that of its parts. Give a prompt or a workflow to each of those.',
      )
    : pipe(
        buildCommandOn(ports.tasks, call, (task) =>
          TE.map((start: PartsStart): Command => ({ type: 'StartParts', start }))(
            startOf(ports, task, call.body),
          ),
        ),
        TE.flatMap(() => whenSetUp(ports, call)),
      )

const withIds = (parts: readonly Part[]): readonly NewPart[] => {
  const ids = parts.map(() => randomUUID())
  return parts.map(({ description, after }, index) => ({
    id: ids[index] ?? '',
    description,
    after: ids.filter((_, other) => after.includes(other)),
  }))
}

export const splitTask = (ports: PartPorts, call: Call<Routes['splitTask']>): Fallible<Task> => {
  const { tasks: parts, start, ...body } = call.body
  const starts = start ?? body.land ?? false

  const propose = (task: LocalTask): Fallible<Command> =>
    pipe(
      TE.fromEither(noObstacle(obstacleToSplit(task))),
      TE.flatMap(() => ports.agents.resolve(task.repoPath, body.agentName ?? 'planner')),
      TE.tap(() => applyAccess(ports, task, body)),
      TE.map((agent) => ({ type: 'Plan', agent, budget: body.budget, toSplit: true })),
    )
  const split = (task: LocalTask, given: readonly Part[]): Fallible<Command> =>
    pipe(
      sharedBranch(task.repoPath, task.base?.branch ?? task.requestedBranch, call.signal),
      TE.bindTo('baseBranch'),
      TE.bind('start', (): Fallible<PartsStart | null> =>
        starts ? startOf(ports, task, body) : skip,
      ),
      TE.map((found) => ({ type: 'Split', parts: withIds(given), ...found })),
    )

  const fault = parts && findFaultInParts(parts)
  if (fault) return fail('unusable', fault)
  if (!starts && body.land)
    return fail('malformed', 'land starts the tasks, so start cannot be false.')
  if (starts && !parts)
    return fail(
      'unusable',
      'start and land need tasks. Let the planner propose them, and send them back.',
    )
  return pipe(
    buildCommandOn(ports.tasks, call, (task) => (parts ? split(task, parts) : propose(task))),
    TE.flatMap(() => whenSetUp(ports, call)),
  )
}
