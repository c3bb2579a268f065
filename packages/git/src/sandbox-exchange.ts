// Hands a worktree's HEAD, branch, index and merge to the sandbox's git folder, and takes them back.
// An agent can write anything in that folder, so only a git that is itself in a sandbox ever reads it.
import { existsSync, lstatSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { rm, writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import * as E from 'fp-ts/lib/Either.js'
import { GITLINK, removed, setEntries, toEntry } from './changes.js'
import { gitIn, nulEnded, type Git } from './command.js'
import { commitOf, currentBranch, tipOf } from './commits.js'
import { mergeHeadOf } from './merge-state.js'
import { packOf, unpack, verifyAndPin } from './packs.js'
import { sandboxQueue } from './queues.js'
import { inAgentsFolder } from './sandbox-files.js'
import { findSandboxFolder, type SandboxFolder } from './sandbox-folder.js'
import { refreshSandboxGit, sandboxMounts } from './sandbox-git.js'
import { confineTo } from './sandbox-guard.js'
import { gitInWorktree, inGitDir, isLinked, readOrEmpty, type Worktree } from './worktree.js'

/** A git that waits longer has met something like a pipe in place of a file. */
const TAKE_BACK_MS = 120_000

type Heads = Readonly<Record<'current' | 'head' | 'tip' | 'mergeHead', string | null>>

const readHeads = async (git: Git, branch: string | null): Promise<Heads> => {
  const [current, head, tip, mergeHead] = await Promise.all([
    currentBranch(git),
    commitOf(git, 'HEAD'),
    branch && tipOf(git, branch),
    commitOf(git, 'MERGE_HEAD'),
  ])
  return { current, head, tip, mergeHead }
}

const asText = ({ current, head, tip }: Heads): string => `${current} ${head} ${tip}`

/** It changes whenever one of the files does. None of them is opened. */
const stampOf = (gitDir: string, ...more: readonly string[]): string =>
  [...['HEAD', 'index', 'MERGE_HEAD'].map((name) => join(gitDir, name)), ...more]
    .map((path) => E.getOrElseW(() => null)(E.tryCatch(() => lstatSync(path), String)))
    .map((file) => file && `${file.ino}@${file.ctimeMs}`)
    .join()

const realStamp = ({ gitFolder }: SandboxFolder, { path, branch }: Worktree): string =>
  stampOf(
    inGitDir(path, ''),
    join(gitFolder, `refs/heads/${branch}`),
    join(gitFolder, 'reftable/tables.list'),
  )

const sandboxStamp = (folder: SandboxFolder, { path, branch }: Worktree): string =>
  stampOf(
    join(folder.path, 'git/worktrees', basename(inGitDir(path, ''))),
    join(folder.path, 'git/branches', basename(branch ?? '-')),
  )

/** The two sides as they were at the last exchange. `problem` is why that one took nothing back. */
type Exchanged = Readonly<Record<'real' | 'sandbox' | 'heads' | 'problem', string>>

const noteOf = (folder: SandboxFolder, { path }: Worktree): string =>
  join(folder.path, 'exchanged', basename(path))

const readExchanged = (folder: SandboxFolder, worktree: Worktree): Exchanged => {
  const [real = '', sandbox = '', heads = '', problem = ''] = readOrEmpty(
    noteOf(folder, worktree),
  ).split('\0')
  return { real, sandbox, heads, problem }
}

const writeExchanged = (folder: SandboxFolder, worktree: Worktree, it: Exchanged): void =>
  writeFileSync(noteOf(folder, worktree), nulEnded([it.real, it.sandbox, it.heads, it.problem]))

/** As `readHeads`, with one git command where HEAD is on the branch, as it nearly always is. */
const readRealHeads = async (git: Git, branch: string | null): Promise<Heads> => {
  const ref = `refs/heads/${branch}`
  const format = '--format=%(HEAD) %(refname) %(objectname)'
  const [mark, name, tip] = branch
    ? (await git.output(['for-each-ref', format, ref])).split(' ')
    : []
  return mark === '*' && name === ref && tip
    ? { current: branch, head: tip, tip, mergeHead: mergeHeadOf(git) }
    : readHeads(git, branch)
}

const copyToSandbox = (folder: SandboxFolder, { path, branch }: Worktree, heads: Heads): void => {
  const index = inGitDir(path, 'index')
  // By the index's time, git tells which of its entries to trust.
  const indexTime = new Date(Math.floor(statSync(index).mtimeMs / 1000) * 1000)
  inAgentsFolder(folder, join(folder.path, 'git/worktrees'), ({ enter }) =>
    enter(basename(dirname(index)), ({ names, remove, write }) => {
      for (const name of names()) if (name.endsWith('.lock')) remove(name)
      write('index', readFileSync(index), indexTime)
      write('commondir', '../..\n')
      write('gitdir', `${join(path, '.git')}\n`)
      write('HEAD', heads.current ? `ref: refs/heads/${heads.current}\n` : `${heads.head}\n`)
      if (heads.mergeHead) write('MERGE_HEAD', `${heads.mergeHead}\n`)
      else remove('MERGE_HEAD')
    }),
  )
  if (branch && heads.tip)
    inAgentsFolder(folder, join(folder.path, 'git/branches'), ({ remove, write }) => {
      remove(`${basename(branch)}.lock`)
      write(basename(branch), `${heads.tip}\n`)
    })
}

const lend = async (
  folder: SandboxFolder,
  worktree: Worktree,
  signal: AbortSignal,
): Promise<void> => {
  const { path, branch } = worktree
  const [git, gitDir, index] = [
    gitInWorktree(path, signal),
    inGitDir(path, ''),
    inGitDir(path, 'index'),
  ]
  if (readExchanged(folder, worktree).real === realStamp(folder, worktree)) return
  if (!existsSync(index)) await git.output(['read-tree', 'HEAD'])
  if (readdirSync(gitDir).some((name) => name.startsWith('sharedindex.')))
    await git.output(['update-index', '--no-split-index'])
  const real = realStamp(folder, worktree)
  const heads = await readRealHeads(gitIn(folder.gitFolder, signal, { GIT_DIR: gitDir }), branch)
  copyToSandbox(folder, worktree, heads)
  writeExchanged(folder, worktree, {
    real,
    sandbox: sandboxStamp(folder, worktree),
    heads: asText(heads),
    problem: '',
  })
}

/** The lines of `ls-files --stage` for the paths that the two indexes differ in: ours, and then theirs. */
const differingEntries = async (
  ...gits: readonly [Git, Git]
): Promise<readonly (readonly string[])[]> => {
  const lists = await Promise.all(gits.map((git) => git.list(['ls-files', '--stage', '-z'])))
  const sets = lists.map((lines) => new Set(lines))
  const pathOf = (line: string): string => line.slice(line.indexOf('\t'))
  const paths = new Set(
    lists.flatMap((lines, side) => lines.filter((it) => !sets[1 - side]?.has(it))).map(pathOf),
  )
  return lists.map((lines) => lines.filter((line) => paths.has(pathOf(line))))
}

/** Gives the heads that the worktree then has. It rejects with why it changed nothing. */
const copyToReal = async (
  git: Git,
  inside: Git,
  worktree: Worktree,
  agreed: string,
): Promise<Heads> => {
  const { path, branch, refFolder } = worktree
  const [ours, theirs, [outgoing = [], incoming = []]] = await Promise.all([
    readHeads(git, branch),
    readHeads(inside, branch),
    differingEntries(git, inside),
  ])
  const { head, mergeHead } = theirs
  if (!head) throw new Error('Its HEAD names no commit.')
  const known = [ours.head, ours.tip, ours.mergeHead]
  const commits = [...new Set([head, theirs.tip, mergeHead])].flatMap((id) =>
    id && !known.includes(id) ? id : [],
  )
  const blobs = incoming.map(toEntry).flatMap(({ mode, id }) => (mode === GITLINK ? [] : id))
  if ([head, ...commits, ...blobs].some((id) => !/^[\da-f]{40,64}$/.test(id)))
    throw new Error('It has a damaged id.')
  if (commits.length + blobs.length > 0) {
    const lentHead = agreed.split(' ')[1]
    await unpack(
      git,
      await packOf(inside, [...commits, ...blobs, `^${lentHead}`], '--local'),
      '--strict',
    )
    await verifyAndPin(git, `${refFolder}/sandbox`, commits)
  }
  const tip = theirs.tip ?? ours.tip
  const current = [branch, ours.current].includes(theirs.current) ? theirs.current : null
  const wanted = { current, head, tip, mergeHead }
  if (![agreed, asText(wanted)].includes(asText(ours)))
    throw new Error(
      `The branch was also changed outside the sandbox. The agent's last commit is ${head}.`,
    )

  await setEntries(
    git,
    [...outgoing, ...incoming].map((line) => removed(toEntry(line))),
  )
  if (incoming.length > 0) {
    await git.output(['update-index', '-z', '--index-info'], { input: nulEnded(incoming) })
    await git.run(['update-index', '-q', '--refresh'])
  }
  const mergeFile = inGitDir(path, 'MERGE_HEAD')
  await (mergeHead ? writeFile(mergeFile, `${mergeHead}\n`) : rm(mergeFile, { force: true }))
  if (tip && tip !== ours.tip)
    await git.output(['update-ref', '-m', 'commit: in the sandbox', `refs/heads/${branch}`, tip])
  if (!current) await git.output(['update-ref', '--no-deref', 'HEAD', head])
  else if (current !== ours.current)
    await git.output(['symbolic-ref', 'HEAD', `refs/heads/${current}`])
  return wanted
}

const takeBack = async (
  folder: SandboxFolder,
  worktree: Worktree,
  signal: AbortSignal,
): Promise<void> => {
  const { path, branch } = worktree
  const [last, sandbox] = [readExchanged(folder, worktree), sandboxStamp(folder, worktree)]
  if (!last.sandbox || last.sandbox === sandbox) return
  const adapt = confineTo(sandboxMounts(folder, branch))
  const inside = gitIn(path, AbortSignal.any([signal, AbortSignal.timeout(TAKE_BACK_MS)])).with({
    adapt,
  })
  try {
    const heads = asText(
      await copyToReal(gitInWorktree(path, signal), inside, worktree, last.heads),
    )
    writeExchanged(folder, worktree, {
      real: realStamp(folder, worktree),
      sandbox,
      heads,
      problem: '',
    })
  } catch (error) {
    signal.throwIfAborted()
    // The files are all in the worktree, so a snapshot can still be taken.
    writeExchanged(folder, worktree, {
      ...last,
      real: '',
      sandbox,
      problem: E.toError(error).message,
    })
  }
}

/** Brings what was committed or staged in the sandbox to the repository. Gives why it could not, or null. */
export const takeBackFromSandbox = async (
  worktree: Worktree,
  signal: AbortSignal,
): Promise<string | null> => {
  const folder = findSandboxFolder(worktree.path)
  if (!folder || !isLinked(worktree.path)) return null
  await sandboxQueue(worktree.path, () => takeBack(folder, worktree, signal), signal)
  return readExchanged(folder, worktree).problem || null
}

/** Brings the sandbox's git folder up to date. Gives the other files that git must be able to read there. */
export const lendToSandbox = async (
  worktree: Worktree,
  signal: AbortSignal,
): Promise<readonly string[]> => {
  const folder = findSandboxFolder(worktree.path)
  if (!folder) return []
  const exchange = async (): Promise<readonly string[]> => {
    await takeBack(folder, worktree, signal)
    const [needed] = await Promise.all([
      refreshSandboxGit(gitIn(worktree.repo, signal), folder),
      lend(folder, worktree, signal),
    ])
    return needed
  }
  return sandboxQueue(worktree.path, exchange, signal)
}
