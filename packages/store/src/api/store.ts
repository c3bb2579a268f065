import type { Entry, Fact, Passage, TaskSpending, TaskState } from '@baton/domain'
import type { Page, PhaseEvent, Settings, TaskSummary } from '@baton/shared'
import type { Lane } from '@baton/shared/internal'
import type * as t from 'io-ts'

/** Activity as it is written. `raw` is the program's own line, where that adds to `content`. */
export type NewActivity = Omit<PhaseEvent, 'id'> & {
  readonly taskId: string
  readonly raw?: string
}

/** A request that carried an Idempotency-Key. */
export interface KeyedRequest {
  readonly key: string
  readonly fingerprint: string
  /** The stream that a repeat is answered with, if that is not the one that the request changed. */
  readonly answerId?: string
}

/** Everything that one decision writes. It is stored whole or not at all. */
export interface Commit {
  readonly streamId: string
  /** The commit conflicts unless the first entry's `seq` follows the last one stored. */
  readonly entries: readonly Entry<{ readonly type: string }>[]
  /** If the stream is a task: its state after the entries, which the projections are made from. */
  readonly task?: TaskState
  /** If the stream is no task: whether it is busy after the entries. It is listed with that under the kind `stream`. */
  readonly isBusy?: boolean
  /** Events that must not be lost apart from the facts. */
  readonly activity?: readonly NewActivity[]
  readonly request?: KeyedRequest
  /**
   * For activity from another machine, which may be sent twice. The commit conflicts unless the
   * stream's last fact is `seq`. It writes nothing if the sender's batch with this number, or a
   * higher one, is already stored.
   */
  readonly batch?: { readonly sender: string; readonly number: number; readonly seq: number }
  /** The contents of the attachments that the entries add, by name. */
  readonly attachments?: ReadonlyMap<string, Uint8Array>
  /** For a fork: copies another task's activity up to the time `until`, ahead of `activity`. */
  readonly copyActivity?: {
    readonly fromTaskId: string
    readonly until: string
    readonly exceptHandoff: number
  }
}

/** A row of the store-wide log. Positions only grow, and none is used twice. */
export type LogRow = { readonly position: number; readonly taskId: string } & (
  | { readonly kind: 'fact'; readonly entry: Entry<Fact> }
  | { readonly kind: 'activity'; readonly event: PhaseEvent }
  | { readonly kind: 'deleted' }
)

export interface LogQuery {
  readonly after: number
  /** Only this task's rows. */
  readonly taskId?: string
  /** Leaves out the activity of every task but this one. */
  readonly focus?: string
}

export interface PageQuery {
  readonly cursor?: string
  readonly limit: number
}

export interface TaskQuery extends PageQuery {
  readonly statuses?: readonly string[]
  readonly lane?: Lane
  /** True gives only the busy ones. */
  readonly busy?: boolean
  /** A replay's runs are found only with one of these two. */
  readonly withReplayRuns?: boolean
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

/** `words` are folded. `before` is the id of a passage. */
export interface PassageQuery {
  readonly words: readonly string[]
  readonly before?: number
  readonly limit: number
}

export interface FoundPassage extends Omit<Passage, 'agentName'> {
  readonly id: number
  readonly taskId: string
  readonly agentName: string | null
  readonly at: string
  /** That of the row of the log which it is from. */
  readonly position: number
}

export type ActivityCount = { readonly count: number; readonly lastId: number }

export type ValueKind =
  | 'request'
  | 'bundle'
  | 'settings'
  | 'trust'
  | 'agent'
  | 'worker'
  | 'kept'
  | 'choice'
  | 'rule'
  | 'rule-uses'
  | 'stream'
  | 'passed'
  | 'spent'
  | 'issue'
  | 'pull-request'
  | 'notified'

export interface KeyValue {
  readonly key: string
  readonly value: string
  readonly streamId: string | null
}

/** Small JSON texts by kind and key. One that is put with a stream's id is deleted with the stream. */
export interface KeyValueStore {
  readonly get: (kind: ValueKind, key: string) => Promise<string | null>
  readonly list: (kind: ValueKind) => Promise<readonly KeyValue[]>
  readonly put: (
    kind: ValueKind,
    key: string,
    value: string,
    streamId?: string | null,
  ) => Promise<void>
  /** Puts the value only if the key still has `expected`, or for null has none. Gives whether it did. */
  readonly replace: (
    kind: ValueKind,
    key: string,
    expected: string | null,
    value: string,
  ) => Promise<boolean>
  readonly remove: (kind: ValueKind, key: string) => Promise<void>
}

/** What a store has only if several servers can use it at once. */
export interface ClusterStore {
  /** While this is false, the store's functions wait for the database. */
  readonly isConnected: () => boolean
  /** A pack holds the git objects that a commit adds to the task's earlier commits. */
  readonly writePack: (commit: string, bytes: Uint8Array) => Promise<void>
  readonly readPack: (commit: string) => Promise<Uint8Array | null>
  readonly hasPack: (commit: string) => Promise<boolean>
  /** Records this server's Temporal namespace, or null. Gives a live server that has another. */
  readonly registerServer: (
    namespace: string | null,
  ) => Promise<{ namespace: string | null } | null>
  /** True if this server now owns the task, and so performs its effects. */
  readonly claim: (taskId: string) => Promise<boolean>
  readonly release: (taskId: string) => Promise<void>
  /** Renews this server's lease. Gives its streams, and the busy ones that no live server owns. */
  readonly heartbeat: () => Promise<Record<'owned' | 'orphans', readonly string[]>>
}

/**
 * The log and its projections. The log holds streams of facts, and a stream whose first fact is
 * `TaskCreated` is a task. A function resolves once its change is durable, and rejects when storage
 * fails.
 */
export interface Store {
  readonly append: (commit: Commit) => Promise<'appended' | 'conflict'>
  /** The stream's entries whose `seq` is above `after`. */
  readonly readFacts: <F>(
    codec: t.Decoder<unknown, F>,
    streamId: string,
    after?: number,
    limit?: number,
  ) => Promise<readonly Entry<F>[]>
  /** Deletes all that belongs to the stream. False if its last fact is not `seq`. */
  readonly deleteStream: (streamId: string, seq: number) => Promise<boolean>

  readonly appendActivity: (events: readonly NewActivity[]) => Promise<void>
  readonly readActivity: (taskId: string, query: ActivityQuery) => Promise<Page<PhaseEvent>>
  readonly countActivity: (taskId: string, phaseIndex: number) => Promise<ActivityCount>

  /**
   * The next rows, and the position up to which the log was searched for them. No rows means that
   * the end was reached. The facts of a stream that is no task are left out.
   */
  readonly readLog: (query: LogQuery) => Promise<{ rows: readonly LogRow[]; reached: number }>
  readonly lastPosition: () => Promise<number>
  /** Calls `listener` whenever the log has grown, until the result is called. */
  readonly watch: (listener: () => void) => () => void

  /** Null only if there is no such task, even while the board is being rebuilt. */
  readonly readSummary: (taskId: string) => Promise<TaskSummary | null>
  readonly listTasks: (query: TaskQuery) => Promise<Page<TaskSummary>>
  /** All busy tasks, least recently changed first, even while the board is being rebuilt. */
  readonly busyTasks: () => Promise<readonly string[]>
  /**
   * Rebuilds the outdated projections in batches, while the store keeps answering. It resolves when
   * they are up to date or the store is closed. A server calls it once, and need not wait for it.
   * A damaged task keeps its old rows: the others are rebuilt, and then this rejects, naming it.
   */
  readonly rebuildProjections: () => Promise<void>

  /** Indexes what the log has gained, in small batches. Callers share one run. */
  readonly updateSearchIndex: () => Promise<void>
  /** The indexed passages that may have all the words, newest first. */
  readonly findPassages: (query: PassageQuery) => Promise<readonly FoundPassage[]>
  readonly agentsOfTask: (taskId: string) => Promise<readonly string[]>
  /** Of every task, deleted ones included. It waits for the projections to be rebuilt. */
  readonly readSpending: () => Promise<readonly TaskSpending[]>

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
  /** Writes them only if `mayReplace` holds for the present ones, with no write in between. Gives whether it did. */
  readonly replaceSettings: (
    settings: Settings,
    mayReplace: (present: Settings) => boolean,
  ) => Promise<boolean>
  readonly isTrusted: (repo: string) => Promise<boolean>
  readonly setTrusted: (repo: string, trusted: boolean) => Promise<void>
  readonly keyValues: KeyValueStore

  readonly cluster: ClusterStore | null
  readonly close: () => Promise<void>
}
