import { randomUUID } from 'node:crypto'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import {
  DEFAULT_AGENT,
  noObstacle,
  replayStream,
  titleOf,
  toEntries,
  toReplay,
  withNextRuns,
} from '@baton/domain'
import type { ReplayedTask, ReplayState } from '@baton/domain'
import { solutionOf } from '@baton/git'
import { noBudget, type Entrant } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import {
  fail,
  fromPromise,
  orFail,
  recoverFrom,
  skip,
  type Fallible,
} from '../../engine/failure.js'
import { defineRoutes } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import type { LocalTask } from '../../ports/tasks.js'
import { baseBranchOf, NO_CHECK } from '../checks/check.js'
import type { ChoicePorts } from '../models/choose.js'
import { chooseSandbox, type AccessPorts } from '../permissions/access.js'
import { chooseContestant } from '../races/entrants.js'
import { requireBranchConfig, type Config } from '../repositories/config.js'
import { deleteTask, type FreeingPorts } from '../review/free.js'
import { replaysFolder, runRepository } from './folders.js'
import { workSourceOf } from '../worktrees/locate.js'

const ONE_MACHINE =
  "A replay keeps its runs' repositories on one machine, so it works neither with PostgreSQL nor with workers."
const RUNNING = 'The replay is running. Cancel it first.'

type RoutePorts = ChoicePorts & AccessPorts & FreeingPorts & Ports<'replays' | 'repos' | 'standing'>

export const replayRoutes = defineRoutes((ports: RoutePorts) => {
  const { replays, tasks, store } = ports

  /** A planner's or a workflow's first prompt is no job for one agent, so such a task gives its description. */
  const firstPrompt = (task: LocalTask): Fallible<string | null> =>
    pipe(
      tasks.readEntries(task.id),
      TE.map((entries) => {
        const openings = entries.flatMap(({ fact }) => (fact.type === 'HandoffOpened' ? fact : []))
        const first = openings.find(({ handoffIndex }) => !task.rewoundHandoffs.has(handoffIndex))
        return first?.role === 'lead' ? first.news : null
      }),
    )

  const toReplayed = (
    task: LocalTask,
    { tests }: Config,
    signal: AbortSignal,
  ): Fallible<ReplayedTask> => {
    const { id: taskId, description, folder, merges, unmerged, measured } = task
    const [title, work] = [titleOf(task), workSourceOf(task)]
    if (!work || unmerged || !(merges.length > 0 || measured?.size.count))
      return fail(
        'unusable',
        `Only a task whose work is on its base can be replayed, and "${title}" is not one.`,
      )
    return pipe(
      solutionOf(work, tests, signal),
      orFail(
        'unusable',
        `The tests of "${title}" cannot be told from those of work that landed meanwhile. Leave it out.`,
      ),
      TE.bindTo('solution'),
      TE.bind('prompt', () => firstPrompt(task)),
      TE.map((found) => ({
        taskId,
        title,
        description,
        folder,
        branch: work.baseBranch,
        start: work.start,
        ...found,
      })),
    )
  }

  const readTasks = (
    ids: readonly string[],
    signal: AbortSignal,
  ): Fallible<readonly [LocalTask, ...LocalTask[]]> =>
    pipe(
      [...new Set(ids)],
      TE.traverseSeqArray((id) =>
        pipe(
          tasks.open(id, signal),
          recoverFrom(
            'not_found',
            fail('unusable', `taskIds names "${id}", and there is no task with that id.`),
          ),
          TE.flatMap(ports.standing.task),
          TE.map(tasks.locate),
        ),
      ),
      TE.flatMap(([first, ...rest]) =>
        first && rest.every(({ repo }) => repo === first.repo)
          ? TE.right([first, ...rest] as const)
          : fail('unusable', 'The tasks of a replay must be of one repository.'),
      ),
    )

  const removeRuns = ({ id, runIds }: ReplayState): Fallible<unknown> =>
    pipe(
      runIds,
      TE.traverseSeqArrayWithIndex((run, taskId) =>
        pipe(
          recoverFrom('not_found', skip)(deleteTask(ports, taskId)),
          TE.flatMap(() => fromPromise(() => store.keyValues.remove('kept', taskId))),
          TE.flatMap(() =>
            fromPromise(() => store.setTrusted(runRepository(ports, id, run), false)),
          ),
        ),
      ),
      TE.flatMap(() =>
        fromPromise(() => rm(join(replaysFolder(ports), id), { recursive: true, force: true })),
      ),
    )

  return {
    createReplay: ({ body, request, signal }) =>
      pipe(
        ports.workers || store.cluster
          ? fail('unusable', ONE_MACHINE)
          : readTasks(body.taskIds, signal),
        TE.bindTo('chosen'),
        TE.let('repo', ({ chosen: [first] }) => first.repoPath),
        TE.bind('config', ({ repo, chosen: [first] }) =>
          requireBranchConfig(ports, repo, baseBranchOf(first), signal),
        ),
        TE.bind('tasks', ({ chosen, config }) =>
          TE.traverseSeqArray((task: LocalTask) => toReplayed(task, config, signal))(chosen),
        ),
        TE.bind('command', ({ config }) =>
          config.check ? TE.right(config.check) : fail('unusable', NO_CHECK),
        ),
        TE.bind('entrants', ({ repo }) =>
          TE.traverseSeqArray((it: Entrant) => chooseContestant(ports, repo, it, DEFAULT_AGENT))(
            body.entrants,
          ),
        ),
        TE.bind('sandbox', ({ repo }) =>
          chooseSandbox(ports, { repoPath: repo, sandbox: false }, body.sandbox),
        ),
        TE.bind('settings', () => fromPromise(store.readSettings)),
        TE.flatMap(
          ({ chosen: [{ repo }], tasks, config, command, entrants, sandbox, settings }) => {
            const [id, now] = [replays.newId(), new Date().toISOString()]
            const budget = { ...noBudget, ...body.budget }
            const created = {
              type: 'ReplayCreated',
              ...{ id, repo, command, tasks, entrants, sandbox, budget },
              tests: config.tests,
              runIds: tasks.flatMap(() => entrants.map(() => randomUUID())),
              runBudget: {
                ...settings.budget,
                maxHandoffs: budget.maxHandoffs ?? settings.budget.maxHandoffs,
              },
              unattended: body.unattended ?? false,
            } as const
            return replays.create(id, toEntries(0, withNextRuns(null, [created], now), now), {
              request,
            })
          },
        ),
        TE.map(toReplay),
      ),

    listReplays: () =>
      TE.map((all: readonly ReplayState[]) => ({ items: all.map(toReplay) }))(replays.list),

    getReplay: ({ params }) => TE.map(toReplay)(replays.read(params.id)),

    cancelReplay: ({ params: { id }, signal }) =>
      pipe(
        replays.execute(id, { type: 'ReplayStopped', detail: 'It was cancelled.' }),
        TE.flatMap(() =>
          replays.waitUntil(id, ({ begun }) => begun.every(({ grade }) => grade), signal),
        ),
        TE.map(toReplay),
      ),

    deleteReplay: ({ params: { id } }) => {
      const isOver = (replay: ReplayState): ReturnType<typeof noObstacle> =>
        noObstacle(replayStream.isBusy(replay) ? RUNNING : null)
      return pipe(
        replays.read(id),
        TE.tapEither(isOver),
        TE.flatMap(removeRuns),
        TE.flatMap(() => replays.remove(id, isOver)),
        TE.as({ id }),
      )
    },
  }
})
