// Letting go of worktrees, once git holds their files.
import { existsSync } from 'node:fs'
import type { ReplyOf, Routes } from '@baton/shared'
import { isBusy, laneOf, messageOf, type TaskState } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import type { Services } from '../runtime/services.js'
import { orThrow } from '../runtime/outcome.js'
import type { Execute } from '../runtime/tasks.js'
import { keepFiles, type Kept } from '../workspace/release.js'
import { siteOf } from '../workspace/site.js'
import { taskPages } from '@baton/store'

/** Keeps and removes a task's worktree and sides. With `execute`, each snapshot is on record first. */
export const release = async (
  { workspace }: Services,
  state: TaskState,
  execute?: Execute,
): Promise<Kept> => {
  const all: Kept[] = []
  for (const side of [null, ...state.files.sides.map(({ name }) => name)]) {
    const site = siteOf(state, side)
    if (!site || (side !== null && !existsSync(site.path))) continue
    const kept = await keepFiles(site)
    const { snapshot, removable } = kept
    all.push(kept)
    const fact =
      side === null
        ? ({ type: 'WorktreeFreed', snapshot } as const)
        : snapshot && ({ type: 'SnapshotTaken', side, snapshot } as const)
    if (removable && execute && fact) orThrow(await execute({ type: 'NoteFiles', fact }))
    if (removable) await workspace.remove(site)
  }
  const [
    own = { snapshot: null, keptRef: null, removable: true, detail: 'It had no worktree.' },
    ...sides
  ] = all
  const more = sides.map(({ removable, keptRef, detail }) =>
    removable ? `\nUnmerged parallel work is in ${keptRef}` : `\n${detail}`,
  )
  return { ...own, detail: own.detail + more.join('') }
}

type Cleaned = ReplyOf<Routes['clean']>['items'][number]

export const clean = async (services: Services, dryRun: boolean): Promise<readonly Cleaned[]> => {
  const { store, tasks } = services
  const items: Cleaned[] = []
  for await (const page of taskPages(store, { lane: 'finished' })) {
    for (const { id, worktree: shown, branch } of page) {
      // Where turns run on workers, a server may still have a folder for the task's workflow.
      if (!shown && !(branch && services.queue)) continue
      await tasks.hold(id, async (state, execute) => {
        const worktree = siteOf(state)?.path ?? ''
        if (
          isBusy(state) ||
          laneOf(state.status) !== 'finished' ||
          !(shown || existsSync(worktree))
        )
          return E.right(null)
        const { removable: freed, detail } = dryRun
          ? { removable: false, detail: 'It would be freed.' }
          : await release(services, state, execute).catch((error: unknown) => ({
              removable: false,
              detail: `It stays: ${messageOf(error)}`,
            }))
        return E.right(items.push({ id, worktree, freed, detail }))
      })
    }
  }
  return items
}
