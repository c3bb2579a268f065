import { distinctTurns, spendingBy, spendingRow, type TaskSpending } from '@baton/domain'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise } from '../../engine/failure.js'
import { defineRoutes } from '../../http/handler.js'
import { replaysFolder } from '../replays/folders.js'
import { periodOf } from '../search/period.js'
import { addressOfRepo, type SearchPorts } from '../search/search.js'

export const spendingRoutes = defineRoutes((ports: SearchPorts) => {
  /** Each run of a replay has a repository of its own, and they count as one. */
  const withReplaysAsOne = (task: TaskSpending): TaskSpending =>
    task.repo.startsWith(`${replaysFolder(ports)}/`) ? { ...task, repo: 'replays' } : task

  return {
    usage: ({ query, signal }) =>
      pipe(
        TE.fromEither(periodOf(query)),
        TE.bindTo('period'),
        TE.bind('repo', () => addressOfRepo(ports, query.repo, signal)),
        TE.bind('tasks', () => fromPromise(ports.store.readSpending)),
        TE.map(({ period, repo, tasks }) => {
          const turns = distinctTurns(tasks.map(withReplaysAsOne)).filter(
            (turn) => (repo === null || turn.repo === repo) && period.includes(turn.at),
          )
          const items = spendingBy(query.by ?? 'day', turns, period.dayOf)
          return { items, next: null, total: spendingRow('total', turns) }
        }),
      ),
  }
})
