// Asks git which commit each line of a file is from.
import { commandError, inRepository, type Git } from './command.js'
import { commitOf } from './commits.js'
import { Refusal } from './error.js'
import { tasksNamedIn } from './trailer.js'

/** The reason of a refusal for a file, a line or a revision that is not there. */
export const NO_SUCH_LINE = 'no_such_line'

const MOST_RANGES = 50

/** Some lines of a file, counted from 1. Null is all of them. */
export interface Lines {
  readonly path: string
  readonly lines: readonly number[] | null
}

export interface BlamedLine {
  readonly line: number
  readonly text: string
  /** The commit that brought it, or null if it is not committed, and its place there. */
  readonly commit: string | null
  readonly from: { readonly path: string; readonly line: number }
}

const ESCAPES: Readonly<Record<string, string>> = {
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
}

/** git quotes a path as C does. Only control characters are in octal, since `core.quotePath` is off. */
const unquoted = (path: string): string =>
  path.startsWith('"')
    ? path
        .slice(1, -1)
        .replace(/\\([0-7]{3}|.)/g, (_, it: string) =>
          it.length === 3 ? String.fromCharCode(parseInt(it, 8)) : (ESCAPES[it] ?? it),
        )
    : path

const parseBlame = (output: string): readonly BlamedLine[] => {
  const paths = new Map<string, string>()
  const blamed: BlamedLine[] = []
  let header: RegExpExecArray | null = null
  for (const row of output.split('\n')) {
    header = /^([0-9a-f]{40,}) (\d+) (\d+)/.exec(row) ?? header
    const [, commit = '', fromLine, line] = header ?? []
    if (row.startsWith('filename ')) paths.set(commit, unquoted(row.slice('filename '.length)))
    if (row.startsWith('\t'))
      blamed.push({
        line: Number(line),
        text: row.slice(1).replace(/\r$/, ''),
        commit: /^0+$/.test(commit) ? null : commit,
        from: { path: paths.get(commit) ?? '', line: Number(fromLine) },
      })
  }
  return blamed
}

/** `args` end with the commit to begin from. Without one, it is the file in the checkout. */
export const runBlame = async (
  git: Git,
  { path, lines }: Lines,
  ...args: readonly string[]
): Promise<readonly BlamedLine[]> => {
  const ranges =
    lines && lines.length <= MOST_RANGES ? lines.map((line) => `-L${line},${line}`) : []
  // The user's list of commits to ignore would hand a formatter's lines to whoever wrote the ones nearby.
  const plain = ['--porcelain', '--no-textconv', '--no-ignore-revs-file']
  const ran = await git
    .with({ config: ['core.quotePath=false', 'core.commitGraph=false'] })
    .run(['blame', ...plain, ...ranges, ...args, '--', path])
  const missing =
    /^fatal: (no such path .*|.* has only \d+ lines?|Cannot lstat .*|.*is outside repository)/m.exec(
      ran.stderr,
    )
  if (missing) throw new Refusal(NO_SUCH_LINE, `git has no such line: ${missing[1]}.`)
  if (ran.code !== 0) throw commandError('git blame failed:', ran)
  const wanted = lines && new Set(lines)
  return parseBlame(ran.stdout).filter(({ line }) => wanted?.has(line) ?? true)
}

export const requireCommit = async (git: Git, rev: string): Promise<string> => {
  const commit = /^-|\0/.test(rev) ? null : await commitOf(git, rev)
  if (!commit) throw new Refusal(NO_SUCH_LINE, `${git.cwd} has no commit "${rev}".`)
  return commit
}

/** A null `rev` reads the file in the checkout. */
export const blameLines = inRepository(
  async (git, asked: Lines & { readonly rev: string | null }) => {
    const commit = await requireCommit(git, asked.rev ?? 'HEAD')
    return runBlame(git, asked, ...(asked.rev ? [commit] : []))
  },
)

export interface CommitFacts {
  readonly commit: string
  readonly parents: readonly string[]
  readonly subject: string
  readonly author: string
  readonly authoredAtMs: number
  readonly committedAtMs: number
  /** What a rebase or a cherry-pick keeps of it. */
  readonly identity: string
  /** The tasks that its trailers name. */
  readonly taskIds: readonly string[]
}

/** `revisions` are as `git log` takes them. */
export const logCommits = async (
  git: Git,
  revisions: readonly string[],
  ...flags: readonly string[]
): Promise<readonly CommitFacts[]> => {
  if (revisions.length === 0) return []
  const format = '--format=%H%n%P%n%at%n%ct%n%ae%n%an%n%s%n%B'
  const input = `${revisions.join('\n')}\n`
  const records = await git.list(
    ['log', '-z', '--no-notes', '--encoding=UTF-8', format, ...flags, '--stdin'],
    { input },
  )
  return records.map((record) => {
    const [
      commit = '',
      parents = '',
      authored,
      committed,
      email,
      author = '',
      subject = '',
      ...body
    ] = record.split('\n')
    return {
      commit,
      parents: parents.split(' ').filter(Boolean),
      subject,
      author,
      authoredAtMs: Number(authored) * 1000,
      committedAtMs: Number(committed) * 1000,
      identity: `${authored} ${email} ${subject}`,
      taskIds: tasksNamedIn(body.join('\n')),
    }
  })
}

export const describeCommits = inRepository((git, commits: readonly string[]) =>
  logCommits(git, commits, '--no-walk'),
)
