// Keeps the files that a merge is about to replace, and puts them back if it fails. git never writes
// into an existing file, so a hard link keeps it. Putting it back needs no filter and no disk space.
import { existsSync, lstatSync, type Stats } from 'node:fs'
import { cp, link, mkdir, readFile, rename, rm, rmdir, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import * as E from 'fp-ts/lib/Either.js'
import { ABSENT, GITLINK, hashFiles, isFile, toEntry, type Entry } from './changes.js'
import { nulEnded, type Git } from './command.js'
import { isSymlink } from './worktree.js'

/** The merge's changes. It is written last, so it also says that the backups are complete. */
const LIST = 'changes'

const statOf = (path: string): Stats | null =>
  E.getOrElseW(() => null)(E.tryCatch(() => lstatSync(path), String))

export const parentFolders = (path: string): readonly string[] =>
  dirname(path) === '.' ? [] : [dirname(path), ...parentFolders(dirname(path))]

/** What is at a path of the checkout. A symlink on the way there is not followed. */
export const findInCheckout = (cwd: string, path: string): Stats | null =>
  parentFolders(path).every((it) => statOf(join(cwd, it))?.isDirectory())
    ? statOf(join(cwd, path))
    : null

/** Whether a path from `cwd` has no `..`, and is neither a symlink nor beyond one. */
export const staysInside = (cwd: string, path: string): boolean =>
  !/(^|\/)(\.\.|\.git)(\/|$)|^\//i.test(path) &&
  ![path, ...parentFolders(path)].some((it) => statOf(join(cwd, it))?.isSymbolicLink())

/** No hard link can be made to another disk, and on some systems none to a symlink. */
const linkOrCopy = (from: string, to: string): Promise<void> => {
  const copy = (): Promise<void> =>
    cp(from, to, { preserveTimestamps: true, verbatimSymlinks: true })
  return isSymlink(from) ? copy() : link(from, to).catch(copy)
}

export const hasBackups = (journal: string): boolean => existsSync(join(journal, LIST))

export const backUp = async (
  { cwd }: Git,
  journal: string,
  changes: readonly Entry[],
): Promise<void> => {
  for (const [number, { path }] of changes.entries())
    if (findInCheckout(cwd, path)?.isDirectory() === false)
      await linkOrCopy(join(cwd, path), join(journal, `${number}`))
  await writeFile(
    join(journal, 'next'),
    nulEnded(changes.map(({ mode, id, path }) => `${mode} ${id}\t${path}`)),
  )
  await rename(join(journal, 'next'), join(journal, LIST))
}

/** Whether a file holds what git writes for the commit, or the beginning of that. */
const isGitsWriting = async (git: Git, commit: string, path: string): Promise<boolean> => {
  const chunks: Buffer[] = []
  await git.output(['cat-file', '--filters', `${commit}:${path}`], {
    onOutput: (chunk) => chunks.push(chunk),
  })
  const bytes = await readFile(join(git.cwd, path))
  return Buffer.concat(chunks).subarray(0, bytes.length).equals(bytes)
}

/** The files that someone has edited since git wrote them, such as while the server was down. */
const filterEdited = async (
  git: Git,
  commit: string,
  written: readonly Entry[],
): Promise<Entry[]> => {
  const files = written.filter(({ path }) => findInCheckout(git.cwd, path)?.isFile())
  const ids = await hashFiles(
    git,
    files.map(({ path }) => path),
  )
  const edited: Entry[] = []
  for (const file of files.filter(({ id }, index) => id !== ids[index]))
    if (!isFile(file) || !(await isGitsWriting(git, commit, file.path).catch(() => true)))
      edited.push(file)
  return edited
}

/** Makes the checkout's files what they were before `commit` was written. It is safe to run again. */
export const putBack = async (git: Git, journal: string, commit: string): Promise<void> => {
  const { cwd } = git
  const lines = (await readFile(join(journal, LIST), 'utf8')).split('\0').filter(Boolean)
  const changes = lines.map((line, number) => ({
    ...toEntry(line),
    backup: join(journal, `${number}`),
  }))
  const written = changes.filter(({ path, backup }) => {
    const [now, old] = [findInCheckout(cwd, path), statOf(backup)]
    const isOldFile =
      old !== null && now?.size === old.size && Math.abs(now.mtimeMs - old.mtimeMs) < 1
    return now !== null && !now.isDirectory() && !isOldFile
  })
  const edited = await filterEdited(git, commit, written).catch(() => null)
  for (const { path } of written.filter((it) => !edited?.includes(it))) {
    // If a filter fails here too, nothing tells an edit from git's own writing, so the file is kept.
    if (!edited)
      await cp(join(cwd, path), join(`${journal}-${commit.slice(0, 8)}`, path), {
        verbatimSymlinks: true,
      }).catch(() => null)
    await rm(join(cwd, path))
  }
  const added = changes.filter(({ mode, backup }) => mode !== ABSENT && !statOf(backup))
  const folders = added.flatMap(({ path, mode }) => [
    ...(mode === GITLINK ? [path] : []),
    ...parentFolders(path),
  ])
  // Only an empty folder can be removed, and the deepest must go first.
  for (const folder of [...new Set(folders)].sort().reverse())
    await rmdir(join(cwd, folder)).catch(() => null)
  for (const { path, backup } of changes) {
    if (!statOf(backup) || findInCheckout(cwd, path)) continue
    await mkdir(dirname(join(cwd, path)), { recursive: true })
    // The backup stays until the journal goes, so that a crash here loses nothing.
    await linkOrCopy(backup, join(cwd, path))
  }
}
