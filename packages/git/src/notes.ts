// Reads and writes the notes under refs/notes/ai, and finds commits by their trailer.
import { logCommits, requireCommit, type CommitFacts } from './blame.js'
import { inRepository, linesOf } from './command.js'
import { batonIdentity, emptyTree } from './commits.js'
import { listChanges } from './patches.js'
import { trailerOf } from './trailer.js'

const NOTES = ['notes', '--ref=refs/notes/ai']

/** The commits of a revision or range that name a task, newest first, and those of them that have a note. */
export const listTaskCommits = inRepository(async (git, range: string) => {
  const [from, to] = range.includes('..') ? range.split('..') : [null, range]
  const ends = [
    await requireCommit(git, to || 'HEAD'),
    ...(from ? [`^${await requireCommit(git, from)}`] : []),
  ]
  const commits = await logCommits(git, ends, '--fixed-strings', `--grep=${trailerOf('').trim()}`)
  const noted = linesOf(await git.output([...NOTES, 'list'])).map((line) => line.split(' ')[1])
  return { commits: commits.filter(({ taskIds }) => taskIds.length > 0), noted: new Set(noted) }
})

/** The text files to which a commit adds lines. */
export const filesWrittenIn = inRepository(async (git, { commit, parents }: CommitFacts) =>
  (await listChanges(git, parents[0] ?? (await emptyTree(git)), commit))
    .filter(({ additions }) => additions > 0)
    .map(({ path }) => path),
)

export const writeNote = inRepository(
  async (git, { commit, text }: Record<'commit' | 'text', string>) => {
    await git.output([...NOTES, 'add', '--file=-', commit], { input: text, env: batonIdentity })
  },
)

/** Whether a commit of the branch names the task. */
export const branchHasTask = inRepository(
  async (git, { branch, taskId }: Record<'branch' | 'taskId', string>) => {
    const query = ['log', '-1', '--format=%H', '--fixed-strings', `--grep=${trailerOf(taskId)}`]
    return Boolean(await git.outputOrNull([...query, `refs/heads/${branch}`, '--']))
  },
)
