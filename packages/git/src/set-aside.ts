// A rewind can take back the rule that ignores a file, or the link to a submodule. Left in place,
// `node_modules`, `.env` or the submodule's files would then count as work, and be merged. So they
// wait in a folder until a rewind or an undo brings that rule or link back.
import { cp, mkdir, readdir, rename, rm, rmdir, writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { findInCheckout, parentFolders, staysInside } from './backups.js'
import { ABSENT, GITLINK, isFile, rawChanges, setEntries, toEntry } from './changes.js'
import { commandError, nulEnded, type Git } from './command.js'
import { gitlinksOf } from './nested.js'
import { withScratchFolder } from './scratch.js'
import type { Origin } from './staging.js'
import { setFiles } from './worktree-files.js'
import { copiedPaths, inGitDir, isSymlink, readOrEmpty } from './worktree.js'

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
    for (const path of paths.filter((it) => isRulesFile(it) && staysInside(git.cwd, it)))
      await cp(join(git.cwd, path), join(cwd, path))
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

/** What is ignored now, and would not be with the snapshot's files. */
const noLongerIgnored = async (git: Git, snapshot: string): Promise<readonly string[]> => {
  const flags = ['--ignored=matching', '--untracked-files=normal', '--ignore-submodules=all']
  const status = await git.list(['status', '--porcelain', '-z', '--no-renames', ...flags])
  const copied = copiedPaths(git)
  const ignored = status
    .flatMap((entry) => (entry.startsWith('!! ') ? entry.slice('!! '.length) : []))
    .filter((path) => !path.startsWith(FOLDER) && !copied.includes(withoutSlash(path)))
  if (ignored.length === 0) return []
  const stillIgnored = await filterIgnoredIn(git, snapshot, ignored)
  return ignored.filter((path) => !stillIgnored.has(path))
}

const laterSubmodules = async (git: Git, snapshot: string): Promise<readonly string[]> =>
  (await rawChanges(git, 'diff-index', '--cached', snapshot))
    .filter(({ mode, old }) => mode === GITLINK && old.mode === ABSENT)
    .map(({ path }) => `${path}/`)

/** Moves away what no snapshot has the files of, and what would be untracked with this one's files. */
export const setAside = async (git: Git, snapshot: string): Promise<void> => {
  const paths = [
    ...(await noLongerIgnored(git, snapshot)),
    ...(await laterSubmodules(git, snapshot)),
  ]
  const exposed = paths.filter((path) => findInCheckout(git.cwd, withoutSlash(path)))
  if (exposed.length === 0) return
  const batch = join(git.cwd, FOLDER, `${Date.now()}`)
  // An agent may have left symlinks where these go.
  if (!staysInside(git.cwd, FOLDER)) await rm(join(git.cwd, FOLDER))
  await rm(join(git.cwd, FOLDER, '.gitignore'), { force: true })
  await mkdir(dirname(batch), { recursive: true })
  await mkdir(batch)
  await writeFile(join(git.cwd, FOLDER, '.gitignore'), '*\n')
  await writeFile(batch + LIST, nulEnded(exposed), { flag: 'wx' })
  for (const path of exposed) await move(path, git.cwd, batch)
}

/** Whether nothing is at the path, and no file or symlink is on the way to it. */
const hasRoomFor = (cwd: string, path: string): boolean =>
  !findInCheckout(cwd, path) &&
  parentFolders(path).every((it) => findInCheckout(cwd, it)?.isDirectory() ?? true)

/** Brings back what is ignored or linked again, the newest first, wherever nothing has taken its place. */
const putBack = async (git: Git, snapshot: string): Promise<void> => {
  const folder = join(git.cwd, FOLDER)
  if (!findInCheckout(git.cwd, FOLDER)?.isDirectory()) return
  const lists = (await readdir(folder)).filter((name) => name.endsWith(LIST))
  const links = (await gitlinksOf(git, snapshot)).map(({ path }) => `${path}/`)
  let isEmpty = true
  for (const list of lists.sort().reverse()) {
    const batch = join(folder, basename(list, LIST))
    const paths = isSymlink(batch) ? [] : readOrEmpty(batch + LIST).split('\0')
    const waiting = paths.filter(
      (path) =>
        path && staysInside(batch, dirname(path)) && findInCheckout(batch, withoutSlash(path)),
    )
    // git has made an empty folder for each submodule.
    for (const path of waiting.filter((it) => links.includes(it)))
      await rmdir(join(git.cwd, path)).catch(() => null)
    const free = waiting.filter((path) => hasRoomFor(git.cwd, withoutSlash(path)))
    const ignored = await filterIgnored(git, free)
    const returning = free.filter((path) => ignored.has(path) || links.includes(path))
    for (const path of returning) await move(path, batch, git.cwd)
    isEmpty &&= returning.length === waiting.length
  }
  if (isEmpty) await rm(folder, { recursive: true })
}

/** As `setFiles`, but no ignored file becomes an untracked one. */
export const rewindFiles = async (git: Git, origin: Origin, snapshot: string): Promise<void> => {
  await setAside(git, snapshot)
  await setFiles(git, origin, snapshot)
  await putBack(git, snapshot)
}
