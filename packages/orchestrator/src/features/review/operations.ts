// A merge, a push or a clean-up is an operation: a request records it, an effect carries it out, and
// the request is answered from the fact that ends it. So it can be cancelled, and survives a crash.
import { operationCancelled } from '@baton/domain'
import type { KeptFiles, Operation, Prepared, RunOperation, TaskState } from '@baton/domain'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, skip, type Fallible } from '../../engine/failure.js'
import { inQueue } from '../../engine/waiting.js'
import type { TaskCall } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import type { LocalTask, TaskEffectRun } from '../../ports/tasks.js'
import type { WorktreePorts } from '../worktrees/prepare.js'

export type OperationPorts = WorktreePorts

/** What an operation's steps work with. */
export interface OperationRun extends Pick<TaskEffectRun<RunOperation>, 'signal' | 'deliver'> {
  readonly ports: OperationPorts
  readonly task: LocalTask
  readonly operationSeq: number
  /** What was recorded before a crash or a handover, and is to be finished. */
  readonly prepared: Prepared | null
}

/** Records what is about to change a branch, so that a restart can finish it. */
export const recordPrepared = <Fact extends Prepared>(
  { ports: { tasks }, task, operationSeq }: OperationRun,
  prepared: Fact,
): Fallible<Fact> =>
  TE.as(tasks.execute(task.id, { type: 'PrepareOperation', operationSeq, prepared }), prepared)

export interface OperationResult {
  readonly task: TaskState
  readonly kept: KeptFiles | null
}

export type RequestPorts = Ports<'tasks' | 'store' | 'worktreeQueue' | 'occupants'>

/** Waits for any earlier operation of the task, and then for this one. Once recorded, it goes on if the client leaves. */
export const runOperation = (
  { tasks, store, worktreeQueue }: RequestPorts,
  { params: { id }, request, signal }: TaskCall,
  operation: Operation,
): Fallible<OperationResult> => {
  // After a crash, the earlier operation may have been this very request.
  const isRepeat = async (): Promise<boolean> =>
    request !== undefined &&
    (await store.findRequest(request.key))?.fingerprint === request.fingerprint
  const requestAndWait = pipe(
    tasks.execute(id, { type: 'RequestOperation', operation, request: request ?? null }),
    TE.map((task) => ({ seq: task.operation?.seq ?? task.seq })),
    TE.bind('task', ({ seq }) =>
      tasks.waitUntil(id, (task) => task.seq > seq && task.operation?.seq !== seq, signal),
    ),
    TE.bind('entries', ({ seq }) => tasks.readEntries(id, seq)),
    TE.flatMap(({ task, entries }) => {
      const end = entries.map(({ fact }) => fact).find((fact) => fact.type === 'OperationEnded')
      return end?.refusal ? TE.left(end.refusal) : TE.right({ task, kept: end?.kept ?? null })
    }),
  )
  // A cancel is also for the requests that were waiting behind the operation that it stopped.
  const refuseIfCancelledSince = (seq: number): Fallible<unknown> =>
    TE.flatMap(tasks.readEntries(id, seq), (entries) =>
      entries.some(({ fact }) => fact.type === 'OperationCancelled')
        ? TE.left(operationCancelled)
        : skip,
    )
  const afterEarlierOnes = ({ seq }: TaskState): Fallible<OperationResult> =>
    pipe(
      tasks.waitUntil(id, (task) => task.operation === null, signal),
      TE.bindTo('task'),
      TE.bind('isDone', () => fromPromise(isRepeat)),
      TE.flatMap(({ task, isDone }) =>
        isDone
          ? TE.right({ task, kept: null })
          : TE.flatMap(refuseIfCancelledSince(seq), () => requestAndWait),
      ),
    )
  return TE.flatMap(tasks.read(id), (task) =>
    inQueue(worktreeQueue, `operations of ${id}`, afterEarlierOnes(task), signal),
  )
}
