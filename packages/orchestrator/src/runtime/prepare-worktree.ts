import { evolve, type TaskState } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { placeAttachments } from '../workspace/attachments.js'
import { furnish } from '../workspace/furnish.js'
import { isCurrent, siteOf, type Site } from '../workspace/site.js'
import type { Services } from './services.js'
import { orThrow } from './outcome.js'
import { readConfig, type Config } from '../workspace/config.js'
import { insist } from './pause.js'
import { commitTree, git } from '../workspace/git.js'
import { keep } from '../workspace/snapshot.js'

/** A git host that is away for a minute does not fail the task. */
const FETCH_PAUSES_MS = [1000, 4000, 15_000, 40_000]

const create = async (
  { workspace, tasks, repos, queue }: Services,
  state: TaskState,
  signal: AbortSignal,
): Promise<void> => {
  await insist(
    () => repos.refresh(state.repo),
    signal,
    (failures) => FETCH_PAUSES_MS[failures],
  )
  signal.throwIfAborted()
  const fact = { ...(await workspace.plan(state)), onWorkers: queue !== null }
  const site = requireSite(evolve(state, { seq: state.seq, at: state.updatedAt, fact }))
  if (!queue) {
    // A crash may have left a half-made worktree here. No agent has worked in it.
    await workspace.remove(site)
    // Its branch may be at an older base, and a merge from there would undo what came since.
    if (!state.files.base) await git(state.repo, ['update-ref', '-d', `refs/heads/${fact.branch}`])
    await workspace.restore(site, signal)
  }
  const noted = await tasks.execute(state.id, { type: 'NoteFiles', fact })
  if (E.isLeft(noted) && noted.left.kind === 'not_found') await workspace.remove(site)
}

const noteSnapshot = (
  tasks: Services['tasks'],
  site: Site,
  side: string | null,
  snapshot: string,
): Promise<unknown> =>
  tasks.hold(site.taskId, async (state, execute) =>
    // A worker may have sent a newer one meanwhile.
    snapshot === site.snapshot || siteOf(state, side)?.snapshot !== site.snapshot
      ? E.right(state)
      : execute({ type: 'NoteFiles', fact: { type: 'SnapshotTaken', side, snapshot } }),
  )

/** Puts on record what a workflow's own code has written on this server, for other machines to see. */
export const recordFolder = async (
  { tasks, workspace }: Services,
  taskId: string,
  side: string | null,
): Promise<void> => {
  const site = siteOf(orThrow(await tasks.read(taskId)), side)
  if (site && isCurrent(site))
    await noteSnapshot(tasks, site, side, await workspace.snapshot(site, 'step'))
}

/** A worker begins from a snapshot, so a task that has none gets one of its base. */
export const recordBase = async ({ tasks }: Services, taskId: string): Promise<void> => {
  const site = requireSite(orThrow(await tasks.read(taskId)))
  const { repo, base, snapshot } = site
  if (snapshot) return
  const commit = await commitTree(repo, `${base}^{tree}`, [base], 'Snapshot at the start')
  await noteSnapshot(tasks, site, null, await keep(repo, `${taskId}/start`, commit))
}

export const recordFolders = async (services: Services, taskId: string): Promise<void> => {
  const { sides } = orThrow(await services.tasks.read(taskId)).files
  for (const side of [null, ...sides.filter(({ conflicts }) => !conflicts).map(({ name }) => name)])
    await recordFolder(services, taskId, side)
}

export const configOf = async ({ agents }: Services, repo: string): Promise<Config | null> => {
  const config = await readConfig(repo, await agents.isTrusted(repo))
  if (E.isLeft(config)) throw new Error(config.left)
  return config.right
}

export const requireSite = (state: TaskState, side: string | null = null): Site => {
  const site = siteOf(state, side)
  if (!site) throw new Error('The task has no worktree.')
  return site
}

/** The worktree or side as it is on record now. A task that has none gets one. */
export const currentSite = async (
  services: Services,
  taskId: string,
  side: string | null,
  signal: AbortSignal,
): Promise<Site> => {
  const read = async (): Promise<TaskState> => orThrow(await services.tasks.read(taskId))
  return (
    siteOf(await read(), side) ??
    services.inWorktree(taskId, 'being made', async () => {
      const state = await read()
      if (!state.files.worktree) await create(services, state, signal)
      return requireSite(await read(), side)
    })
  )
}

/** Makes a worktree ready to work in. The caller holds it. */
export const prepareWorktree = async (
  services: Services,
  { id: taskId, attachments }: TaskState,
  side: string | null,
  signal: AbortSignal,
): Promise<Site> => {
  const { workspace, tasks, store, activity, machine, now } = services
  const site = await currentSite(services, taskId, side, signal)
  await workspace.restore(site, signal)
  await placeAttachments(site.path, attachments, (filename) =>
    store.readAttachment(taskId, filename),
  )
  await furnish(site, {
    ...{ machine, signal, room: activity.room, config: () => configOf(services, site.repo) },
    emit: (event) =>
      activity.add({ ...event, taskId, handoffIndex: null, phaseIndex: null, timestamp: now() }),
    note: (fact) => tasks.execute(taskId, { type: 'NoteFiles', fact }),
  })
  return site
}
