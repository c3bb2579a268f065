// A worker's repositories and worktrees. They are a cache: the servers have everything in them that counts.
import { existsSync } from 'node:fs'
import { mkdir, rm } from 'node:fs/promises'
import { basename, join } from 'node:path'
import {
  askGit,
  beginIndex,
  confinedTo,
  folderFor,
  git,
  isIntact,
  keyedQueue,
} from '@baton/orchestrator/for-cluster'
import {
  linkWorktree,
  receive,
  removeWorktree,
  setFiles,
  type protocol,
  type Site,
} from '@baton/orchestrator/for-cluster'

/** Idle worktrees that are kept, so that a task's next turn here finds what its setup made. */
const KEPT = 32
const COMMITS_TOLD = 20

type Files = protocol.Assignment['files']

export interface Folders {
  /** Lends `use` a worktree with exactly the snapshot's files. `fetch` gets what a holder of `have` lacks. */
  readonly withWorktree: <A>(
    taskId: string,
    files: Files,
    fetch: (have: readonly string[]) => Promise<Uint8Array>,
    use: (site: Site) => Promise<A>,
  ) => Promise<A>
}

export const openFolders = async (dataDir: string): Promise<Folders> => {
  const inOrder = keyedQueue()
  const idle = new Map<string, Site>()
  await rm(join(dataDir, 'worktrees'), { recursive: true, force: true })

  const getObjects = async (
    taskId: string,
    repo: string,
    { base, snapshot }: Files,
    fetch: (have: readonly string[]) => Promise<Uint8Array>,
  ): Promise<void> => {
    const newest = async (refs: string): Promise<readonly string[]> =>
      (
        await git(repo, [
          'for-each-ref',
          `--count=${COMMITS_TOLD}`,
          '--sort=-creatordate',
          '--format=%(objectname)',
          refs,
        ])
      )
        .split('\n')
        .filter(Boolean)
    const take = async (): Promise<void> => {
      const own = await newest(`refs/baton/${taskId}`)
      if (own.includes(snapshot)) return
      await receive(
        repo,
        `${taskId}/given`,
        snapshot,
        await fetch([...own, ...(await newest('refs/baton/bases'))]),
      )
    }
    if (existsSync(join(repo, 'refs/baton/bases', base))) return take()
    // The first task of a base may bring a whole history, which the others wait for.
    return inOrder(repo, async () => {
      if (!existsSync(join(repo, 'HEAD'))) {
        await mkdir(repo, { recursive: true })
        await git(repo, [
          'init',
          '--quiet',
          '--bare',
          `--object-format=${base.length > 40 ? 'sha256' : 'sha1'}`,
        ])
      }
      await take()
      await askGit(repo, ['update-ref', `refs/baton/bases/${base}`, base])
    })
  }

  /** Whatever an attempt that was lost has left in the folder goes. */
  const checkOut = async (site: Site, snapshot: string): Promise<void> => {
    const { repo, path, branch } = site
    const isNew = !isIntact(path)
    if (isNew) await inOrder(repo, () => linkWorktree(site))
    if (!isNew && branch)
      await git(path, ['symbolic-ref', 'HEAD', `refs/heads/${branch}`], confinedTo(path))
    await git(path, ['update-ref', 'HEAD', `${snapshot}^`], confinedTo(path))
    await (isNew ? beginIndex(path, true) : git(path, ['reset', '--quiet'], confinedTo(path)))
    await setFiles(path, snapshot)
  }

  return {
    withWorktree: (taskId, files, fetch, use) => {
      const { address, folder, ...commits } = files
      const site = {
        ...commits,
        taskId,
        repo: join(dataDir, 'repos', folderFor(address)),
        path: join(dataDir, 'worktrees', basename(folder)),
      }
      idle.delete(site.path)
      return inOrder(site.path, async () => {
        try {
          await getObjects(taskId, site.repo, files, fetch)
          // A turn that was killed may have left a lock, or worse.
          await checkOut(site, files.snapshot).catch(async () => {
            await inOrder(site.repo, () => removeWorktree(site.repo, site.path))
            await checkOut(site, files.snapshot)
          })
          return await use(site)
        } finally {
          idle.set(site.path, site)
          for (const { repo, path } of [...idle.values()].slice(0, -KEPT)) {
            idle.delete(path)
            inOrder(path, () => inOrder(repo, () => removeWorktree(repo, path))).catch(
              () => undefined,
            )
          }
        }
      })
    },
  }
}
