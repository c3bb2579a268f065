// Reads the branches of a pull request from their remote, and merges what others have put there.
import { createHash } from 'node:crypto'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { commandError, inRepository, linesOf, withGit } from './command.js'
import { commitAsUser, commitOf, commitTree, isAncestor, pinCommit } from './commits.js'
import { Refusal, type GitTask } from './error.js'
import { folderQueue } from './queues.js'
import { mergeCommits } from './three-way.js'
import { snapshotUpdate } from './update.js'
import type { Work } from './work.js'

export type Remote = Readonly<Record<'name' | 'url', string>>

/** The remote with this name. Without one: `upstream`, as a fork has, then `origin`, then the first. */
export const findRemote = inRepository(
  async (git, asked: string | null): Promise<Remote | null> => {
    const names = linesOf(await git.output(['remote']))
    const name = asked ?? ['upstream', 'origin'].find((it) => names.includes(it)) ?? names[0]
    if (!name) return null
    // As it was written, since `insteadOf` may lead to a mirror.
    return { name, url: (await git.outputOrNull(['config', `remote.${name}.url`])) ?? name }
  },
)

type RemoteBranch = Readonly<Record<'remote' | 'branch' | 'refFolder', string>>

/** Gives the branch's tip, or null if the remote has no such branch. It moves no branch of the user's. */
export const fetchBranch = inRepository(
  async (git, { remote, branch, refFolder }: RemoteBranch) => {
    const name = createHash('sha256').update(`${remote} ${branch}`).digest('hex').slice(0, 12)
    const ref = `refs/baton/${refFolder}/fetched-${name}`
    const flags = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules']
    const fetch = async (): Promise<string | null> => {
      const fetched = await git.run([
        'fetch',
        ...flags,
        '--',
        remote,
        `+refs/heads/${branch}:${ref}`,
      ])
      if (fetched.code === 0) return commitOf(git, ref)
      if (/couldn't find remote ref/i.test(fetched.stderr)) return null
      throw commandError(`git could not fetch ${branch} from ${remote}:`, fetched)
    }
    return folderQueue(`fetches in ${git.cwd}`, fetch, git.signal)
  },
)

type Pair = Readonly<Record<'ours' | 'theirs', string>>

/** False if the repository lacks either. */
export const hasInHistory = inRepository((git, { ours, theirs }: Pair) =>
  isAncestor(git, theirs, ours),
)

export const findParent = inRepository((git, commit: string) => commitOf(git, `${commit}^`))

export const findConflicts = inRepository(
  async (git, { ours, theirs }: Pair) => (await mergeCommits(git, ours, theirs)).conflicts,
)

/** As `snapshotUpdate`, for work that is all in the commit `ours`. The two merge by their own history. */
export const snapshotWithCommits = (
  work: Work,
  { ours, theirs, branch }: Pair & { readonly branch: string },
  signal: AbortSignal,
): ReturnType<typeof snapshotUpdate> =>
  TE.flatMap(
    withGit(work.repo, signal, (git) =>
      commitTree(git, `${ours}^{tree}`, [ours], 'Snapshot of a push'),
    ),
    (snapshot) => {
      const committed = { ...work, snapshot, merges: [] }
      return snapshotUpdate(
        { work: committed, target: { branch, tip: theirs }, message: '', anyway: false },
        signal,
      )
    },
  )

/** A commit that has both a local branch and its remote's. No branch moves. */
export const joinWithRemote = (
  repo: string,
  { ours, theirs, branch, refFolder }: Pair & Omit<RemoteBranch, 'remote'>,
  signal: AbortSignal,
): GitTask<string> =>
  withGit(repo, signal, async (git) => {
    if (await isAncestor(git, theirs, ours)) return ours
    if (await isAncestor(git, ours, theirs)) return theirs
    const { tree, conflicts } = await mergeCommits(git, ours, theirs)
    if (conflicts.length > 0)
      throw new Refusal(
        'conflict',
        `Your ${branch} conflicts with the one on the forge. Pull it.`,
        { files: conflicts },
      )
    const joined = await commitAsUser(git, tree, [ours, theirs], `Merge ${branch} from the forge`)
    return pinCommit(git, `${refFolder}/joined`, joined)
  })

const TEMPLATE = /^((\.github|\.gitea|docs)\/)?pull_request_template(\.md|\.txt)?$/i

/** The pull request template that a commit has, as bytes. It is empty if there is none. */
export const readTemplate = inRepository(async (git, commit: string) => {
  const paths = await git.list([
    'ls-tree',
    '-z',
    '--name-only',
    commit,
    '--',
    '.',
    '.github/',
    '.gitea/',
    'docs/',
  ])
  const path = paths.find((it) => TEMPLATE.test(it))
  const chunks: Buffer[] = []
  if (path)
    await git.run(['cat-file', 'blob', `${commit}:${path}`], {
      onOutput: (chunk) => chunks.push(chunk),
    })
  return Buffer.concat(chunks)
})
