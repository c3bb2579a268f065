import type { CompletionReport } from '@baton/shared'
import type { PhaseEventType } from '@baton/shared/internal'

/** Ends a branch, as the target of `goto` or of an edge. */
export const END = '__end__'

export interface Signal {
  /** `human_input_required` pauses the run. Any other type is only recorded. */
  readonly type: string
  readonly message?: string
  readonly data?: unknown
}

export interface NodeResult<S> {
  readonly stateUpdate?: Partial<S>
  readonly goto?: string | readonly string[]
  readonly signals?: readonly (Signal | string)[]
  readonly message?: string
  /** Why the step is no success, although the run goes on. It holds until this node's next step. */
  readonly warning?: string | null
}

/** An answer that a question offers. The user may still give any other. */
export type Choice = string | { readonly label: string; readonly description?: string }

export interface EmittedEvent {
  readonly type: PhaseEventType
  readonly content: string
  readonly metadata?: Readonly<Record<string, unknown>>
}

export interface AgentRequest {
  /** One of the workflow's roles, or an agent's name. */
  readonly agent: string
  readonly prompt: string
  /** The `handoffIndex` of an earlier reply, to continue that conversation. */
  readonly continues?: number
  /** Overrides the agent's model. */
  readonly model?: string
}

export interface AgentReply {
  readonly handoffIndex: number
  readonly output: string
  readonly report: CompletionReport | null
  readonly changedFiles: boolean
}

export interface NodeContext<S> {
  /** Frozen. Return a `stateUpdate` to change it. */
  readonly state: S
  readonly prompt: string
  /** Only the task's description. `prompt` may also hold its plan. */
  readonly description: string
  readonly nodeId: string
  /** 1 at first, and one more for each retry. */
  readonly attempt: number
  /** The task's worktree, or this step's parallel worktree. */
  readonly cwd: string
  /** The repository's `.baton/config.json`. Null when the repository has one and is not trusted. */
  readonly config: Readonly<Record<string, unknown>> | null
  /** The user's reply to the latest `human_input_required`. */
  readonly humanInput: string | null
  readonly signal: AbortSignal
  readonly emit: (event: EmittedEvent) => void
  /** A recorded handoff. A step that runs again gets the same one back. Rejects if it fails. */
  readonly runAgent: (request: AgentRequest) => Promise<AgentReply>
  /**
   * Pauses the run until the user answers, and then the step runs again from its start. `options`
   * has the choices for each question, and one that is picked comes back as its label.
   */
  readonly ask: (
    questions: readonly string[],
    options?: readonly (readonly Choice[])[],
  ) => Promise<readonly string[]>
  /** Commits the JSON result of `work` under `key`, so that a step that runs again skips it. */
  readonly once: <A>(key: string, work: (context: NodeContext<S>) => A | Promise<A>) => Promise<A>
  /** Runs the jobs concurrently, as `once` does, in parallel worktrees that merge back in order. */
  readonly inParallel: <A>(jobs: readonly ParallelJob<S, A>[]) => Promise<readonly A[]>
  /** Runs another workflow durably, and gives its final state. A step may call this only once. */
  readonly runSubgraph: <T extends object>(workflow: Workflow<T>, input?: Partial<T>) => Promise<T>
}

export interface ParallelJob<S, A> {
  readonly key: string
  /** Names the job when its changes conflict. Its key by default. */
  readonly title?: string
  readonly work: (context: NodeContext<S>) => A | Promise<A>
}

export interface Retry {
  readonly maxAttempts: number
  /** The wait before the second try. 0 by default. */
  readonly backoffMs?: number
  /** 2 by default. */
  readonly backoffMultiplier?: number
}

/** The options that every node has. */
export interface NodeOptions {
  readonly id: string
  readonly phaseName?: string
  readonly phaseIcon?: string
  readonly retry?: Retry
}

export type Awaitable<A> = A | Promise<A>

export interface NodeDefinition<S> extends NodeOptions {
  readonly type: string
  readonly execute: (context: NodeContext<S>) => Awaitable<NodeResult<S> | undefined | void>
}

export interface Edge<S> {
  readonly from: string
  readonly to: string
  /** Sees the update of `from`, but none from the round's other nodes, so timing cannot matter. */
  readonly when?: (state: S) => boolean
}

type Reducers<S> = { readonly [K in keyof S]?: (current: S[K], update: S[K]) => S[K] }

export interface Workflow<S extends object> {
  readonly name: string
  readonly description?: string
  readonly initialState: S
  /** The first one starts the run. */
  readonly nodes: readonly NodeDefinition<NoInfer<S>>[]
  readonly edges?: readonly Edge<NoInfer<S>>[]
  readonly reducers?: Reducers<NoInfer<S>>
  readonly maxSteps?: number
  /** Gives each step of a round a parallel worktree: for all nodes, or for those with these ids. */
  readonly parallel?: boolean | readonly string[]
  /** The role or agent that resolves conflicts between parallel worktrees. Else the user does. */
  readonly resolver?: string
  /** Each role's default agent. The user can choose another at the start. */
  readonly roles?: Readonly<Record<string, string>>
}

export interface StepResult<S> {
  readonly runId: string
  readonly nodeId: string
  readonly state: S
  readonly result: NodeResult<S>
  /** The run's status after this step. */
  readonly status: 'running' | 'completed' | 'paused' | 'failed' | 'cancelled'
  readonly error?: string
  /** What a paused run asks. */
  readonly questions?: readonly string[]
  readonly phaseMessage?: string
  readonly phaseName?: string
  readonly phaseIcon?: string
}
