// "Merged", "Pushed" and "Checked" are about the files and the branch as they are now. Either can change with
// no word to Baton, so a task is compared with its repository when it is read. A change goes on
// record, from where the board and every open page get it.
import { isAtWork, type TaskState } from '@baton/domain'
import { findBranch, findDoubtfulMerges, readStanding, type WorkSource } from '@baton/git'
import { keyedQueue } from '@baton/process'
import type { TaskSummary } from '@baton/shared'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import { groupBy } from 'fp-ts/lib/NonEmptyArray.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { skip, type Fallible } from '../../engine/failure.js'
import { inQueue, within } from '../../engine/waiting.js'
import type { Ports, StandingChecks } from '../../ports/ports.js'
import type { LocalTask } from '../../ports/tasks.js'
import { workSourceOf } from '../worktrees/locate.js'

/** A request waits this long for git. A check that takes longer reaches the client as an event. */
const WAIT_MS = 2000
const CHECK_LIMIT_MS = 20_000
const TASKS_REMEMBERED = 5000
const DAY_MS = 24 * 3600_000

type MergedTask = TaskSummary & { readonly merged: NonNullable<TaskSummary['merged']> }

export const standingChecks = ({
  tasks,
  repos,
  server,
}: Ports<'tasks' | 'repos' | 'server'>): StandingChecks => {
  const queue = keyedQueue()
  /** For each task, its `seq` and its branch's tip when it was last checked. */
  const checkedAt = new Map<string, string>()
  const stateOf = (seq: number, tip?: string | null): string => `${seq} ${tip}`

  const compare = (task: LocalTask, work: WorkSource, signal: AbortSignal): Fallible<TaskState> => {
    const read = readStanding(work, task.pushed?.commit ?? null, signal)
    return pipe(
      read,
      // This server's clone may not have the merge that another server has pushed.
      TE.flatMap((found) =>
        found?.unmerged && !task.unmerged && repos.isClone(work.repo)
          ? TE.flatMap(repos.refresh(work.repo, signal), () => read)
          : TE.right(found),
      ),
      TE.flatMap((found) =>
        found
          ? tasks.execute(task.id, { type: 'NoteStanding', seq: task.seq, ...found })
          : TE.right(task),
      ),
    )
  }

  const check = (id: string, signal: AbortSignal): Fallible<unknown> =>
    TE.flatMap(tasks.open(id, signal), (task) => {
      const work = isAtWork(task) ? null : workSourceOf(task)
      if (!work) return skip
      return TE.flatMap(
        findBranch(work.repo, work.baseBranch ?? 'HEAD', signal),
        (branch): Fallible<unknown> => {
          // Work that has gone nowhere yet is not worth reading again for an edit by hand.
          const hasGoneNowhere = task.unmerged && !task.merged && !task.pushed && !task.check
          if (hasGoneNowhere && checkedAt.get(id) === stateOf(task.seq, branch?.tip)) return skip
          if (checkedAt.size >= TASKS_REMEMBERED) checkedAt.clear()
          return TE.map(({ seq }: TaskState) => checkedAt.set(id, stateOf(seq, branch?.tip)))(
            compare(task, work, signal),
          )
        },
      )
    })

  const checkInTurn = (id: string): Promise<unknown> => {
    const signal = AbortSignal.any([server.stopping, AbortSignal.timeout(CHECK_LIMIT_MS)])
    return inQueue(queue, id, check(id, signal), signal)()
  }

  /** One look at a branch's log says which of its merges need a whole check. */
  const checkMergesInto = async (group: readonly MergedTask[]): Promise<void> => {
    const [first] = group
    if (!first) return
    const since = new Date(
      Math.min(...group.map(({ merged }) => Date.parse(merged.at))) - DAY_MS,
    ).toISOString()
    const merges = {
      branch: first.merged.branch,
      commits: group.map(({ merged }) => merged.commit),
      since,
    }
    const found = await findDoubtfulMerges(repos.pathOf(first.repo), merges, server.stopping)()
    if (E.isLeft(found)) return
    const { tip, doubtful } = found.right
    for (const { id, seq, merged, unmerged } of group)
      if (doubtful.includes(merged.commit) !== unmerged && checkedAt.get(id) !== stateOf(seq, tip))
        await checkInTurn(id)
  }

  return {
    task: (task) => {
      if (isAtWork(task) || !task.base) return TE.right(task)
      return TE.flatMap(
        TE.fromTask(() => within(WAIT_MS, checkInTurn(task.id))),
        () => tasks.read(task.id),
      )
    },
    list: async (summaries) => {
      const merged = summaries.filter((it): it is MergedTask => it.merged !== null && !it.busy)
      const groups = Object.values(
        groupBy(({ repo, merged }: MergedTask) => `${merged.branch} ${repo}`)(merged),
      )
      let changed = false
      const unwatch = tasks.watch(
        ({ entries }) => (changed ||= entries.some(({ fact }) => fact.type === 'StandingNoted')),
      )
      await within(WAIT_MS, Promise.all(groups.map(checkMergesInto))).finally(unwatch)
      return changed
    },
  }
}
