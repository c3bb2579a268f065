// Everything through which features reach the world. A feature names the ports that it uses.
import type { RequestListener } from 'node:http'
import type {
  Answer,
  Catalog,
  Machine,
  ProgramQueries,
  Query,
  TurnHost,
  WarmPrograms,
} from '@baton/agents'
import type {
  RaceCommand,
  RaceFact,
  RaceState,
  ReplayCommand,
  ReplayFact,
  ReplayState,
  RunTurn,
  ScheduleCommand,
  ScheduleFact,
  ScheduleState,
  TaskState,
} from '@baton/domain'
import type { Forge } from '@baton/forge'
import type { Repositories, Worktree } from '@baton/git'
import type { KeyedQueue } from '@baton/process'
import type { Agent, AgentInfo, SkippedFile, TaskSummary, WorkflowInfo } from '@baton/shared'
import type { ModelInfo } from '@baton/shared/internal'
import type { Store } from '@baton/store'
import type { Router } from 'express'
import type { Fallible } from '../engine/failure.js'
import type { ActivityWriter } from './activity-writer.js'
import type { Occupants } from './occupants.js'
import type { SnapshotRunner } from './snapshot-runner.js'
import type { ListedStreams } from './stream-kinds.js'
import type { TaskEffectRun, Tasks } from './tasks.js'

/** What the server was started with. */
export interface ServerSettings {
  readonly version: string
  readonly demo: boolean
  /** The repository of tasks that name none. It is trusted without asking. */
  readonly repo: string | null
  readonly dataDir: string
  readonly maxAgents: number
  /** Guards the API, and signs the tokens of turns. */
  readonly token: string
  /** The address that it listens on. */
  readonly host: string
  readonly url: string
  /** Answers a request that came in another way than through `url`. */
  readonly answer: RequestListener
  /** The built program that holds a shell's terminal. */
  readonly shellProgram: string
  /** For work that goes on after the client that asked for it has left. */
  readonly stopping: AbortSignal
}

/** The agents that a repository's tasks can use. `repo` is a path on this server. */
export interface AgentDirectory {
  readonly isTrusted: (repo: string) => Fallible<boolean>
  readonly list: (repo: string | null) => Fallible<Catalog>
  readonly find: (repo: string | null, name: string) => Fallible<AgentInfo>
  /** The agent as a handoff records it. */
  readonly resolve: (repo: string, name: string) => Fallible<Agent>
  readonly resolveIfNamed: (repo: string, name?: string | null) => Fallible<Agent | null>
}

export interface ProgramPlace {
  readonly provider: string
  /** The checkout whose trust decides if the settings in `cwd` may load. */
  readonly repo: string | null
  readonly cwd: string
}

/** The agent programs on this server, between turns. Null means that the provider cannot say. */
export interface Programs {
  readonly ask: <A>(
    place: ProgramPlace,
    ask: (program: ProgramQueries, query: Query) => Answer<A> | undefined,
    signal: AbortSignal,
  ) => Fallible<A | null>
  /** The list may be some minutes old, or at most `maxAgeMs`. */
  readonly models: (
    provider: string,
    repo: string | null,
    maxAgeMs?: number,
  ) => Fallible<readonly ModelInfo[] | null>
}

/** A workflow with all that it imports, so that a run keeps the version that it began with. */
export type Bundle = Readonly<Record<'hash' | 'code', string>>

export interface LoadedWorkflow {
  readonly info: WorkflowInfo
  readonly bundle: Bundle
}

export interface WorkflowList {
  readonly workflows: readonly LoadedWorkflow[]
  readonly skipped: readonly SkippedFile[]
}

export interface WorkflowDirectory {
  readonly list: (repo: string | null) => Fallible<WorkflowList>
  readonly find: (repo: string, name: string) => Fallible<LoadedWorkflow>
}

/** Brings `unmerged` and `unpushed` up to date with the repository. */
export interface StandingChecks {
  readonly task: (task: TaskState) => Fallible<TaskState>
  /** Looks only at the branches that the tasks were merged into. True if a task has changed. */
  readonly list: (summaries: readonly TaskSummary[]) => Promise<boolean>
}

export interface RepoForge extends Forge {
  /** The git remote that leads to it, if there is one. */
  readonly remote: string | null
}

/** Each repository's forge. `repo` is a path on this server. */
export interface Forges {
  /** Null where it has none. A forge that has no token is a failure. */
  readonly find: (repo: string, signal: AbortSignal) => Fallible<RepoForge | null>
  readonly require: (repo: string, signal: AbortSignal) => Fallible<RepoForge>
  /** For each repository, why the latest look for labelled issues left some without a task. */
  readonly labelProblems: Map<string, string>
}

/** A worktree that was made ahead of time, and is now a task's. */
export interface TakenSpare {
  readonly path: string
  /** The setup command that has run in it. */
  readonly setup: string | null
  /** What that and the copying of files have shown. */
  readonly activity: readonly Parameters<TurnHost['emit']>[0][]
  /** Call it when the task has recorded the worktree, or has failed to. */
  readonly settle: () => Promise<void>
}

/** Worktrees that are made and set up before a task needs one. None of these rejects. */
export interface Spares {
  /** Puts a spare on the branch and the base of `wanted`. Null if there is none that is fresh. */
  readonly take: (wanted: Worktree, signal: AbortSignal) => Promise<TakenSpare | null>
  /** Has one made in the background for the next task like this one, where that saves time. */
  readonly restock: (like: Worktree, baseBranch: string | null) => void
  /** Removes them all, and gives the paths of those that were ready. */
  readonly clean: (dryRun?: boolean) => Promise<readonly string[]>
}

/** Runs turns on other machines. */
export interface WorkerPool {
  readonly runTurn: (ports: AllPorts, run: TaskEffectRun<RunTurn>) => Fallible<unknown>
  /** What a server does for its workers, under `/worker`. */
  readonly router: (ports: AllPorts) => Router
  readonly isReachable: () => Promise<boolean>
}

export interface AllPorts {
  readonly store: Store
  readonly tasks: Tasks
  readonly races: ListedStreams<RaceState, RaceFact, RaceCommand>
  readonly replays: ListedStreams<ReplayState, ReplayFact, ReplayCommand>
  readonly schedules: ListedStreams<ScheduleState, ScheduleFact, ScheduleCommand>
  readonly forges: Forges
  readonly snapshots: SnapshotRunner
  readonly activity: ActivityWriter
  readonly agents: AgentDirectory
  readonly programs: Programs
  readonly workflows: WorkflowDirectory
  readonly repos: Repositories
  readonly standing: StandingChecks
  /** Lets one job at a time use a worktree. */
  readonly worktreeQueue: KeyedQueue
  readonly occupants: Occupants
  /** These two are null on a server that runs for one command only. */
  readonly warmPrograms: WarmPrograms | null
  readonly spares: Spares | null
  readonly machine: Machine
  /** Null when turns run on this server. */
  readonly workers: WorkerPool | null
  readonly server: ServerSettings
  /** Tells the person who runs the server about a fault that no request can be answered with. */
  readonly report: (error: unknown) => void
}

export type Ports<Name extends keyof AllPorts> = Pick<AllPorts, Name>
