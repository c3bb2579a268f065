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
}

export interface EmittedEvent {
  readonly type: PhaseEventType
  readonly content: string
  readonly metadata?: Readonly<Record<string, unknown>>
}

export interface AgentRequest {
  /** One of the workflow's roles, or an agent's name. */
  readonly agent: string
  readonly prompt: string
  /** The `handoffIndex` of an earlier reply, to go on with that conversation. */
  readonly continues?: number
  /** In place of the agent's own. */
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
  /** The task's description alone, where `prompt` may also hold its plan. */
  readonly description: string
  readonly nodeId: string
  /** From 1, counting the tries that `retry` allows. */
  readonly attempt: number
  /** The task's worktree, or this step's own. */
  readonly cwd: string
  /** The repository's `.baton/config.json`. Null when the repository has one and is not trusted. */
  readonly config: Readonly<Record<string, unknown>> | null
  /** The user's reply to the latest `human_input_required`. */
  readonly humanInput: string | null
  readonly signal: AbortSignal
  readonly emit: (event: EmittedEvent) => void
  /** A recorded handoff. A step that runs again gets the same one back. Rejects if it fails. */
  readonly runAgent: (request: AgentRequest) => Promise<AgentReply>
  /** Pauses the run until the user answers, and then the step runs again from its start. */
  readonly ask: (questions: readonly string[]) => Promise<readonly string[]>
  /** Commits the JSON result of `work` under `key`, so that a step that runs again skips it. */
  readonly once: <A>(key: string, work: (context: NodeContext<S>) => A | Promise<A>) => Promise<A>
  /** Runs jobs at once, each as `once` does and in a worktree of its own, and merges those back in order. */
  readonly inParallel: <A>(jobs: readonly ParallelJob<S, A>[]) => Promise<readonly A[]>
  /** Runs another workflow inside this step, durably, and gives its last state. Once in a step. */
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

/** What every node and every factory takes. */
export interface NodeBasics {
  readonly id: string
  readonly phaseName?: string
  readonly phaseIcon?: string
  readonly retry?: Retry
}

export type Awaitable<A> = A | Promise<A>

export interface NodeDefinition<S> extends NodeBasics {
  readonly type: string
  readonly execute: (context: NodeContext<S>) => Awaitable<NodeResult<S> | undefined | void>
}

export interface Edge<S> {
  readonly from: string
  readonly to: string
  /** Sees the round's state with the update of `from` alone, so timing cannot change it. */
  readonly when?: (state: S) => boolean
}

export type Reducers<S> = { readonly [K in keyof S]?: (current: S[K], update: S[K]) => S[K] }

export interface Workflow<S extends object> {
  readonly name: string
  readonly description?: string
  readonly initialState: S
  /** The first one starts the run. */
  readonly nodes: readonly NodeDefinition<NoInfer<S>>[]
  readonly edges?: readonly Edge<NoInfer<S>>[]
  readonly reducers?: Reducers<NoInfer<S>>
  readonly maxSteps?: number
  /** Gives a worktree each to the steps that run side by side: all of them, or these nodes'. */
  readonly parallel?: boolean | readonly string[]
  /** The role or agent that gets the conflicts between them. Without one, the user does. */
  readonly resolver?: string
  /** The roles that the user may cast, each with its default agent. */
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
