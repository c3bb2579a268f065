import { blocked, operationCancelled } from '@baton/domain'
import type { Command, Operation, Refusal, RunOperation, TaskState } from '@baton/domain'
import { keyedQueue, type KeyedQueue } from '@baton/process'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { cancelled, fromPromise, type Failure, type Fallible } from '../../engine/failure.js'
import { wasHandedOver } from '../../engine/scheduler.js'
import type { TaskEffectRun } from '../../ports/tasks.js'
import { freeWorktrees } from './free.js'
import { merge, resolveConflicts } from './merge.js'
import type { OperationPorts, OperationRun } from './operations.js'
import { push } from './push.js'

const stepsOf = (
  run: OperationRun,
  operation: Operation,
  merges: KeyedQueue,
): Fallible<Command> => {
  switch (operation.type) {
    case 'merge':
      return merge(run, operation, merges)
    case 'resolve':
      return resolveConflicts(run, operation)
    case 'push':
      return push(run, operation)
    case 'free':
      return freeWorktrees(run)
  }
}

const refusalFor = ({ cause: _, ...refusal }: Failure, task?: TaskState): Refusal => {
  if (refusal.kind !== 'cancelled') return refusal
  const branch = task?.operation?.prepared?.branch
  return branch
    ? blocked(
        'cancelled',
        `It was cancelled while git was updating ${branch}. Check whether that branch has changed.`,
      )
    : operationCancelled
}

/** Each operation's steps give the command that ends it. A failure ends it too, with that as the answer. */
export const operationPerformer = (
  ports: OperationPorts,
): ((run: TaskEffectRun<RunOperation>) => Fallible<unknown>) => {
  const { tasks, store } = ports
  const merges = keyedQueue()
  return ({ state: { id, operation: running }, signal, deliver }) => {
    if (!running) return TE.right(null)
    const { operation, prepared, request, seq: operationSeq } = running

    const end = (command: Command): Fallible<TaskState> =>
      pipe(
        fromPromise(async () => request && !(await store.findRequest(request.key))),
        TE.flatMap((isUnused) => {
          const succeeded = !(command.type === 'EndPush' && command.refusal)
          return deliver(command, request && isUnused && succeeded ? { request } : {})
        }),
      )

    return pipe(
      tasks.open(id, signal),
      TE.flatMap((task) =>
        stepsOf({ ports, task, operationSeq, prepared, signal, deliver }, operation, merges),
      ),
      TE.flatMap(end),
      TE.orElse((failure) =>
        wasHandedOver(signal)
          ? TE.left(cancelled)
          : deliver({
              type: 'EndOperation',
              operationSeq,
              refusal: refusalFor(failure, tasks.busy.get(id)),
            }),
      ),
    )
  }
}
