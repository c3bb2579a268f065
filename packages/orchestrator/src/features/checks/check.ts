// Runs the repository's check on a task's own files.
import { isChecking, toTask, type CheckEnd, type RunCheck } from '@baton/domain'
import { isUpToDate, readTree } from '@baton/git'
import { commandText } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { cancelled, fail, orFail, skip, type Fallible } from '../../engine/failure.js'
import { defineRoutes, runCommandOn } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import type { FolderRequest } from '../../ports/snapshot-runner.js'
import type { LocalTask, TaskEffectRun } from '../../ports/tasks.js'
import { requireBranchConfig, type CommandLine, type Config } from '../repositories/config.js'
import { recordFilesAtRest } from '../worktrees/hand-edits.js'
import { inWorktree, worktreeOf } from '../worktrees/locate.js'
import { marking } from '../worktrees/run-command.js'

export type CheckPorts = Ports<'tasks' | 'agents' | 'activity' | 'snapshots' | 'worktreeQueue'>

export const NO_CHECK =
  'The repository has no check. Put one in .baton/config.json, such as { "check": "npm test" }.'

/** `branch` is the one that the work is for. */
export const readCheck = (
  ports: Ports<'agents'>,
  repo: string,
  branch: string | null,
  signal: AbortSignal,
): Fallible<CommandLine | null> =>
  TE.map(({ check }: Config) => check)(requireBranchConfig(ports, repo, branch, signal))

export const baseBranchOf = ({ base }: LocalTask): string | null => base?.branch ?? null

/** Shows a run in the task's activity. `run` tells its events from those of other runs, and `purpose` is for the user. */
export const emitRun = (
  { activity }: Ports<'activity'>,
  taskId: string,
  marks: Readonly<Record<'run' | 'purpose', string>>,
): FolderRequest['emit'] => marking((event) => activity.add({ ...event, taskId }), marks)

/** The task's files as they are now, with any edits by hand. */
export const snapshotAtRest = (
  ports: CheckPorts,
  taskId: string,
  signal: AbortSignal,
): Fallible<string> => {
  const { tasks } = ports
  const take = TE.flatMap(tasks.open(taskId, signal), (task) => {
    const worktree = worktreeOf(task)
    return worktree && isUpToDate(worktree)
      ? recordFilesAtRest(tasks, taskId, { worktree, label: 'checked' }, signal)
      : TE.right(task)
  })
  return pipe(
    inWorktree(ports, { taskId, name: null }, take, signal),
    TE.map(({ snapshot }) => snapshot),
    orFail('conflict', 'No agent has worked on the task yet.'),
  )
}

export const checkPerformer =
  (ports: CheckPorts) =>
  ({ state: { id }, effect, signal, deliver }: TaskEffectRun<RunCheck>): Fallible<unknown> => {
    const { seq: checkSeq, automatic } = effect.check
    const emit = emitRun(ports, id, { run: effect.id, purpose: 'Check' })

    const check = (task: LocalTask, command: CommandLine): Fallible<CheckEnd> =>
      pipe(
        snapshotAtRest(ports, id, signal),
        TE.bindTo('snapshot'),
        TE.bindW('tree', ({ snapshot }) => readTree(task.repoPath, snapshot, signal)),
        TE.tap((files) =>
          deliver({
            type: 'BeginCheck',
            checkSeq,
            start: { ...files, command: commandText(command) },
          }),
        ),
        TE.flatMap(({ snapshot: commit }) =>
          ports.snapshots.run({
            task,
            branch: baseBranchOf(task),
            commit,
            command,
            mayReuse: automatic,
            emit,
            signal,
          }),
        ),
        TE.map(({ verdict, detail, output }) => ({ verdict, detail, output })),
      )

    return pipe(
      ports.tasks.open(id, signal),
      TE.flatMap((task) =>
        TE.flatMap(
          readCheck(ports, task.repoPath, baseBranchOf(task), signal),
          (command): Fallible<CheckEnd | null> => (command ? check(task, command) : skip),
        ),
      ),
      TE.orElse(({ detail }): Fallible<CheckEnd | null> =>
        signal.aborted ? TE.left(cancelled) : TE.right({ verdict: 'stopped', detail, output: '' }),
      ),
      TE.tapTask(() => ports.activity.flush),
      TE.flatMap((end) => deliver({ type: 'EndCheck', checkSeq, end })),
    )
  }

export const checkRoutes = defineRoutes((ports: CheckPorts) => {
  const { tasks } = ports
  return {
    checkTask: ({ params: { id }, request, signal }) =>
      pipe(
        tasks.open(id, signal),
        TE.flatMap((task) => readCheck(ports, task.repoPath, baseBranchOf(task), signal)),
        TE.tap((command) => (command ? skip : fail('unusable', NO_CHECK))),
        TE.flatMap(() =>
          tasks.execute(id, { type: 'RequestCheck', automatic: false }, { request }),
        ),
        // The reply names the tree that is being checked.
        TE.flatMap(() =>
          tasks.waitUntil(id, (it) => !isChecking(it) || Boolean(it.check?.start), signal),
        ),
        TE.map(toTask),
      ),

    stopCheck: (call) => runCommandOn(tasks, call, { type: 'StopCheck' }),
  }
})
