// Reads the tasks that one request asks about, each once, and finds those behind a commit.
import { fileHistoryOf, type FileHistory, type TaskEntry } from '@baton/domain'
import { isCommitOfTask, type CommitFacts, type TaskFiles } from '@baton/git'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, recoverFrom, skip, type Fallible } from '../../engine/failure.js'
import type { Ports } from '../../ports/ports.js'
import type { LocalTask } from '../../ports/tasks.js'
import { searchRecord, type Search } from '../search/search.js'
import { workSourceOf } from '../worktrees/locate.js'

/** How many handoffs' changes to a file are looked at, for a commit that names no task. */
const MOST_CANDIDATES = 200
/** git keeps whole seconds, and a forge has a clock of its own. */
const CLOCK_SLACK_MS = 60_000

export type WhyPorts = Ports<'store' | 'tasks' | 'repos' | 'server'>

export interface TaskRecord {
  readonly task: LocalTask
  readonly entries: readonly TaskEntry[]
  readonly history: FileHistory
  /** Null if no agent has worked on it. */
  readonly files: TaskFiles | null
}

export interface Records {
  /** Null if there is no such task. */
  readonly read: (taskId: string) => Fallible<TaskRecord | null>
  /** The ids of the tasks whose work a commit has. `path` is a file that it changed. */
  readonly tasksBehind: (commit: CommitFacts, path: string) => Fallible<readonly string[]>
}

const remembered = <A>(read: (key: string) => Fallible<A>): ((key: string) => Fallible<A>) => {
  const known = new Map<string, ReturnType<Fallible<A>>>()
  return (key) => () => {
    const result = known.get(key) ?? read(key)()
    known.set(key, result)
    return result
  }
}

export const recordsFor = (
  { store, tasks, repos }: WhyPorts,
  repo: string,
  signal: AbortSignal,
): Records => {
  const read = remembered((id): Fallible<TaskRecord | null> =>
    pipe(
      tasks.open(id, signal),
      TE.bindTo('task'),
      TE.bind('entries', ({ task }) => tasks.readEntries(id, 0, task.seq)),
      TE.map(({ task, entries }) => {
        const [history, work] = [fileHistoryOf(entries), workSourceOf(task)]
        const graph = new Map(
          [...history.versions].map(([commit, { parents }]) => [commit, parents]),
        )
        return { task, entries, history, files: work && { work, graph } }
      }),
      recoverFrom('not_found', skip),
    ),
  )

  const tasksThatMention = remembered((text) => {
    const accepts: Search['accepts'] = ({ kind }, task) =>
      (kind === 'path' || kind === 'commit') && task.repo === repos.addressOf(repo)
    return pipe(
      fromPromise(() => searchRecord(store, { text, accepts, limit: MOST_CANDIDATES }, signal)),
      TE.map(({ items }) => [...new Set(items.map(({ taskId }) => taskId))]),
    )
  })

  const hasMade =
    (commit: CommitFacts) =>
    (id: string): Fallible<boolean> =>
      TE.flatMap(read(id), (record): Fallible<boolean> => {
        if (
          !record?.files ||
          Date.parse(record.task.createdAt) > commit.authoredAtMs + CLOCK_SLACK_MS
        )
          return TE.right(false)
        const delivered = record.history.deliveries.map((it) => it.commit)
        return isCommitOfTask(record.files.work, { commit, delivered }, signal)
      })

  /** A task that is gone may be here under another id, as an import. */
  const namedBy = ({ commit, taskIds }: CommitFacts): Fallible<readonly string[]> =>
    TE.flatMap(TE.traverseSeqArray(read)(taskIds), (records) =>
      records.includes(null)
        ? TE.map((others: readonly string[]) => [...new Set([...taskIds, ...others])])(
            tasksThatMention(commit),
          )
        : TE.right(taskIds),
    )

  return {
    read,
    tasksBehind: (commit, path) =>
      commit.taskIds.length > 0
        ? namedBy(commit)
        : pipe(
            TE.traverseSeqArray(tasksThatMention)([commit.commit, path]),
            TE.map((found) => [...new Set(found.flat())]),
            TE.flatMap((ids) =>
              TE.map((made: readonly boolean[]) => ids.filter((_, at) => made[at]))(
                TE.traverseSeqArray(hasMade(commit))(ids),
              ),
            ),
          ),
  }
}
