import { randomUUID } from 'node:crypto'
import { defineWorkflow } from './define.js'
import { drive } from './drive.js'
import { inMemory, inSqlite, type Journal } from './journals.js'
import { openLedger, type Ports } from './ledger.js'
import { SIGNAL_KEY } from './rounds.js'
import type { AgentReply, AgentRequest, EmittedEvent, StepResult, Workflow } from './types.js'

export interface ExecutorOptions {
  /** The path of a SQLite file, which makes runs durable. Without it they are kept in memory. */
  readonly database?: string
  /** `FULL` by default. `NORMAL` is quicker, and can lose the last steps to a power cut. */
  readonly synchronous?: 'FULL' | 'NORMAL'
  /** Stands in for Baton's agents. `key` is the same when a step that was interrupted asks again. */
  readonly runAgent?: (
    request: AgentRequest & { readonly key: string },
  ) => Promise<Pick<AgentReply, 'output'> & Partial<AgentReply>>
  readonly onEvent?: (event: EmittedEvent) => void
  readonly cwd?: string
  readonly config?: Readonly<Record<string, unknown>>
}

export interface StreamOptions<S> {
  /** Laid over the workflow's own, for a new run. */
  readonly initialState?: Partial<S>
  readonly abortSignal?: AbortSignal
  /** The name that the run is stored under. */
  readonly workflowName?: string
  readonly prompt?: string
  /** An id that has been used before goes on with that run. */
  readonly runId?: string
  /** For the questions of a paused run. */
  readonly answers?: readonly string[]
}

export interface GraphExecutor<S> {
  readonly stream: (options?: StreamOptions<S>) => AsyncGenerator<StepResult<S>>
  readonly close: () => Promise<void>
}

/** Going on with a run that a signal has paused is itself the answer. */
const answered = async (
  journal: Journal,
  given: readonly string[] | undefined,
): Promise<Journal['past']> => {
  const [asked] = openLedger(journal.past, journal.commit).unanswered()
  const answers = given ?? (asked?.key === SIGNAL_KEY ? [] : null)
  if (!asked || !answers) return journal.past
  const record = { type: 'Answered', step: asked.step, key: asked.key, answers } as const
  await journal.commit([record])
  return [...journal.past, record]
}

export const createExecutor = <S extends object>(
  definition: Workflow<S>,
  options: ExecutorOptions = {},
): GraphExecutor<S> => {
  const workflow = defineWorkflow(definition)
  const journals =
    options.database === undefined ? inMemory() : inSqlite(options.database, options.synchronous)
  const { cwd = process.cwd(), config = {}, runAgent, onEvent } = options
  let handoffs = 0

  async function* stream(asked: StreamOptions<S> = {}): AsyncGenerator<StepResult<S>> {
    const { runId: id = randomUUID(), prompt = '', abortSignal } = asked
    const journal = await journals.open(id, asked.workflowName ?? workflow.name)
    const ports: Ports = {
      commit: journal.commit,
      emit: (step, event) => {
        journal.emit(step, event)
        onEvent?.(event)
      },
      side: async () => ({ cwd, conflicts: [] }),
      runAgent: async (step, key, request) => {
        if (!runAgent)
          throw new Error('Outside Baton there are no agents. Give createExecutor a runAgent.')
        const agent =
          new Map(Object.entries(workflow.roles ?? {})).get(request.agent) ?? request.agent
        const reply = await runAgent({ ...request, agent, key: `${id} ${step} ${key}` })
        return { handoffIndex: handoffs++, report: null, changedFiles: true, ...reply }
      },
    }
    // A caller that stops reading early must not leave a round's other nodes running.
    const stop = new AbortController()
    const abort = (): void => stop.abort()
    if (abortSignal?.aborted) abort()
    abortSignal?.addEventListener('abort', abort)
    try {
      const initialState = { ...workflow.initialState, ...asked.initialState }
      const past = await answered(journal, asked.answers)
      yield* drive(workflow, {
        id,
        prompt,
        description: prompt,
        cwd,
        config,
        ports,
        past,
        initialState,
        signal: stop.signal,
      })
    } finally {
      abortSignal?.removeEventListener('abort', abort)
      abort()
    }
  }

  return { stream, close: journals.close }
}
