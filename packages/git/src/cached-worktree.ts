// Worktrees on a machine that cannot reach the repository. A bare one there is filled from packs.
import { existsSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import * as E from 'fp-ts/lib/Either.js'
import type * as TE from 'fp-ts/lib/TaskEither.js'
import { gitIn, linesOf, withGit, type Git } from './command.js'
import { commitOf } from './commits.js'
import { attempt, type GitTask } from './error.js'
import { linkFolder, removeFolder } from './link.js'
import { unpack, verifyAndPin } from './packs.js'
import { repositoryQueue } from './queues.js'
import { replacedCommits } from './replaced-commits.js'
import { isInitialized } from './repository.js'
import { rewindFiles, setAside } from './set-aside.js'
import { commitFiles, createIndex, setFiles } from './worktree-files.js'
import { gitInWorktree, isLinked, type Worktree } from './worktree.js'

const COMMITS_OFFERED = 20
const SHA1_CHARS = 40
const BASES = 'refs/baton/bases'

/** Its `repo` is a bare repository of Baton's own, such as at `clonePath`, which need not exist yet. */
export interface CachedWorktree extends Worktree {
  readonly snapshot: string
}

/** Gets a pack of the snapshot for a holder of the commits `have`. It must settle when the operation's signal aborts. */
type FetchPack = (have: readonly string[]) => TE.TaskEither<string, Uint8Array>

const newestCommits = async (git: Git, refs: string): Promise<readonly string[]> => {
  const flags = [`--count=${COMMITS_OFFERED}`, '--sort=-creatordate', '--format=%(objectname)']
  return linesOf(await git.output(['for-each-ref', ...flags, refs]))
}

const fetchObjects = async (
  git: Git,
  { repo, base, snapshot, refFolder }: CachedWorktree,
  fetchPack: FetchPack,
): Promise<void> => {
  const fetchSnapshot = async (): Promise<void> => {
    const own = await newestCommits(git, `refs/baton/${refFolder}`)
    if (own.includes(snapshot)) return
    const pack = await fetchPack([...own, ...(await newestCommits(git, BASES))])()
    if (E.isLeft(pack)) throw new Error(pack.left)
    await unpack(git, pack.right)
    await verifyAndPin(git, `${refFolder}/given`, [snapshot])
  }
  const fetchWithBase = async (): Promise<void> => {
    if (!isInitialized(repo)) {
      const format = base.length > SHA1_CHARS ? 'sha256' : 'sha1'
      await mkdir(repo, { recursive: true })
      await git.output(['init', '--quiet', '--bare', `--object-format=${format}`])
    }
    await fetchSnapshot()
    await git.run(['update-ref', `${BASES}/${base}`, base])
  }
  // The first pack for a base may bring a whole history, so other worktrees wait and then share it.
  return existsSync(join(repo, BASES, base))
    ? fetchSnapshot()
    : repositoryQueue(repo, fetchWithBase, git.signal)
}

/** A pack brings only a snapshot's own history, which after a rebase may not hold the base. */
const withKnownBase = async (
  worktree: CachedWorktree,
  signal: AbortSignal,
): Promise<CachedWorktree> => {
  const base = await commitOf(gitIn(worktree.repo, signal), worktree.base)
  return { ...worktree, base: base ?? worktree.snapshot }
}

const resetFolder = async (worktree: CachedWorktree, signal: AbortSignal): Promise<void> => {
  const { path, branch, snapshot } = worktree
  const isNew = !isLinked(path)
  await linkFolder(worktree, signal)
  const git = gitInWorktree(path, signal)
  const mayBeRewound = !isNew && (await replacedCommits(git, snapshot)).length > 0
  if (mayBeRewound) await setAside(git, snapshot)
  if (!isNew && branch) await git.output(['symbolic-ref', 'HEAD', `refs/heads/${branch}`])
  await git.output(['update-ref', 'HEAD', `${snapshot}^`])
  if (isNew) await createIndex(git, { checkOut: true })
  else await git.output(['reset', '--quiet'])
  const origin = await withKnownBase(worktree, signal)
  await (mayBeRewound ? rewindFiles : setFiles)(git, origin, snapshot)
}

/**
 * Gives the folder exactly the snapshot's files and HEAD, and fetches the objects that are missing.
 * Ignored files stay, and other edits are lost. The caller lets one job use a folder at a time.
 */
export const checkOutCachedWorktree = (
  worktree: CachedWorktree,
  fetchPack: FetchPack,
  signal: AbortSignal,
): GitTask<void> =>
  withGit(worktree.repo, signal, async (git) => {
    await fetchObjects(git, worktree, fetchPack)
    // A program that was killed in the folder may have left a lock file, or worse.
    await resetFolder(worktree, signal).catch(async () => {
      await removeFolder(worktree, signal)
      await resetFolder(worktree, signal)
    })
  })

/** As `takeSnapshot` with the label `made`, but it never changes the folder's files. */
export const snapshotCachedWorktree = (
  worktree: CachedWorktree,
  signal: AbortSignal,
): GitTask<string> =>
  attempt(signal, async () => {
    await linkFolder(worktree, signal)
    // A server's folder may have missed the rewind, and then learns of it from this snapshot.
    const replaces = await replacedCommits(gitIn(worktree.repo, signal), worktree.snapshot)
    const known = await withKnownBase(worktree, signal)
    return (await commitFiles(known, 'made', signal, replaces)).snapshot
  })
