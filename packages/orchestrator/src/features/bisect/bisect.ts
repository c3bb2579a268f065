// Runs a command on the versions of a task's files, to find the handoff after which it first fails.
import {
  fileHistoryOf,
  nextMove,
  noObstacle,
  obstacleToBisect,
  toTask,
  versionsUpTo,
} from '@baton/domain'
import type { BisectFact, BisectMove, BisectStep, OfType } from '@baton/domain'
import { treesOf } from '@baton/git'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { cancelled, orFail, type Fallible } from '../../engine/failure.js'
import { defineRoutes, runCommandOn } from '../../http/handler.js'
import type { RunResult } from '../../ports/snapshot-runner.js'
import type { LocalTask, TaskEffectRun } from '../../ports/tasks.js'
import {
  baseBranchOf,
  emitRun,
  readCheck,
  snapshotAtRest,
  type CheckPorts,
} from '../checks/check.js'

/** As for `git bisect run`. */
const SKIP_CODE = 125
const NO_COMMAND = 'The repository has no check, so give a command to bisect with.'

type Progress = OfType<BisectFact, 'BisectRan' | 'BisectEnded'>

const toFact = (tree: string, { verdict, exitCode, detail, output }: RunResult): Progress => {
  const result = verdict === 'stopped' || exitCode === SKIP_CODE ? 'skipped' : verdict
  return { type: 'BisectRan', tree, result, detail, output }
}

export const bisectPerformer =
  (ports: CheckPorts) =>
  ({ state: { id }, effect, signal, deliver }: TaskEffectRun<BisectStep>): Fallible<unknown> => {
    const { seq: bisectSeq, command, snapshot, runs } = effect.bisect
    const emit = emitRun(ports, id, { run: effect.id, purpose: `Bisect, run ${runs.length + 1}` })

    const choose = (task: LocalTask): Fallible<BisectMove> =>
      pipe(
        ports.tasks.readEntries(id, 0, bisectSeq),
        TE.map((entries) => versionsUpTo(fileHistoryOf(entries), snapshot)),
        TE.bindTo('versions'),
        TE.bindW('trees', ({ versions }) =>
          treesOf(
            task.repoPath,
            versions.map(({ commit }) => commit),
            signal,
          ),
        ),
        TE.map(({ versions, trees }) => nextMove(versions, trees, runs)),
      )

    const make = (task: LocalTask, move: BisectMove): Fallible<Progress> =>
      move.type === 'end'
        ? TE.right({ ...move, type: 'BisectEnded' })
        : pipe(
            ports.snapshots.run({
              task,
              branch: baseBranchOf(task),
              commit: move.commit,
              command,
              mayReuse: false,
              emit,
              signal,
            }),
            TE.map((result) => toFact(move.tree, result)),
          )

    return pipe(
      ports.tasks.open(id, signal),
      TE.flatMap((task) => TE.flatMap(choose(task), (move) => make(task, move))),
      TE.orElse(({ detail }): Fallible<Progress> =>
        signal.aborted
          ? TE.left(cancelled)
          : TE.right({ type: 'BisectEnded', culprit: null, reason: 'stopped', detail, output: '' }),
      ),
      TE.tapTask(() => ports.activity.flush),
      TE.flatMap((fact) => deliver({ type: 'NoteBisect', bisectSeq, fact })),
    )
  }

export const bisectRoutes = defineRoutes((ports: CheckPorts) => {
  const { tasks } = ports
  return {
    bisectTask: ({ params: { id }, body, request, signal }) =>
      pipe(
        tasks.open(id, signal),
        TE.tapEither((task) => noObstacle(obstacleToBisect(task))),
        TE.flatMap((task) =>
          body.command
            ? TE.right(body.command)
            : readCheck(ports, task.repoPath, baseBranchOf(task), signal),
        ),
        orFail('unusable', NO_COMMAND),
        TE.bindTo('command'),
        TE.bind('snapshot', () => snapshotAtRest(ports, id, signal)),
        TE.flatMap((start) => tasks.execute(id, { type: 'StartBisect', ...start }, { request })),
        TE.map(toTask),
      ),

    stopBisect: (call) => runCommandOn(tasks, call, { type: 'StopBisect' }),
  }
})
