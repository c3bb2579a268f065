// Opens, keeps and merges the worktrees of a workflow's parallel work. Each is safe to ask for again.
import { findSide, type FromRunner, type SideResult, type TaskState } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import type { FileFact } from '../core/command.js'
import { currentSite, prepareWorktree } from '../runtime/prepare-worktree.js'
import type { Services } from '../runtime/services.js'
import { orThrow } from '../runtime/outcome.js'
import { keepFiles } from '../workspace/release.js'
import type { Site } from '../workspace/site.js'
import { mergeFiles, snapshotAfter } from '../workspace/three-way.js'
import { sideIn, type Calling } from './agent-call.js'
import { pause } from '../runtime/pause.js'

const WORKER_POLL_MS = 250

/** It resolves once a new side's start is on record, so that the sides of a round share one. */
export const callSide = async (
  services: Services,
  { state: { id, repo }, run, signal }: Calling,
  asked: Extract<FromRunner, { type: 'side' }>,
): Promise<{ readonly result: Promise<E.Either<string, SideResult>> }> => {
  const { tasks, workspace, inWorktree } = services
  const [side, parent] = [sideIn(run, asked.side) ?? '', sideIn(run, asked.parent)]
  const read = async (): Promise<TaskState> => orThrow(await tasks.read(id))
  const note = async (fact: FileFact): Promise<unknown> =>
    orThrow(await tasks.execute(id, { type: 'NoteFiles', fact }))
  const siteNamed = (name: string | null): Promise<Site> => currentSite(services, id, name, signal)
  const snapshotOf = async (name: string | null): Promise<string> =>
    workspace.snapshot(await siteNamed(name), 'parallel', signal)

  const open = async (): Promise<SideResult> => {
    const site = await inWorktree(id, side, async () =>
      prepareWorktree(services, await read(), side, signal),
    )
    return { cwd: site.path, conflicts: [] }
  }

  const keep = async (): Promise<SideResult> => {
    await note({ type: 'SnapshotTaken', side, snapshot: await snapshotOf(side) })
    return { cwd: '', conflicts: [] }
  }

  const merge = async (): Promise<SideResult> => {
    // A worker holds no lock here, and its next snapshot would replace the merge.
    while (
      (await read()).open.some(
        (it) => it.side === parent && it.claim && it.step.type === 'running',
      ) &&
      !signal.aborted
    )
      await pause(WORKER_POLL_MS, signal)
    const known = findSide((await read()).files, side)
    if (known?.conflicts === null) {
      const ours = await snapshotOf(parent)
      const { tree, conflicts } = await mergeFiles(repo, [known.start], ours, known.snapshot)
      await note({
        type: 'SideMerged',
        side,
        conflicts,
        snapshot: await snapshotAfter(repo, ours, tree, `${id}/merged`),
      })
    }
    await workspace.restore(await siteNamed(parent), signal)
    const site = await siteNamed(side)
    if ((await keepFiles(site)).removable) await workspace.remove(site)
    return { cwd: '', conflicts: findSide((await read()).files, side)?.conflicts ?? [] }
  }

  if (asked.action === 'open' && !findSide((await read()).files, side))
    await note({ type: 'SideOpened', side, parent, snapshot: await snapshotOf(parent) })
  const actions = { open, keep, merge: () => inWorktree(id, parent, merge) }
  return { result: actions[asked.action]().then(E.right) }
}
