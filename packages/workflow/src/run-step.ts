// Runs one node once, with its retries, and says how that went. It commits no outcome.
import { setTimeout as sleep } from 'node:timers/promises'
import { list, match, messageOf, Signal, type RecordOf } from '@baton/shared/internal'
import * as t from 'io-ts'
import { frozenJson } from './json.js'
import { apart, checked, contextFor, type Job, type Pause, type Run } from './context.js'
import { TRIES_KEY } from './ledger.js'
import { announcement, type Schedule } from './scheduler.js'
import type { NodeResult } from './types.js'

export type StepOutcome<S> = { readonly job: Job<S> } & (
  | {
      readonly type: 'finished'
      readonly record: RecordOf<'StepFinished'>
      readonly result: NodeResult<S>
      readonly stateAfter: S
    }
  | { readonly type: 'failed'; readonly error: string }
  | { readonly type: 'paused'; readonly questions: readonly string[] }
)

/** Keeps the notes of a step's own worktree apart from those that its node makes. */
const OWN_KEY = '(worktree)'

const Result = t.partial(
  {
    stateUpdate: t.UnknownRecord,
    goto: t.union([t.string, list(t.string)]),
    signals: list(t.union([t.string, Signal])),
    message: t.string,
  },
  'an object',
)

const execute = async <S>(
  run: Run,
  schedule: Schedule<S>,
  job: Job<S>,
  pause: Pause,
): Promise<NodeResult<S>> => {
  const node = schedule.nodeOf(job.nodeId)
  const { maxAttempts = 1, backoffMs = 0, backoffMultiplier = 2 } = node.retry ?? {}
  const failedTries = match(t.number, run.ledger.note(job.step, TRIES_KEY)?.value) ?? 0
  for (let attempt = failedTries + 1; ; attempt++) {
    try {
      return (await node.execute(contextFor(run, job, attempt, pause, ''))) ?? {}
    } catch (error) {
      if (attempt >= maxAttempts || run.signal.aborted) throw error
      run.ports.emit(job.step, {
        type: 'error',
        content: `Try ${attempt} of ${maxAttempts} failed: ${messageOf(error)}`,
      })
      await run.ledger.commit([{ type: 'Noted', step: job.step, key: TRIES_KEY, value: attempt }])
      await sleep(backoffMs * backoffMultiplier ** (attempt - 1), null, { signal: run.signal })
    }
  }
}

const finished = <S>(schedule: Schedule<S>, job: Job<S>, result: NodeResult<S>): StepOutcome<S> => {
  const { signals = [], message } = checked(Result, result, 'Its result')
  const update = frozenJson<Record<string, unknown>>({ ...result.stateUpdate }, 'stateUpdate')
  const stateAfter = schedule.merge(job.state, update)
  const record = {
    type: 'StepFinished',
    step: job.step,
    update,
    next: schedule.successors(job.nodeId, result, stateAfter),
    signals: signals.map((it) =>
      t.string.is(it)
        ? { type: it, message: null, data: null }
        : frozenJson({ ...it, data: it.data ?? null }, 'signal'),
    ),
    message: announcement(schedule.nodeOf(job.nodeId).phaseName, message),
  } as const
  return { type: 'finished', job, record, result, stateAfter }
}

/** `turn` settles when the step may merge back, as false if one before it did not finish. */
const executeApart = async <S>(
  run: Run,
  schedule: Schedule<S>,
  job: Job<S>,
  pause: Pause,
  turn: Promise<boolean>,
): Promise<NodeResult<S>> => {
  const { phaseName: title = job.nodeId } = schedule.nodeOf(job.nodeId)
  const outer = contextFor(run, job, 1, pause, '')
  const { work, mergeBack } = apart(
    run,
    outer,
    String(job.step),
    { key: OWN_KEY, title },
    (inner) => execute(inner, schedule, job, pause),
  )
  const result = await work()
  await ((await turn) ? mergeBack() : pause([]))
  return result
}

/** With a `turn`, the step works in a worktree of its own. */
const runStep = <S>(
  run: Run,
  schedule: Schedule<S>,
  job: Job<S>,
  turn?: Promise<boolean>,
): Promise<StepOutcome<S>> =>
  new Promise((resolve) => {
    const pause: Pause = (questions) =>
      new Promise(() => resolve({ type: 'paused', job, questions }))
    const executed = turn
      ? executeApart(run, schedule, job, pause, turn)
      : execute(run, schedule, job, pause)
    executed
      .then((result) => finished(schedule, job, result))
      .then(resolve, (error: unknown) =>
        resolve({
          type: 'failed',
          job,
          error: `The node "${job.nodeId}" failed: ${messageOf(error)}`,
        }),
      )
  })

/** Starts a round's steps. Those that work apart merge back in order, after the ones that do not. */
export const runSteps = <S>(
  run: Run,
  schedule: Schedule<S>,
  jobs: readonly Job<S>[],
  worksApart: (job: Job<S>) => boolean,
): readonly Promise<StepOutcome<S>>[] => {
  const outcomes = jobs.filter((job) => !worksApart(job)).map((job) => runStep(run, schedule, job))
  for (const job of jobs.filter(worksApart)) {
    const turn = Promise.all([...outcomes]).then((before) =>
      before.every(({ type }) => type === 'finished'),
    )
    outcomes.push(runStep(run, schedule, job, turn))
  }
  return outcomes
}
