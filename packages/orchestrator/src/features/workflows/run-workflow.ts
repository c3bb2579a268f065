// Runs a task's workflow from where its journal ends, until the run ends or can only wait.
import type { TurnHost } from '@baton/agents'
import { liveRun } from '@baton/domain'
import type { RunWorkflow, TaskEntry, TaskState, ToRunner, WorkflowRun } from '@baton/domain'
import type { Worktree } from '@baton/git'
import { onAbort } from '@baton/process'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, isFault, type Fallible } from '../../engine/failure.js'
import { limitOutput } from '../../ports/output-limit.js'
import type { TaskEffectRun } from '../../ports/tasks.js'
import { withLocalSandbox } from '../permissions/access.js'
import { inWorktree } from '../worktrees/locate.js'
import { currentWorktree, prepareWorktree, type WorktreePorts } from '../worktrees/prepare.js'
import type { Executor } from './agent-call.js'
import { messageHandler } from './executor-messages.js'
import type { Runner, RunnerJob } from './runner.js'

/** A turn may be running in the task's worktree, and must be neither waited for nor disturbed. */
const worktreeFor = ({ ports, taskId, signal }: Executor, task: TaskState): Fallible<Worktree> => {
  const id = { taskId, name: null }
  const isInUse = task.openHandoffs.some(
    (it) => it.worktree === null && it.stage.type === 'running' && !it.claim,
  )
  return isInUse
    ? currentWorktree(ports, id, signal)
    : inWorktree(ports, id, prepareWorktree(ports, id, signal), signal)
}

/** The journal so far, and then the order to run. */
const openingMessages = (
  { id: runId, description }: TaskState,
  { prompt, config }: WorkflowRun,
  entries: readonly TaskEntry[],
): readonly ToRunner[] => [
  ...entries.flatMap(({ fact }): ToRunner[] =>
    fact.type === 'Journaled' ? [{ type: 'past', record: fact.record }] : [],
  ),
  { type: 'run', runId, prompt, description, config },
]

/** Gives why the executor's process ended, or null if it ended as it should. */
const runExecutor = (
  runner: Runner,
  executor: Executor,
  task: TaskState,
  stop: () => void,
): Fallible<string | null> => {
  const { ports, taskId, run, signal } = executor
  const { tasks, store, activity } = ports
  const handle = messageHandler(executor)
  let isIdle = false
  let fault: string | null = null

  const onMessage: RunnerJob['onMessage'] = async (message, send) => {
    isIdle ||= message.type === 'idle'
    const handled = await handle(message, send)()
    // A refusal only means that the run was stopped, and then its process is being ended anyway.
    if (E.isRight(handled) || !isFault(handled.left)) return
    fault ??= handled.left.detail
    stop()
  }
  const emit: TurnHost['emit'] = (event) => activity.add({ ...event, taskId })
  const printed = limitOutput(emit)
  const onPrinted = (content: string): void => printed.emit({ type: 'progress', content })

  return pipe(
    worktreeFor(executor, task),
    TE.bindTo('worktree'),
    TE.bind('entries', () => tasks.readEntries(taskId, run.seq)),
    TE.flatMap(({ worktree, entries }) =>
      withLocalSandbox(ports, { taskId, worktree, signal, emit }, (sandbox) =>
        fromPromise(async () => {
          const code = await store.readBundle(run.bundle)
          if (code === null) return 'its code is missing from the store'
          const opening = openingMessages(task, run, entries)
          const output = { onMessage, onPrinted, waitForCapacity: activity.waitForCapacity }
          const cause = await runner({
            mode: 'run',
            code,
            cwd: worktree.path,
            signal,
            sandbox,
            opening,
            ...output,
          })
          printed.end()
          return fault ?? (isIdle ? null : cause)
        }),
      ),
    ),
  )
}

export const workflowPerformer =
  (ports: WorktreePorts, runner: Runner) =>
  ({ state, effect, signal, deliver }: TaskEffectRun<RunWorkflow>): Fallible<unknown> =>
  async () => {
    const { attempt, hasBegun } = effect
    const end = { type: 'EndExecutor', executor: attempt, error: null } as const
    if (hasBegun) return deliver({ ...end, how: 'crashed' })()
    const begun = await ports.tasks.execute(state.id, {
      type: 'BeginExecutor',
      executor: attempt,
    })()
    const run = E.isRight(begun) && liveRun(begun.right)
    if (!run) return begun

    const over = new AbortController()
    const stop = (): void => over.abort()
    onAbort(signal, stop)
    const repoPath = ports.repos.pathOf(state.repo)
    const executor = { ports, taskId: state.id, repoPath, run, attempt, signal: over.signal }
    const result = await runExecutor(runner, executor, begun.right, stop)()
    stop()
    await ports.activity.flush()
    const error = E.isLeft(result) ? result.left.detail : result.right
    return deliver(signal.aborted ? { ...end, how: 'stopped' } : { ...end, how: 'idle', error })()
  }
