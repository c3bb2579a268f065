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
  /**
   * For activity from another machine. It conflicts unless the task's last fact is `seq`, and it is
   * left out if its sender's batch with this number, or a later one, has been stored.
   */
  readonly batch?: { readonly sender: string; readonly number: number; readonly seq: number }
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

export type ShelfKind = 'request' | 'mark' | 'bundle' | 'settings' | 'trust' | 'agent' | 'worker'

/** Small JSON values by kind and key. One that was put with a task's id goes with that task. */
export interface Shelf {
  readonly get: (kind: ShelfKind, key: string) => Promise<string | null>
  readonly list: (
    kind: ShelfKind,
  ) => Promise<
    readonly { readonly key: string; readonly value: string; readonly taskId: string | null }[]
  >
  readonly put: (
    kind: ShelfKind,
    key: string,
    value: string,
    taskId?: string | null,
  ) => Promise<void>
  readonly remove: (kind: ShelfKind, key: string) => Promise<void>
}

/** What a store has only where several servers can use it. */
export interface Sharing {
  /** While this is false, the store's functions wait for the database. */
  readonly isUp: () => boolean
  /** The git objects that a commit adds to those named before it. */
  readonly writePack: (commit: string, bytes: Uint8Array) => Promise<void>
  readonly readPack: (commit: string) => Promise<Uint8Array | null>
  readonly hasPack: (commit: string) => Promise<boolean>
  /** Says which Temporal namespace this server uses, if any. Gives a living server's that differs. */
  readonly join: (namespace: string | null) => Promise<{ readonly namespace: string | null } | null>
  /** Whether this server now owns the task, and so performs its effects. */
  readonly claim: (taskId: string) => Promise<boolean>
  readonly release: (taskId: string) => Promise<void>
  /** Says that this server lives. Gives the tasks that it owns, and the busy ones that no living server does. */
  readonly beat: () => Promise<{
    readonly owned: readonly string[]
    readonly orphans: readonly string[]
  }>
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
  /** False when the task's last fact is no longer `seq`. */
  readonly deleteTask: (taskId: string, seq: number) => Promise<boolean>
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
  readonly shelf: Shelf
  readonly sharing: Sharing | null
  readonly close: () => Promise<void>
}
