import type { Page, PhaseEvent, Settings, TaskSummary } from '@baton/shared'
import type { Entry, Lane } from '@baton/shared/internal'

/** Activity as it is written. `raw` is the program's own line, where that adds to `content`. */
export type NewActivity = Omit<PhaseEvent, 'id'> & {
  readonly taskId: string
  readonly raw?: string
}

/** A request that carried an Idempotency-Key. */
export interface KeyedRequest {
  readonly key: string
  readonly fingerprint: string
}

/** Everything that one decision writes. It is stored whole or not at all. */
export interface Commit {
  readonly taskId: string
  /** The task after the entries. A run of the library's executor is on no board, and has none. */
  readonly summary?: TaskSummary
  /** The first entry's `seq` must follow the last one stored. */
  readonly entries: readonly Entry[]
  /** Events that must not be lost apart from the facts. */
  readonly activity?: readonly NewActivity[]
  readonly request?: KeyedRequest
  /** The contents of the attachments that the entries add, by name. */
  readonly attachments?: ReadonlyMap<string, Uint8Array>
  /** Another task's activity up to a time, less one handoff's, to copy ahead of `activity`. */
  readonly inherits?: { readonly taskId: string; readonly until: string; readonly except: number }
}

/** A row of the store-wide log. Positions only grow, and none is used twice. */
export type LogRow = { readonly position: number; readonly taskId: string } & (
  | { readonly kind: 'fact'; readonly entry: Entry }
  | { readonly kind: 'activity'; readonly event: PhaseEvent }
  | { readonly kind: 'deleted' }
)

export interface LogQuery {
  readonly after: number
  /** Only this task's rows. */
  readonly taskId?: string
  /** Only this task's activity, beside every task's other rows. */
  readonly focus?: string
}

export interface PageQuery {
  readonly cursor?: string
  readonly limit: number
}

export interface TaskQuery extends PageQuery {
  readonly statuses?: readonly string[]
  readonly lane?: Lane
  readonly idPrefix?: string
  readonly words?: readonly string[]
}

export interface ActivityQuery extends PageQuery {
  readonly handoffIndex?: number
  readonly phaseIndex?: number
  /** Only events that belong to no handoff. */
  readonly ownOnly?: boolean
  readonly order?: 'oldest' | 'newest'
  /** Put each event's raw line in `metadata.raw`. */
  readonly raw?: boolean
}

/** The log. A function resolves once its change is durable, and rejects when storage fails. */
export interface Store {
  readonly append: (commit: Commit) => Promise<'appended' | 'conflict'>
  readonly readFacts: (taskId: string, after?: number, limit?: number) => Promise<readonly Entry[]>
  readonly appendActivity: (events: readonly NewActivity[]) => Promise<void>
  readonly readActivity: (taskId: string, query: ActivityQuery) => Promise<Page<PhaseEvent>>
  readonly countActivity: (
    taskId: string,
    phaseIndex: number,
  ) => Promise<{ count: number; lastId: number }>
  /** The next rows, and the position up to which the log was searched for them. */
  readonly readLog: (query: LogQuery) => Promise<{ rows: readonly LogRow[]; reached: number }>
  readonly lastPosition: () => Promise<number>
  /** Calls `listener` whenever the log has grown, until the result is called. */
  readonly watch: (listener: () => void) => () => void

  readonly readSummary: (taskId: string) => Promise<TaskSummary | null>
  readonly listTasks: (query: TaskQuery) => Promise<Page<TaskSummary>>
  /** The tasks that are busy, least recently changed first. */
  readonly busyTasks: () => Promise<readonly string[]>
  readonly deleteTask: (taskId: string) => Promise<void>
  readonly readAttachment: (
    taskId: string,
    filename: string,
  ) => Promise<Uint8Array<ArrayBuffer> | null>
  readonly findRequest: (key: string) => Promise<{ fingerprint: string; taskId: string } | null>

  /** A workflow's code, under its hash. */
  readonly writeBundle: (hash: string, code: string) => Promise<void>
  readonly readBundle: (hash: string) => Promise<string | null>

  readonly readSettings: () => Promise<Settings>
  readonly writeSettings: (settings: Settings) => Promise<void>
  readonly isTrusted: (repo: string) => Promise<boolean>
  readonly setTrusted: (repo: string, trusted: boolean) => Promise<void>
  readonly close: () => Promise<void>
}
