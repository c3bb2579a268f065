import { existsSync } from 'node:fs'
import { isBusy } from '@baton/domain'
import type { ReplyOf, Routes, TaskSummary } from '@baton/shared'
import { laneOf } from '@baton/shared/internal'
import { taskPages } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type { Ports } from '../../ports/ports.js'
import { worktreeOf } from '../worktrees/locate.js'
import { noWorktree } from './free.js'
import { runOperation, type RequestPorts } from './operations.js'

type Cleaned = ReplyOf<Routes['clean']>['items'][number]

/** Frees the worktrees of all finished tasks, one at a time. One that fails does not stop the rest. */
export const cleanFinishedTasks = async (
  ports: RequestPorts & Ports<'workers' | 'server'>,
  dryRun: boolean,
): Promise<readonly Cleaned[]> => {
  const signal = ports.server.stopping
  const candidates: TaskSummary[] = []
  // Where turns run on workers, a server may still have a folder for the task's workflow.
  for await (const page of taskPages(ports.store, { lane: 'finished' }))
    candidates.push(...page.filter(({ worktree, branch }) => worktree || (branch && ports.workers)))

  const free = (id: string): (() => Promise<Pick<Cleaned, 'freed' | 'detail'>>) =>
    pipe(
      runOperation(ports, { params: { id }, signal }, { type: 'free' }),
      TE.matchW(
        ({ detail }) => ({ freed: false, detail: `It stays: ${detail}` }),
        ({ kept }) => kept ?? noWorktree,
      ),
    )

  const items: Cleaned[] = []
  for (const { id, worktree: shown } of candidates) {
    const task = await ports.tasks.open(id, signal)()
    if (E.isLeft(task) || isBusy(task.right) || laneOf(task.right.status) !== 'finished') continue
    const worktree = worktreeOf(task.right)?.path ?? ''
    if (!shown && !existsSync(worktree)) continue
    const { freed, detail } = dryRun
      ? { freed: false, detail: 'It would be freed.' }
      : await free(id)()
    items.push({ id, worktree, freed, detail })
  }
  return items
}
