import type { Command, OfType, Operation, RunOperation } from '@baton/domain'
import { keyedQueue, withGracePeriod, type KeyedQueue } from '@baton/process'
import type { KeyedRequest } from '@baton/store'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { cancelled, fromPromise, type Failure, type Fallible } from '../../engine/failure.js'
import { wasHandedOver } from '../../engine/scheduler.js'
import type { TaskEffectRun } from '../../ports/tasks.js'
import { recordWorktree } from '../worktrees/prepare.js'
import { freeWorktrees } from './free.js'
import { land, merge, resolveConflicts } from './merge.js'
import type { OperationPorts, OperationRun } from './operations.js'

/** After a restart, a merge or push that was prepared gets this long to finish despite a cancel. */
const FINISH_PREPARED_MS = 3000

/** The operations that other features carry out. */
type Others = {
  readonly [Type in 'rewind' | 'update' | 'queue' | 'push' | 'fetch']: (
    run: OperationRun,
    operation: OfType<Operation, Type>,
  ) => Fallible<Command>
}

const stepsOf = (
  run: OperationRun,
  operation: Operation,
  queue: KeyedQueue,
  others: Others,
): Fallible<Command> => {
  const { ports, task, operationSeq, signal } = run
  switch (operation.type) {
    case 'merge':
      return merge(run, operation, queue)
    case 'resolve':
      return resolveConflicts(run, operation)
    case 'push':
      return others.push(run, operation)
    case 'fetch':
      return others.fetch(run, operation)
    case 'rewind':
      return others.rewind(run, operation)
    case 'update':
      return others.update(run, operation)
    case 'queue':
      return others.queue(run, operation)
    case 'land':
      return land(run, queue)
    case 'free':
      return pipe(
        freeWorktrees(task, (fact) => recordWorktree(ports.tasks, task.id, fact), signal),
        (free) => ports.occupants.whileVacant(task.id, free),
        TE.map((kept) => ({ type: 'EndOperation', operationSeq, refusal: null, kept })),
      )
  }
}

/** Each operation's steps give the command that ends it. A failure ends it too, with that as the answer. */
export const operationPerformer = (
  ports: OperationPorts,
  others: Others,
): ((run: TaskEffectRun<RunOperation>) => Fallible<unknown>) => {
  const { tasks, store } = ports
  const merges = keyedQueue()
  return ({ state: { id }, effect: { running }, signal, deliver }) => {
    const { operation, prepared, request, seq: operationSeq } = running

    const perform = (signal: AbortSignal): Fallible<Command> =>
      TE.flatMap(tasks.open(id, signal), (task) =>
        stepsOf(
          { ports, task, operationSeq, prepared, signal, deliver },
          operation,
          merges,
          others,
        ),
      )
    const steps = prepared
      ? () => withGracePeriod(signal, FINISH_PREPARED_MS, (late) => perform(late)())
      : perform(signal)

    // A key that another request has used meanwhile cannot be stored again.
    const unusedKey = async (): Promise<KeyedRequest | undefined> =>
      request && !(await store.findRequest(request.key)) ? request : undefined

    const endWithRefusal = (refusal: Failure): Fallible<unknown> =>
      wasHandedOver(signal)
        ? TE.left(cancelled)
        : deliver({ type: 'EndOperation', operationSeq, refusal })

    return pipe(
      fromPromise(unusedKey),
      TE.bindTo('key'),
      TE.bind('command', () => steps),
      TE.flatMap(({ key, command }) => {
        const succeeded =
          command.type === 'EndPush' ? !command.refusal : command.type !== 'ResolveBeforePush'
        return deliver(command, { request: succeeded ? key : undefined })
      }),
      TE.orElseW(endWithRefusal),
    )
  }
}
