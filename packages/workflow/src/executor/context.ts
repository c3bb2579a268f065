// Builds the NodeContext that a node's `execute` is given.
import {
  decode,
  list,
  struct,
  Text,
  withDefault,
  type QuestionOptions,
} from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { findDuplicate } from '../definition/define.js'
import { frozenJson } from '../definition/json.js'
import type { Awaitable, NodeContext, StepResult, Workflow } from '../definition/types.js'
import { resolveConflicts } from './conflicts.js'
import type { Journal, Ports } from './journal.js'

type TaskFields = 'prompt' | 'description' | 'cwd' | 'config' | 'signal'

export interface RunOptions extends Pick<NodeContext<unknown>, TaskFields> {
  readonly id: string
  readonly journal: Journal
  readonly ports: Ports
}

/** What the steps of a run share. A subgraph or a parallel worktree gets a changed copy. */
export interface Run extends RunOptions {
  /** The attempts of the steps around a subgraph, such as `2>`, so that a retry gets new handoffs. */
  readonly outerAttempts: string
  /** The name of the parallel worktree at `cwd`, or null in the task's own worktree. */
  readonly worktree: string | null
  readonly resolver?: string
  /** Runs a subgraph inside the step `parent`. */
  readonly runScope: <T extends object>(
    run: Run,
    workflow: Workflow<T>,
    state: T,
    parent: number,
  ) => AsyncIterable<StepResult<T>>
}

export interface StepInput<S> extends Pick<NodeContext<S>, 'nodeId' | 'state' | 'humanInput'> {
  readonly step: number
}

export interface Attempt<S> {
  readonly input: StepInput<S>
  readonly attempt: number
  /** Ends the step as paused. The promise never settles, so a node's `catch` cannot swallow it. */
  readonly pause: () => Promise<never>
}

const SUBGRAPH_KEY = 'subgraph'

const Event = t.intersection([
  t.type({ type: Text, content: t.string }),
  t.partial({ metadata: t.UnknownRecord }),
])

/** Workflows are not type-checked, so a wrong argument is thrown back to the node that passed it. */
const checkArgument = <A>(codec: t.Decoder<unknown, A>, value: unknown, what: string): A => {
  const result = decode(codec, value, 'it')
  if (E.isLeft(result)) throw new Error(`${what} is not valid: ${result.left}`)
  return result.right
}

const Choices = list(
  list(t.union([Text, struct({ label: Text, description: withDefault(t.string, '') })])),
)

const optionsOf = (questions: readonly string[], given: unknown): readonly QuestionOptions[] => {
  const choices = checkArgument(Choices, given ?? [], 'The list of options')
  return choices.slice(0, questions.length).map((offered) => ({
    options: offered.map((it) => (typeof it === 'string' ? { label: it, description: '' } : it)),
    multiple: false,
  }))
}

/** Splits a job into its work in a parallel worktree, and the merge back into that of `outer`. */
export const inParallelWorktree = <S, A>(
  run: Run,
  outer: NodeContext<S>,
  { worktree, key, title = key }: { worktree: string; key: string; title?: string },
  work: (inner: Run) => Awaitable<A>,
): { readonly work: () => Promise<A>; readonly mergeBack: () => Promise<unknown> } => ({
  work: () =>
    outer.once(key, async () => {
      const { cwd } = await run.ports.parallelWorktree('open', worktree, run.worktree)
      const value = await work({ ...run, cwd, worktree })
      await run.ports.parallelWorktree('keep', worktree, run.worktree)
      return value
    }),
  mergeBack: () =>
    outer.once(`${key} (merge)`, async (context) => {
      const { conflicts } = await run.ports.parallelWorktree('merge', worktree, run.worktree)
      await resolveConflicts(context, run.resolver, title, conflicts)
    }),
})

/**
 * The key of a call to `runAgent` or `ask` is `prefix`, the attempt and the call's number, such as
 * `build/1.0` inside `once('build')`. A step that runs again makes the same keys, and so finds its
 * earlier handoffs and answers.
 */
export const createContext = <S>(run: Run, current: Attempt<S>, prefix = ''): NodeContext<S> => {
  const { journal, ports, prompt, description, cwd, config, signal } = run
  const { input, attempt, pause } = current
  const { step, nodeId, state, humanInput } = input
  let callCount = 0
  let subgraphCount = 0
  const nextKey = (): string => `${prefix}${attempt}.${callCount++}`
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
      checkArgument(Event, event, 'The event')
      const metadata = event.metadata && frozenJson(event.metadata, 'metadata')
      ports.emit(step, { type: event.type, content: event.content, metadata })
    },
    runAgent: async (request) => {
      checkArgument(t.type({ agent: Text, prompt: Text }), request, 'The request for an agent')
      return ports.runAgent(step, run.outerAttempts + nextKey(), request, run.worktree)
    },
    ask: async (asked, choices) => {
      const questions = checkArgument(list(Text), asked, 'The list of questions')
      const options = optionsOf(questions, choices)
      const key = nextKey()
      const answers = questions.length === 0 ? [] : journal.answers(step, key)
      if (answers?.length === questions.length) return answers
      // A program that uses the library, or a journal of format 1, may give one text for all of them.
      if (answers) return questions.map(() => answers.join('\n'))
      const isAsked = journal.unanswered().some((it) => it.step === step && it.key === key)
      if (!isAsked) await journal.commit([{ type: 'Asked', step, key, questions, options }])
      return pause()
    },
    once: async <A>(name: string, work: (context: NodeContext<S>) => Awaitable<A>) => {
      const key = `${prefix}${name}/`
      const saved = journal.note(step, key)
      // The cast is safe: this same `work` gave the saved value.
      if (saved) return frozenJson(saved.value ?? null, name) as A
      const result = await work(createContext(run, current, key))
      const value = frozenJson(result ?? null, `the result of "${name}"`)
      await journal.commit([{ type: 'Noted', step, key, value }])
      return value as A
    },
    inParallel: async (jobs) => {
      const duplicate = findDuplicate(jobs.map(({ key }) => key))
      if (duplicate !== undefined) throw new Error(`two jobs have the key "${duplicate}"`)
      const parts = jobs.map((job) => {
        const key = `${prefix}${job.key}/`
        return inParallelWorktree(run, context, { ...job, worktree: `${step} ${key}` }, (inner) =>
          job.work(createContext(inner, current, key)),
        )
      })
      const results = parts.map(({ work }) => work())
      // Let the other jobs finish before one's failure is thrown, so that a resume repeats only it.
      await Promise.allSettled(results)
      const values = await Promise.all(results)
      for (const { mergeBack } of parts) await mergeBack()
      return values
    },
    runSubgraph: async (workflow, overrides) => {
      const value = `${prefix}${subgraphCount++}`
      const saved = journal.note(step, SUBGRAPH_KEY)
      if (subgraphCount > 1 || (saved && saved.value !== value))
        throw new Error('A step can run only one subgraph. Give each a step of its own.')
      if (!saved) await journal.commit([{ type: 'Noted', step, key: SUBGRAPH_KEY, value }])
      const inner = { ...run, outerAttempts: `${run.outerAttempts}${attempt}>` }
      const initialState = { ...workflow.initialState, ...overrides }
      for await (const result of run.runScope(inner, workflow, initialState, step)) {
        if (result.status === 'completed') return result.state
        if (result.status === 'paused') return pause()
        if (result.status !== 'running') throw new Error(result.error ?? 'It was cancelled.')
      }
      throw new Error(`The workflow "${workflow.name}" stopped without a result.`)
    },
  }
  return context
}
