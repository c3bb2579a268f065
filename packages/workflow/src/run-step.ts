// Runs one node once, with its retries, and says how that went. It commits no outcome.
import { setTimeout as sleep } from 'node:timers/promises'
import {
  decode,
  list,
  match,
  messageOf,
  optionals,
  Signal,
  Text,
  type RecordOf,
} from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { frozenJson } from './json.js'
import { TRIES_KEY, type Ledger, type Ports } from './ledger.js'
import { announcement, type Schedule } from './scheduler.js'
import type { NodeContext, NodeResult, Workflow } from './types.js'

/** What all the steps of one run share. */
export interface Run extends Pick<
  NodeContext<unknown>,
  'prompt' | 'description' | 'cwd' | 'config' | 'signal'
> {
  readonly id: string
  readonly ledger: Ledger
  readonly ports: Ports
  /** In a subgraph, the tries that the steps around it are at, so that a new try gets new handoffs. */
  readonly outerTries: string
  /** Runs a workflow inside a step, to its last state, or to the questions that pause it. */
  readonly nest: <T extends object>(
    workflow: Workflow<T>,
    state: T,
    parent: number,
    outerTries: string,
  ) => Promise<{ state: T } | { questions: readonly string[] }>
}

export interface Job<S> {
  readonly step: number
  readonly nodeId: string
  readonly state: S
  readonly humanInput: string | null
}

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

const SUBGRAPH_KEY = 'subgraph'

const Result = optionals({
  stateUpdate: t.UnknownRecord,
  goto: t.union([t.string, list(t.string)]),
  signals: list(t.union([t.string, Signal])),
  message: t.string,
})

const checked = <A>(codec: t.Decoder<unknown, A>, value: unknown, what: string): A => {
  const result = decode(codec, value, 'it')
  if (E.isLeft(result)) throw new Error(`${what} is not valid: ${result.left}`)
  return result.right
}

const Event = t.intersection([
  t.type({ type: Text, content: t.string }),
  t.partial({ metadata: t.UnknownRecord }),
])

/** A pause leaves the node's promise pending for good, so that no `catch` in it can swallow one. */
type Pause = (questions: readonly string[]) => Promise<never>

/** Calls are known by their order within `scope`, which is the same when the step runs again. */
const contextFor = <S>(
  run: Run,
  job: Job<S>,
  attempt: number,
  pause: Pause,
  scope: string,
): NodeContext<S> => {
  const { ledger, ports, prompt, description, cwd, config, signal } = run
  const { step, nodeId, state, humanInput } = job
  let calls = 0
  let subgraphs = 0
  return {
    ...{ state, nodeId, attempt, humanInput, prompt, description, cwd, config, signal },
    emit: (event) => {
      checked(Event, event, 'The event')
      ports.emit(step, {
        type: event.type,
        content: event.content,
        metadata: event.metadata && frozenJson(event.metadata, 'metadata'),
      })
    },
    runAgent: async (request) => {
      checked(t.type({ agent: Text, prompt: Text }), request, 'The request for an agent')
      return ports.runAgent(step, `${run.outerTries}${scope}${attempt}.${calls++}`, request)
    },
    ask: async (asked) => {
      const questions = checked(list(Text), asked, 'The list of questions')
      const key = `${scope}${attempt}.${calls++}`
      const answers = questions.length === 0 ? [] : ledger.answers(step, key)
      // One message may answer several questions.
      if (answers)
        return answers.length === questions.length
          ? answers
          : questions.map(() => answers.join('\n'))
      const isOpen = ledger.unanswered().some((it) => it.step === step && it.key === key)
      if (!isOpen) await ledger.commit([{ type: 'Asked', step, key, questions }])
      return pause(questions)
    },
    once: async <A>(name: string, work: (context: NodeContext<S>) => A | Promise<A>) => {
      const key = `${scope}${name}/`
      const known = ledger.note(step, key)
      // The journal holds what this same `work` gave before.
      if (known) return frozenJson(known.value ?? null, name) as A
      const value = frozenJson(
        (await work(contextFor(run, job, attempt, pause, key))) ?? null,
        `the result of "${name}"`,
      )
      await ledger.commit([{ type: 'Noted', step, key, value }])
      return value as A
    },
    runSubgraph: async (workflow, input) => {
      const [value, known] = [`${scope}${subgraphs++}`, ledger.note(step, SUBGRAPH_KEY)]
      if (subgraphs > 1 || (known && known.value !== value))
        throw new Error('A step can run only one subgraph. Give each a step of its own.')
      if (!known) await ledger.commit([{ type: 'Noted', step, key: SUBGRAPH_KEY, value }])
      const end = await run.nest(
        workflow,
        { ...workflow.initialState, ...input },
        step,
        `${run.outerTries}${attempt}>`,
      )
      return 'state' in end ? end.state : pause(end.questions)
    },
  }
}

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

export const runStep = <S>(run: Run, schedule: Schedule<S>, job: Job<S>): Promise<StepOutcome<S>> =>
  new Promise((resolve) => {
    const pause: Pause = (questions) =>
      new Promise(() => resolve({ type: 'paused', job, questions }))
    execute(run, schedule, job, pause)
      .then((result) => finished(schedule, job, result))
      .then(resolve, (error: unknown) =>
        resolve({
          type: 'failed',
          job,
          error: `The node "${job.nodeId}" failed: ${messageOf(error)}`,
        }),
      )
  })
