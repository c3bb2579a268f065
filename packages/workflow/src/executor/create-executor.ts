import { randomUUID } from 'node:crypto'
import { defineWorkflow } from '../definition/define.js'
import type {
  AgentReply,
  AgentRequest,
  EmittedEvent,
  StepResult,
  Workflow,
} from '../definition/types.js'
import { SIGNAL_KEY, type Journal, type Ports } from './journal.js'
import { runWorkflow } from './run-workflow.js'
import { memoryStorage, sqliteStorage } from './storage.js'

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
  /** For a new run: fields that replace those of the workflow's `initialState`. */
  readonly initialState?: Partial<S>
  readonly abortSignal?: AbortSignal
  /** The name that the run is stored under. */
  readonly workflowName?: string
  readonly prompt?: string
  /** Give the id of an earlier run to resume it. */
  readonly runId?: string
  /** The answers to a paused run's questions. */
  readonly answers?: readonly string[]
}

export interface GraphExecutor<S> {
  readonly stream: (options?: StreamOptions<S>) => AsyncGenerator<StepResult<S>>
  readonly close: () => Promise<void>
}

/** Answers the first open question. A signal's pause needs no answers: resuming ends it. */
const recordAnswers = async (journal: Journal, given?: readonly string[]): Promise<void> => {
  const [asked] = journal.unanswered()
  const answers = given ?? (asked?.key === SIGNAL_KEY ? [] : null)
  if (asked && answers)
    await journal.commit([{ type: 'Answered', step: asked.step, key: asked.key, answers }])
}

export const createExecutor = <S extends object>(
  definition: Workflow<S>,
  options: ExecutorOptions = {},
): GraphExecutor<S> => {
  const workflow = defineWorkflow(definition)
  const { database, synchronous, cwd = process.cwd(), config = {}, runAgent, onEvent } = options
  const storage = database === undefined ? memoryStorage() : sqliteStorage(database, synchronous)
  let handoffCount = 0

  async function* stream(request: StreamOptions<S> = {}): AsyncGenerator<StepResult<S>> {
    const { runId: id = randomUUID(), prompt = '', abortSignal } = request
    const { journal, emit } = await storage.open(id, request.workflowName ?? workflow.name)
    const ports: Ports = {
      emit: (step, event) => {
        emit(step, event)
        onEvent?.(event)
      },
      parallelWorktree: async () => ({ cwd, conflicts: [] }),
      runAgent: async (step, key, { agent: role, ...rest }) => {
        if (!runAgent)
          throw new Error('Outside Baton there are no agents. Give createExecutor a runAgent.')
        const agent = new Map(Object.entries(workflow.roles ?? {})).get(role) ?? role
        const reply = await runAgent({ ...rest, agent, key: `${id} ${step} ${key}` })
        return { handoffIndex: handoffCount++, report: null, changedFiles: true, ...reply }
      },
    }
    // A caller that stops reading early must not leave a round's other nodes running.
    const stop = new AbortController()
    const signal = abortSignal ? AbortSignal.any([abortSignal, stop.signal]) : stop.signal
    try {
      const initialState = { ...workflow.initialState, ...request.initialState }
      await recordAnswers(journal, request.answers)
      const task = { id, prompt, description: prompt, cwd, config }
      yield* runWorkflow(workflow, initialState, { ...task, journal, ports, signal })
    } finally {
      stop.abort()
    }
  }

  return { stream, close: storage.close }
}
