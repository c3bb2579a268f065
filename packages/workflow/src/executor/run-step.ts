// Runs a node, with its retries, and gives the outcome. The caller commits that outcome.
import { setTimeout as sleep } from 'node:timers/promises'
import { Signal } from '@baton/domain/workflow-protocol'
import { decode, list, match, messageOf, nullable } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { frozenJson } from '../definition/json.js'
import type { NodeDefinition, NodeResult } from '../definition/types.js'
import { createContext, inParallelWorktree } from './context.js'
import type { Attempt, Run, StepInput } from './context.js'
import { ATTEMPTS_KEY } from './journal.js'
import type { Finish, Scope } from './rounds.js'
import type { Scheduler } from './scheduler.js'

export type StepOutcome<S> = { readonly input: StepInput<S> } & (
  | { type: 'finished'; record: Finish; result: NodeResult<S>; stateAfter: S }
  | { type: 'failed'; error: string }
  | { type: 'paused' }
)

/** The `once` key of a step's work in its parallel worktree. No node is likely to choose it. */
const WORKTREE_KEY = '(worktree)'

const Result = t.partial(
  {
    stateUpdate: t.UnknownRecord,
    goto: t.union([t.string, list(t.string)]),
    signals: list(t.union([t.string, Signal])),
    message: t.string,
    warning: nullable(t.string),
  },
  'an object',
)

/** Failed attempts are counted in the journal, so a restart does not give the node new ones. */
const executeWithRetries = async <S>(
  run: Run,
  node: NodeDefinition<S>,
  { input, pause }: Attempt<S>,
): Promise<NodeResult<S>> => {
  const { step } = input
  const { maxAttempts = 1, backoffMs = 0, backoffMultiplier = 2 } = node.retry ?? {}
  const failedAttempts = match(t.number, run.journal.note(step, ATTEMPTS_KEY)?.value) ?? 0
  for (let attempt = failedAttempts + 1; ; attempt++) {
    try {
      return (await node.execute(createContext(run, { input, attempt, pause }))) ?? {}
    } catch (error) {
      if (attempt >= maxAttempts || run.signal.aborted) throw error
      const content = `Try ${attempt} of ${maxAttempts} failed: ${messageOf(error)}`
      run.ports.emit(step, { type: 'error', content })
      await run.journal.commit([{ type: 'Noted', step, key: ATTEMPTS_KEY, value: attempt }])
      await sleep(backoffMs * backoffMultiplier ** (attempt - 1), null, { signal: run.signal })
    }
  }
}

/** Pauses in place of merging back if `mayMerge` resolves to false. A resume then merges. */
const executeInWorktree = async <S>(
  run: Run,
  node: NodeDefinition<S>,
  first: Attempt<S>,
  mayMerge: Promise<boolean>,
): Promise<NodeResult<S>> => {
  const worktree = `${first.input.step}`
  const job = { worktree, key: WORKTREE_KEY, title: node.phaseName ?? node.id }
  const { work, mergeBack } = inParallelWorktree(run, createContext(run, first), job, (inner) =>
    executeWithRetries(inner, node, first),
  )
  const result = await work()
  await ((await mayMerge) ? mergeBack() : first.pause())
  return result
}

const failed = <S>(input: StepInput<S>, cause: string): StepOutcome<S> => ({
  type: 'failed',
  input,
  error: `The node "${input.nodeId}" failed: ${cause}`,
})

/** A named phase's message always reads `[Phase Name] Text`. */
const phaseMessage = (phaseName?: string, message?: string): string | null => {
  if (phaseName === undefined) return message ?? null
  const prefix = `[${phaseName}]`
  let text = message?.trim() ?? ''
  while (text.startsWith(prefix)) text = text.slice(prefix.length).trimStart()
  return `${prefix} ${text || 'Completed.'}`
}

const outcomeOf = <S>(
  scheduler: Scheduler<S>,
  input: StepInput<S>,
  result: NodeResult<S>,
): StepOutcome<S> => {
  const decoded = decode(Result, result, 'it')
  if (E.isLeft(decoded)) return failed(input, `Its result is not valid: ${decoded.left}`)
  const update = frozenJson<Record<string, unknown>>({ ...result.stateUpdate }, 'stateUpdate')
  const state = scheduler.merge(input.state, update)
  if (E.isLeft(state)) return failed(input, state.left)
  const next = scheduler.successors(input.nodeId, result, state.right)
  if (E.isLeft(next)) return failed(input, next.left)
  const signals = (decoded.right.signals ?? []).map((it) =>
    t.string.is(it)
      ? { type: it, message: null, data: null }
      : frozenJson({ ...it, data: it.data ?? null }, 'signal'),
  )
  const { step, nodeId } = input
  const message = phaseMessage(scheduler.nodeOf(nodeId).phaseName, decoded.right.message)
  const warning = decoded.right.warning?.trim() || null
  const record: Finish = {
    type: 'StepFinished',
    step,
    update,
    next: next.right,
    signals,
    message,
    warning,
  }
  return { type: 'finished', input, record, result, stateAfter: state.right }
}

/** With `mayMerge`, the step runs in a parallel worktree. Whatever the node throws fails the step. */
const runStep = <S>(
  { run, scheduler }: Scope<S>,
  input: StepInput<S>,
  mayMerge?: Promise<boolean>,
): Promise<StepOutcome<S>> =>
  new Promise((resolve) => {
    const node = scheduler.nodeOf(input.nodeId)
    const pause = (): Promise<never> => new Promise(() => resolve({ type: 'paused', input }))
    const first = { input, attempt: 1, pause }
    const executed = mayMerge
      ? executeInWorktree(run, node, first, mayMerge)
      : executeWithRetries(run, node, first)
    executed
      .then((result) => outcomeOf(scheduler, input, result))
      .then(resolve, (error: unknown) => resolve(failed(input, messageOf(error))))
  })

/**
 * Starts the unfinished steps of a round. A step with a parallel worktree merges it back once the
 * steps without one, and those listed before it, have finished.
 */
export const startSteps = <S>(
  scope: Scope<S>,
  inputs: readonly StepInput<S>[],
  roundSize: number,
): readonly Promise<StepOutcome<S>>[] => {
  const { parallel = false } = scope.workflow
  const hasWorktree = ({ nodeId }: StepInput<S>): boolean =>
    roundSize > 1 && (typeof parallel === 'boolean' ? parallel : parallel.includes(nodeId))
  const outcomes = inputs.filter((it) => !hasWorktree(it)).map((it) => runStep(scope, it))
  for (const input of inputs.filter(hasWorktree)) {
    const mayMerge = Promise.all(outcomes).then((all) => all.every((it) => it.type === 'finished'))
    outcomes.push(runStep(scope, input, mayMerge))
  }
  return outcomes
}
