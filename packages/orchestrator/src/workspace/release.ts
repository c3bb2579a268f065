import { existsSync } from 'node:fs'
import type { TaskState } from '@baton/shared/internal'
import { askGit } from './git.js'
import { unkeptPaths, takeSnapshot } from './snapshot.js'
import { isIntact, removeWorktree } from './worktree.js'

export interface Release {
  /** The ref that keeps the task's files. */
  readonly keptRef: string | null
  /** Tells the user where the files are. */
  readonly detail: string
}

/** Removes a task's worktree, but only once git holds all its files that are not ignored. */
export const releaseWorktree = async ({
  id,
  repo,
  worktree,
  lastSnapshot,
}: TaskState): Promise<Release> => {
  if (!worktree) return { keptRef: null, detail: 'It had no files.' }
  const { path } = worktree
  const keptRef = `refs/baton/${id}/kept`
  const howTo = `Its files are kept in ${repo}, except those that git ignores. To get them back, run: git branch restored ${keptRef}`
  if (!existsSync(path)) {
    const commit = lastSnapshot ?? worktree.base.commit
    const kept = existsSync(repo) && (await askGit(repo, ['update-ref', keptRef, commit])) !== null
    await removeWorktree(repo, path)
    return kept
      ? { keptRef, detail: howTo }
      : { keptRef: null, detail: 'Its files were already gone.' }
  }
  if (!isIntact(path))
    return {
      keptRef: null,
      detail: `Its files stay in ${path}, which git no longer knows as a worktree.`,
    }
  const unkept = await unkeptPaths(path, await takeSnapshot(path, `${id}/kept`))
  if (unkept.length > 0)
    return {
      keptRef,
      detail: `Its files stay in ${path}, because git cannot keep all of them: ${unkept.slice(0, 10).join(', ')}.`,
    }
  await removeWorktree(repo, path)
  return { keptRef, detail: howTo }
}
