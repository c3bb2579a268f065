// Moves a branch together with the files of its checkout, so that both move or neither does.
//
// Baton holds the checkout's `index.lock` throughout, and git works on a copy of the index. Before
// git writes a file, the old one is kept in a journal in the git folder. Moving the branch is what
// makes the merge count. Whoever finds a journal, after a failure or a crash, completes the merge
// if the branch has moved, and else puts the old files back.
import { constants, existsSync, writeFileSync } from 'node:fs'
import { copyFile, mkdir, rename, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import {
  describeExit,
  describeStartFailure,
  endLeftovers,
  keyedQueue,
  succeeded,
  withProcessScope,
} from '@baton/process'
import * as E from 'fp-ts/lib/Either.js'
import { backUp, hasBackups, putBack } from './backups.js'
import { rawChanges } from './changes.js'
import type { BranchMove } from './checkout.js'
import type { Git } from './command.js'
import { commitOf, emptyTree, isAncestor } from './commits.js'
import { Refusal } from './error.js'
import { copyIndex } from './staging.js'
import { readOrEmpty } from './worktree.js'

/** How long to wait for a merge by another Baton, and for any other git, in the same checkout. */
const OTHER_MERGE_WAIT_MS = 60_000
const OTHER_GIT_WAIT_MS = 2000
/** Cleaning up is not cut off by a cancel, but a filter that hangs must not hold it for ever. */
const CLEAN_UP_MS = 10_000

const checkoutQueue = keyedQueue()

/** The checkout while it is locked. Its `git` uses the copy of the index. */
export interface LockedCheckout {
  readonly git: Git
  readonly journal: string
}

const placesIn = (gitDir: string): Record<'record' | 'journal' | 'index' | 'lock', string> => ({
  record: join(gitDir, 'baton-merge.lock'),
  journal: join(gitDir, 'baton-merge'),
  index: join(gitDir, 'index'),
  lock: join(gitDir, 'index.lock'),
})

const parseRecord = (text: string): { pid: number; move: BranchMove } => {
  const [, pid, branch = '', parent, commit = ''] = text.trim().split(' ')
  return { pid: Number(pid), move: { branch, parent: parent || null, commit } }
}

const isRunning = (pid: number): boolean =>
  E.isRight(E.tryCatch(() => process.kill(pid, 0), String))

/** Ends the merge that is on record, one way or the other, and unlocks the checkout. */
const settle = async (checkout: Git, gitDir: string): Promise<void> => {
  const { record, journal, index, lock } = placesIn(gitDir)
  const git = checkout.with({ signal: new AbortController().signal })
  const text = readOrEmpty(record)
  const { move } = parseRecord(text)
  // The user may have removed the lock after a crash, and gone on working.
  const isLocked = text !== '' && readOrEmpty(lock) === text
  await endLeftovers(join(journal, 'processes'))
  if (hasBackups(journal)) {
    const isOnBranch = await isAncestor(git, move.commit, `refs/heads/${move.branch}`)
    const isAsItWas = (await commitOf(git, 'HEAD')) === move.parent
    if (isOnBranch && isLocked && existsSync(join(journal, 'index')))
      await rename(join(journal, 'index'), index)
    else if (isOnBranch && !isLocked)
      await git.run(['read-tree', '-m', '-i', move.parent ?? (await emptyTree(git)), move.commit])
    else if (isAsItWas)
      await putBack(git.with({ signal: AbortSignal.timeout(CLEAN_UP_MS) }), journal, move.commit)
  }
  await rm(journal, { recursive: true, force: true })
  if (isLocked) await rm(lock)
  await rm(record, { force: true })
}

/** Tries `create` until the file that it makes is not there already. False if it still is after `ms`. */
const createWithin = async (
  ms: number,
  signal: AbortSignal,
  create: () => Promise<void>,
): Promise<boolean> => {
  for (const deadline = Date.now() + ms; Date.now() < deadline; await sleep(50, null, { signal })) {
    const created = await create().then(
      () => true,
      (error: NodeJS.ErrnoException) => (error.code === 'EEXIST' ? false : Promise.reject(error)),
    )
    if (created) return true
  }
  return false
}

const takeTurn = async (checkout: Git, gitDir: string, move: BranchMove): Promise<void> => {
  const { record } = placesIn(gitDir)
  const text = `baton ${process.pid} ${move.branch} ${move.parent ?? ''} ${move.commit}\n`
  const isOurs = await createWithin(OTHER_MERGE_WAIT_MS, checkout.signal, async () => {
    const other = existsSync(record) ? parseRecord(readOrEmpty(record)) : null
    const isAbandoned =
      other &&
      (other.pid === process.pid || other.move.commit === move.commit || !isRunning(other.pid))
    if (isAbandoned) await settle(checkout, gitDir)
    // Written in one step, so that nobody reads it while it is still empty.
    writeFileSync(record, text, { flag: 'wx' })
  })
  if (!isOurs)
    throw new Refusal('checkout', `Another Baton is merging into ${checkout.cwd}. Try again later.`)
}

/** Runs `use` with the checkout locked, once any earlier merge there has ended or been cleaned up. */
export const withLockedCheckout = async (
  checkout: Git,
  move: BranchMove,
  use: (locked: LockedCheckout) => Promise<void>,
): Promise<void> => {
  const gitDir = await checkout.output(['rev-parse', '--absolute-git-dir'])
  const { record, journal, index, lock } = placesIn(gitDir)
  const job = async (): Promise<void> => {
    await takeTurn(checkout, gitDir, move)
    try {
      const takeLock = (): Promise<void> => copyFile(record, lock, constants.COPYFILE_EXCL)
      const detail = `Another git is at work in ${checkout.cwd}. If none is, remove ${lock}.`
      if (!(await createWithin(OTHER_GIT_WAIT_MS, checkout.signal, takeLock)))
        throw new Refusal('checkout', detail)
      await mkdir(journal, { recursive: true })
      await copyIndex(index, join(journal, 'index'))
      await use({
        journal,
        git: checkout.with({ env: { GIT_INDEX_FILE: join(journal, 'index') } }),
      })
    } finally {
      await settle(checkout, gitDir)
    }
  }
  return checkoutQueue(gitDir, job, checkout.signal)
}

/** Writes the merge's files. git is on record while it runs, so that it can be ended after a crash. */
export const writeMergedFiles = async (
  { git, journal }: LockedCheckout,
  from: string,
  to: string,
): Promise<void> => {
  await backUp(git, journal, await rawChanges(git, 'diff-tree', from, to))
  // A backup's hard link changes the file's ctime, which git would take for an edit.
  const writing = git.with({ config: ['core.trustCtime=false'] })
  const { argv, cwd, env } = writing.command(['read-tree', '-m', '-u', from, to])
  const options = { cwd, env, signal: git.signal, recordsFolder: join(journal, 'processes') }
  const ran = await withProcessScope(options, async ({ launch }) => {
    const program = await launch(argv, git.env)
    return E.isLeft(program) ? program : E.right(await program.right.read(() => null))
  })
  git.signal.throwIfAborted()
  if (E.isLeft(ran)) throw new Error(describeStartFailure(ran.left))
  const said = ran.right.stderrTail || describeExit(ran.right.exit)
  const detail = `git could not write the files in ${cwd}, so they were put back as they were: ${said}`
  if (!succeeded(ran.right)) throw new Error(detail, { cause: said })
}
