// Answers the messages of a running executor.
import { findStep, type FromRunner, type OfType, type ToRunner } from '@baton/domain'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { catchRejection, isFault, skip, type Fallible } from '../../engine/failure.js'
import { recordLocalEdits } from '../worktrees/snapshots.js'
import { callAgent, type DeferredReply, type Executor } from './agent-call.js'
import { callWorktree } from './worktree-call.js'

type Send = (reply: ToRunner) => void
type Handler = (message: FromRunner, send: Send) => Fallible<unknown>

/** Records what the workflow's own code has written in each folder, before a step counts as done. */
const recordAllEdits = ({ ports: { tasks }, taskId, signal }: Executor): Fallible<unknown> =>
  TE.flatMap(tasks.read(taskId), ({ parallelWorktrees }) =>
    pipe(
      [null, ...parallelWorktrees.filter((it) => !it.conflicts).map(({ name }) => name)],
      TE.traverseSeqArray((name) => recordLocalEdits(tasks, { taskId, name }, signal)),
    ),
  )

/** Gives the handler for one executor's messages. A fault that it gives ends the executor. */
export const messageHandler = (executor: Executor): Handler => {
  const { ports, taskId, attempt, signal } = executor
  const { tasks, store, activity } = ports
  const phasesOfSteps = new Map<number, number | undefined>()

  const phaseOf = async (step: number): Promise<number | null> => {
    if (!phasesOfSteps.has(step)) {
      const task = await tasks.execute(taskId, { type: 'OpenPhase', executor: attempt, step })()
      const phase = E.isRight(task) ? findStep(task.right, step)?.phase : null
      phasesOfSteps.set(step, phase?.phaseIndex)
    }
    return phasesOfSteps.get(step) ?? null
  }

  const commit = ({ id, records }: OfType<FromRunner, 'commit'>, send: Send): Fallible<unknown> => {
    const endsWork = records.some(({ type }) => type === 'StepFinished' || type === 'Noted')
    return pipe(
      store.cluster && endsWork ? recordAllEdits(executor) : skip,
      TE.flatMap(() => tasks.execute(taskId, { type: 'Journal', executor: attempt, records })),
      TE.map(() => send({ type: 'reply', id, result: null, error: null })),
    )
  }

  const replyLater =
    (id: number, deferred: DeferredReply<unknown>, send: Send): Fallible<unknown> =>
    async () => {
      const recorded = await deferred()
      if (E.isLeft(recorded) && isFault(recorded.left)) return recorded
      void TE.flatMap(TE.fromEither(recorded), catchRejection)().then((reply) => {
        const [result, error] = E.isRight(reply) ? [reply.right, null] : [null, reply.left.detail]
        if (!signal.aborted) send({ type: 'reply', id, result, error })
      })
      return E.right(null)
    }

  return (message, send) => async () => {
    // What a step has emitted is stored before what it does next.
    if (message.type !== 'emit') await activity.flush()
    switch (message.type) {
      case 'emit':
        activity.add({ ...message.event, taskId, phaseIndex: await phaseOf(message.step) })
        return E.right(null)
      case 'commit':
        return commit(message, send)()
      case 'agent':
        return replyLater(message.id, callAgent(executor, message), send)()
      case 'worktree':
        return replyLater(message.id, callWorktree(executor, message), send)()
      default:
        return E.right(null)
    }
  }
}
