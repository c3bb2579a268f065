// A rewind can take back the rule that ignores a file. Left in place, `node_modules` or `.env` would
// then count as work, and be merged. So such files wait in a folder until a rewind ignores them again.
import { existsSync } from 'node:fs'
import { cp, mkdir, readdir, rename, rm, writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { findInCheckout, parentFolders } from './backups.js'
import { isFile, setEntries, toEntry } from './changes.js'
import { commandError, nulEnded, type Git } from './command.js'
import { withScratchFolder } from './scratch.js'
import type { Origin } from './staging.js'
import { setFiles } from './worktree-files.js'
import { copiedPaths, inGitDir, readOrEmpty } from './worktree.js'

/** In the worktree. It holds a numbered folder for each rewind, and beside that a list of its paths. */
const FOLDER = '.baton-set-aside'
const LIST = '.list'

const isRulesFile = (path: string): boolean => basename(path) === '.gitignore'

/** A folder's path ends in a slash. */
const filterIgnored = async (git: Git, paths: readonly string[]): Promise<Set<string>> => {
  const input = nulEnded(paths.map((path) => `./${path}`))
  const checked = await git.run(['check-ignore', '--no-index', '-z', '--stdin'], { input })
  if (checked.code !== 0 && checked.code !== 1)
    throw commandError('git check-ignore failed:', checked)
  return new Set(checked.stdout.split('\0').map((path) => path.slice('./'.length)))
}

/** Asks git in a scratch folder that has the snapshot's rules, and the ignored ones that stay. */
const filterIgnoredIn = (
  git: Git,
  snapshot: string,
  paths: readonly string[],
): Promise<Set<string>> =>
  withScratchFolder(async (scratch) => {
    const cwd = join(scratch, 'files')
    await mkdir(cwd)
    for (const path of paths.filter(isRulesFile)) await cp(join(git.cwd, path), join(cwd, path))
    const env = {
      GIT_DIR: inGitDir(git.cwd, ''),
      GIT_WORK_TREE: cwd,
      GIT_INDEX_FILE: join(scratch, 'index'),
    }
    const aside = git.with({ cwd, env, config: ['core.sparseCheckout=false'] })
    const entries = (await git.list(['ls-tree', '-r', '-z', snapshot])).map(toEntry)
    await setEntries(
      aside,
      entries.filter((entry) => isFile(entry) && isRulesFile(entry.path)),
    )
    await aside.output(['checkout-index', '--all', '--force'])
    return filterIgnored(aside, paths)
  })

const withoutSlash = (path: string): string => path.replace(/\/$/, '')

const move = async (path: string, from: string, to: string): Promise<void> => {
  await mkdir(dirname(join(to, path)), { recursive: true })
  await rename(join(from, withoutSlash(path)), join(to, withoutSlash(path)))
}

/** Moves away what is ignored now, and would not be with the snapshot's files. */
export const setAside = async (git: Git, snapshot: string): Promise<void> => {
  const flags = ['--ignored=matching', '--untracked-files=normal', '--ignore-submodules=all']
  const status = await git.list(['status', '--porcelain', '-z', '--no-renames', ...flags])
  const copied = copiedPaths(git)
  const ignored = status
    .flatMap((entry) => (entry.startsWith('!! ') ? entry.slice('!! '.length) : []))
    .filter((path) => !path.startsWith(FOLDER) && !copied.includes(withoutSlash(path)))
  if (ignored.length === 0) return
  const stillIgnored = await filterIgnoredIn(git, snapshot, ignored)
  const exposed = ignored.filter((path) => !stillIgnored.has(path))
  if (exposed.length === 0) return
  const batch = join(git.cwd, FOLDER, `${Date.now()}`)
  await mkdir(batch, { recursive: true })
  await writeFile(join(git.cwd, FOLDER, '.gitignore'), '*\n')
  await writeFile(batch + LIST, nulEnded(exposed))
  for (const path of exposed) await move(path, git.cwd, batch)
}

/** Whether nothing is at the path, and no file or symlink is on the way to it. */
const hasRoomFor = (cwd: string, path: string): boolean =>
  !findInCheckout(cwd, path) &&
  parentFolders(path).every((it) => findInCheckout(cwd, it)?.isDirectory() ?? true)

/** Brings back what is ignored again, the newest first, wherever nothing has taken its place. */
const putBack = async (git: Git): Promise<void> => {
  const folder = join(git.cwd, FOLDER)
  if (!existsSync(folder)) return
  const lists = (await readdir(folder)).filter((name) => name.endsWith(LIST))
  let isEmpty = true
  for (const list of lists.sort().reverse()) {
    const batch = join(folder, basename(list, LIST))
    const paths = readOrEmpty(batch + LIST).split('\0')
    const waiting = paths.filter((path) => path && findInCheckout(batch, withoutSlash(path)))
    const free = waiting.filter((path) => hasRoomFor(git.cwd, withoutSlash(path)))
    const ignored = await filterIgnored(git, free)
    const returning = free.filter((path) => ignored.has(path))
    for (const path of returning) await move(path, batch, git.cwd)
    isEmpty &&= returning.length === waiting.length
  }
  if (isEmpty) await rm(folder, { recursive: true })
}

/** As `setFiles`, but no ignored file becomes an untracked one. */
export const rewindFiles = async (git: Git, origin: Origin, snapshot: string): Promise<void> => {
  await setAside(git, snapshot)
  await setFiles(git, origin, snapshot)
  await putBack(git)
}
