// What a node is given to work with.
import { decode, list, Text } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { resolveConflicts } from './conflicts.js'
import { frozenJson } from './json.js'
import type { Ledger, Ports } from './ledger.js'
import type { NodeContext, ParallelJob, Workflow } from './types.js'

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
  /** The worktree that `cwd` is, or null for the task's own. */
  readonly side: string | null
  readonly resolver: string | undefined
  /** Runs a workflow inside a step, to its last state, or to the questions that pause it. */
  readonly nest: <T extends object>(
    workflow: Workflow<T>,
    state: T,
    parent: number,
    within: Run,
  ) => Promise<{ state: T } | { questions: readonly string[] }>
}

export interface Job<S> {
  readonly step: number
  readonly nodeId: string
  readonly state: S
  readonly humanInput: string | null
}

const SUBGRAPH_KEY = 'subgraph'

export const checked = <A>(codec: t.Decoder<unknown, A>, value: unknown, what: string): A => {
  const result = decode(codec, value, 'it')
  if (E.isLeft(result)) throw new Error(`${what} is not valid: ${result.left}`)
  return result.right
}

const Event = t.intersection([
  t.type({ type: Text, content: t.string }),
  t.partial({ metadata: t.UnknownRecord }),
])

/** A pause leaves the node's promise pending for good, so that no `catch` in it can swallow one. */
export type Pause = (questions: readonly string[]) => Promise<never>

/** A job in a worktree of its own, as its two halves. `outer` is the context in the worktree around it. */
export const apart = <S, A>(
  run: Run,
  outer: NodeContext<S>,
  side: string,
  { key, title = key }: Omit<ParallelJob<S, A>, 'work'>,
  work: (inner: Run) => A | Promise<A>,
): { readonly work: () => Promise<A>; readonly mergeBack: () => Promise<unknown> } => {
  return {
    work: () =>
      outer.once(key, async () => {
        const { cwd } = await run.ports.side('open', side, run.side)
        const value = await work({ ...run, cwd, side })
        await run.ports.side('keep', side, run.side)
        return value
      }),
    mergeBack: () =>
      outer.once(`${key} (merge)`, async (inner) =>
        resolveConflicts(
          inner,
          run.resolver,
          title,
          (await run.ports.side('merge', side, run.side)).conflicts,
        ),
      ),
  }
}

/** Calls are known by their order within `scope`, which is the same when the step runs again. */
export const contextFor = <S>(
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
  const context: NodeContext<S> = {
    state,
    nodeId,
    attempt,
    humanInput,
    prompt,
    description,
    cwd,
    config,
    signal,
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
      return ports.runAgent(
        step,
        `${run.outerTries}${scope}${attempt}.${calls++}`,
        request,
        run.side,
      )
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
    inParallel: async (jobs) => {
      const twin = jobs.find(({ key }, at) => jobs.findIndex((other) => other.key === key) !== at)
      if (twin) throw new Error(`two jobs have the key "${twin.key}"`)
      const parts = jobs.map((it) =>
        apart(run, context, `${step} ${scope}${it.key}/`, it, (inner) =>
          it.work(contextFor(inner, job, attempt, pause, `${scope}${it.key}/`)),
        ),
      )
      const results = parts.map(({ work }) => work())
      // A failure waits for the others, so that a resume has only that job left to do.
      await Promise.allSettled(results)
      const values = await Promise.all(results)
      for (const { mergeBack } of parts) await mergeBack()
      return values
    },
    runSubgraph: async (workflow, input) => {
      const [value, known] = [`${scope}${subgraphs++}`, ledger.note(step, SUBGRAPH_KEY)]
      if (subgraphs > 1 || (known && known.value !== value))
        throw new Error('A step can run only one subgraph. Give each a step of its own.')
      if (!known) await ledger.commit([{ type: 'Noted', step, key: SUBGRAPH_KEY, value }])
      const end = await run.nest(workflow, { ...workflow.initialState, ...input }, step, {
        ...run,
        outerTries: `${run.outerTries}${attempt}>`,
      })
      return 'state' in end ? end.state : pause(end.questions)
    },
  }
  return context
}
