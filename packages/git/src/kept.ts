// The refs that keep the files of worktrees that were removed, and the way back from them.
import { inRepository, linesOf, withGit } from './command.js'
import { tipOf } from './commits.js'
import type { GitTask } from './error.js'

export interface KeptRef {
  readonly refFolder: string
  readonly ref: string
  readonly commit: string
  /** When the files were last changed. */
  readonly at: string
  /** The branch that `restoreKept` makes. */
  readonly branch: string
}

/** Each kept state has a name of its own, so restoring one is never in the way of another. */
export const restoredBranch = (refFolder: string, commit: string): string =>
  `restored-${refFolder.slice(0, 8)}-${commit.slice(0, 7)}`

export const listKept = (repo: string, signal: AbortSignal): GitTask<readonly KeptRef[]> =>
  withGit(repo, signal, async (git) => {
    const format = '--format=%(refname) %(objectname) %(creatordate:unix)'
    const patterns = ['refs/baton/*/kept', 'refs/baton/*/kept.*']
    return linesOf(await git.output(['for-each-ref', format, ...patterns])).map((line) => {
      const [ref = '', commit = '', seconds] = line.split(' ')
      const [refFolder = '', at] = [
        ref.split('/')[2],
        new Date(Number(seconds) * 1000).toISOString(),
      ]
      return { refFolder, ref, commit, at, branch: restoredBranch(refFolder, commit) }
    })
  })

/** Makes a branch of kept files, and gives its name. One that has been made before, and has since moved, stays as it is. */
export const restoreKept = inRepository(
  async (git, { branch, commit }: Pick<KeptRef, 'branch' | 'commit'>): Promise<string> => {
    for (let number = 1; ; number++) {
      const name = number === 1 ? branch : `${branch}-${number}`
      if (!(await tipOf(git, name))) await git.run(['update-ref', `refs/heads/${name}`, commit, ''])
      const tip = await tipOf(git, name)
      if (!tip) throw new Error(`git could not make the branch ${name} in ${git.cwd}.`)
      if (tip === commit) return name
    }
  },
)
