import { handoffForCall, worktreeNameIn } from '@baton/domain'
import type {
  AgentResult,
  FromRunner,
  Handoff,
  OfType,
  StepCall,
  TaskState,
  WorkflowRun,
} from '@baton/domain'
import { filesDiffer, restoreWorktree } from '@baton/git'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { cancelled, fail, skip, type Fallible } from '../../engine/failure.js'
import { currentWorktree, type WorktreePorts } from '../worktrees/prepare.js'

/** A running executor. */
export interface Executor {
  readonly ports: WorktreePorts
  readonly taskId: string
  readonly repoPath: string
  readonly run: WorkflowRun
  readonly attempt: number
  /** Aborts when its process has ended, or is to end. */
  readonly signal: AbortSignal
}

/** The executor's next message is read once the outer step has ended. The inner one gives the reply. */
export type DeferredReply<A> = Fallible<Fallible<A>>

type AgentCall = OfType<FromRunner, 'agent'>

const resultOf = (executor: Executor, { index, record }: Handoff): Fallible<AgentResult> => {
  const { agentName, outcome, error, output, completionReport: report } = record
  const { before, after } = record.snapshots
  if (outcome === 'failed') return fail('conflict', `${agentName} failed: ${error}`)
  if (outcome !== 'finished') return fail('conflict', `${agentName} was cancelled`)
  return pipe(
    before && after
      ? filesDiffer(executor.repoPath, before, after, executor.signal)
      : TE.right(true),
    TE.map((changedFiles) => ({ handoffIndex: index, output, report, changedFiles })),
  )
}

const waitForResult = (executor: Executor, call: StepCall): Fallible<AgentResult> => {
  const { ports, taskId, signal } = executor
  /** The workflow's own code goes on in this server's folder, which is behind after a worker's turn. */
  const updateFolder = (name: string | null): Fallible<unknown> =>
    TE.flatMap(currentWorktree(ports, { taskId, name }, signal), (worktree) =>
      restoreWorktree(worktree, signal),
    )
  const handoffIn = (task: TaskState): Handoff | null => handoffForCall(task, call)
  return pipe(
    ports.tasks.waitUntil(taskId, (task) => Boolean(handoffIn(task)?.record.outcome), signal),
    TE.flatMapNullable(handoffIn, () => cancelled),
    TE.tap(({ worktree }) => (ports.workers ? updateFolder(worktree) : skip)),
    TE.flatMap((handoff) => resultOf(executor, handoff)),
  )
}

/** Records a step's call of `runAgent`. Its reply comes when the handoff has closed. */
export const callAgent = (executor: Executor, message: AgentCall): DeferredReply<AgentResult> => {
  const { ports, taskId, repoPath, run, attempt } = executor
  const { step, key, prompt, continues, model } = message
  const call = { step, key }
  const side = message.worktree && worktreeNameIn(run, message.worktree)
  const name = new Map(Object.entries(run.cast)).get(message.agent) ?? message.agent
  return pipe(
    ports.agents.resolve(repoPath, name),
    TE.map((agent) => ({ ...agent, model: model ?? agent.model })),
    TE.flatMap((agent) => {
      const request = { call, agent, prompt, continues, side }
      return ports.tasks.execute(taskId, { type: 'RequestAgent', executor: attempt, request })
    }),
    TE.map(() => waitForResult(executor, call)),
  )
}
