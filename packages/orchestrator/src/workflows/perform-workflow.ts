import { setMaxListeners } from 'node:events'
import {
  Fact,
  liveRun,
  messageOf,
  type FromRunner,
  type TaskState,
  type ToRunner,
} from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import type { Deliver } from '../runtime/perform-turn.js'
import { currentSite, prepareWorktree, recordFolders } from '../runtime/prepare-worktree.js'
import type { Services } from '../runtime/services.js'
import { callAgent, type Calling } from './agent-call.js'
import { callSide } from './side-call.js'

interface Job {
  readonly state: TaskState
  readonly executor: number
  readonly signal: AbortSignal
  readonly deliver: Deliver
}

/** An existing worktree may have a turn running in it, which must not be waited for or disturbed. */
const worktreeFor = async (services: Services, { state, signal }: Job): Promise<string> => {
  const isInUse = state.open.some(
    ({ side, step, claim }) => side === null && step.type === 'running' && !claim,
  )
  const site = await (isInUse
    ? currentSite(services, state.id, null, signal)
    : services.inWorktree(state.id, null, () => prepareWorktree(services, state, null, signal)))
  return site.path
}

/** Serves the executor's ports until its process ends. Gives null if it ended as it should. */
const serveExecutor = async (
  services: Services,
  calling: Calling,
  cwd: string,
): Promise<string | null> => {
  const { tasks, store, activity, now } = services
  const { run, executor, signal } = calling
  const taskId = calling.state.id
  const code = await store.readBundle(run.bundle)
  if (code === null) return 'its code is missing from the store'
  const past = (await store.readFacts(Fact, taskId, run.seq)).flatMap(({ fact }): ToRunner[] =>
    fact.type === 'Journaled' ? [{ type: 'past', record: fact.record }] : [],
  )
  const phases = new Map<number, number | null>()
  let isIdle = false

  const phaseOf = async (step: number): Promise<number | null> => {
    if (!phases.has(step)) {
      const opened = await tasks.execute(taskId, { type: 'OpenPhase', executor, step })
      const open = E.isRight(opened)
        ? opened.right.workflow?.steps.find((it) => it.step === step)
        : null
      phases.set(step, open?.phase?.phaseIndex ?? null)
    }
    return phases.get(step) ?? null
  }

  const onMessage = async (
    message: FromRunner,
    send: (reply: ToRunner) => void,
  ): Promise<unknown> => {
    if (message.type === 'emit') {
      const phaseIndex = await phaseOf(message.step)
      return activity.add({
        ...message.event,
        taskId,
        phaseIndex,
        handoffIndex: null,
        timestamp: now(),
      })
    }
    // What a step has emitted is stored before what it does next.
    await activity.flush()
    if (message.type === 'commit') {
      if (
        store.cluster &&
        message.records.some(({ type }) => type === 'StepFinished' || type === 'Noted')
      )
        await recordFolders(services, taskId)
      const committed = await tasks.execute(taskId, {
        type: 'Journal',
        executor,
        records: message.records,
      })
      // A refusal means that the run was stopped, and its process is being ended.
      return (
        E.isRight(committed) && send({ type: 'reply', id: message.id, result: null, error: null })
      )
    }
    if (message.type !== 'agent' && message.type !== 'side')
      return (isIdle ||= message.type === 'idle')
    const { result } = await (message.type === 'agent'
      ? callAgent(services, calling, message)
      : callSide(services, calling, message))
    const reply = (outcome: E.Either<string, unknown>): void => {
      if (!signal.aborted)
        send({
          type: 'reply',
          id: message.id,
          result: E.isRight(outcome) ? outcome.right : null,
          error: E.isLeft(outcome) ? outcome.left : null,
        })
    }
    return void result.then(reply, (error: unknown) => reply(E.left(messageOf(error))))
  }

  const cause = await services.workflows.runner({
    ...{ code, cwd, signal, onMessage, mode: 'run', room: activity.room },
    opening: [
      ...past,
      {
        type: 'run',
        runId: taskId,
        prompt: run.prompt,
        description: calling.state.description,
        config: run.config,
      },
    ],
    onPrinted: (content) =>
      activity.add({
        type: 'progress',
        content,
        taskId,
        phaseIndex: null,
        handoffIndex: null,
        timestamp: now(),
      }),
  })
  return isIdle ? null : cause
}

/** Runs a task's workflow from where its journal ends, until it ends or can only wait. */
export const performWorkflow = async (services: Services, job: Job): Promise<void> => {
  const { executor, signal, deliver } = job
  const begun = await services.tasks.execute(job.state.id, { type: 'BeginExecutor', executor })
  const run = E.isRight(begun) ? liveRun(begun.right) : null
  if (E.isLeft(begun) || !run) return
  const over = new AbortController()
  const stop = (): void => over.abort()
  setMaxListeners(0, over.signal)
  signal.addEventListener('abort', stop)
  if (signal.aborted) stop()
  const state = begun.right
  const error = await worktreeFor(services, { ...job, state })
    .then((cwd) => serveExecutor(services, { state, run, executor, signal: over.signal }, cwd))
    .catch(messageOf)
  stop()
  await services.activity.flush()
  await deliver({
    type: 'EndExecutor',
    executor,
    how: signal.aborted ? 'stopped' : 'idle',
    error: signal.aborted ? null : error,
  })
}
