import { existsSync } from 'node:fs'
import { askGit } from './git.js'
import { isCurrent, isIntact, isLink, type Site } from './site.js'
import { takeSnapshot, unkeptPaths } from './snapshot.js'
import { extname } from 'node:path'

export interface Kept {
  readonly snapshot: string | null
  /** The ref that keeps the files. */
  readonly keptRef: string | null
  /** False when the folder holds something that git does not. */
  readonly removable: boolean
  /** Tells the user where the files are. */
  readonly detail: string
}

/** Puts a worktree's files under a ref that stays, so that its folder may go. */
export const keepFiles = async (site: Site): Promise<Kept> => {
  const { taskId, repo, path } = site
  const isThere = existsSync(path) && !isLink(path)
  if (isThere && !isIntact(path)) {
    const detail = `Its files stay in ${path}, which git no longer knows as a worktree.`
    return { snapshot: null, keptRef: null, removable: false, detail }
  }
  const wasCurrent = isCurrent(site)
  const own = isThere ? await takeSnapshot(path, `${taskId}/last`) : null
  const snapshot = wasCurrent ? own : site.snapshot
  const keptRef = `refs/baton/${taskId}/kept${site.branch ? '' : extname(path)}`
  if (
    !existsSync(repo) ||
    (await askGit(repo, ['update-ref', keptRef, snapshot ?? site.base])) === null
  )
    return {
      snapshot,
      keptRef: null,
      removable: !isThere,
      detail: isThere ? `Its files stay in ${path}.` : 'Its files were already gone.',
    }
  const unkept = own ? await unkeptPaths(path, own) : []
  const detail =
    unkept.length > 0
      ? `Its files stay in ${path}, because git cannot keep all of them: ${unkept.slice(0, 10).join(', ')}.`
      : `Its files are kept in ${repo}, except those that git ignores. To get them back, run: git branch restored ${keptRef}`
  return { snapshot, keptRef, removable: unkept.length === 0, detail }
}
