// Gives a new worktree the ignored files that git leaves out, and remembers that it is set up.
import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { cp, lstat, readdir, stat, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { attempt, type GitTask } from './error.js'
import { addCopiedPath, gitInWorktree, inGitDir, isLinked, isSymlink } from './worktree.js'
import type { Worktree } from './worktree.js'

const SET_UP = 'baton-furnished'

/** Whether `markSetUp` has been called since the worktree's folder was made. */
export const isSetUp = ({ path }: Worktree): boolean =>
  isLinked(path) && existsSync(inGitDir(path, SET_UP))

/** Notes that the copying and the setup command have succeeded in this folder. */
export const markSetUp = ({ path }: Worktree, signal: AbortSignal): GitTask<void> =>
  attempt(signal, () => writeFile(inGitDir(path, SET_UP), ''))

export const matchingPaths = async (cwd: string, pattern: string): Promise<readonly string[]> => {
  if (existsSync(join(cwd, pattern))) return [pattern.replace(/\/+$/, '')]
  const { glob } = await import('tinyglobby')
  const ignore = ['**/{.git,node_modules}/**']
  return glob(pattern, { cwd, dot: true, followSymbolicLinks: false, ignore })
}

/** Changes with any file that these patterns would copy, also with one inside a folder. */
export const copiesFingerprint = async (
  repo: string,
  patterns: readonly string[],
): Promise<string> => {
  const hash = createHash('sha256')
  const add = async (path: string, read: typeof stat): Promise<void> => {
    const file = await read(join(repo, path))
    if (!file.isDirectory()) return void hash.update(`${path}\0${file.size} ${file.ctimeMs}\0`)
    for (const name of await readdir(join(repo, path))) await add(join(path, name), lstat)
  }
  for (const pattern of patterns)
    for (const path of await matchingPaths(repo, pattern)) await add(path, stat)
  return hash.digest('hex')
}

const copyIfIgnored = async (
  { repo, path }: Worktree,
  name: string,
  signal: AbortSignal,
): Promise<string> => {
  const git = gitInWorktree(path, signal)
  const isFolder = (await stat(join(repo, name))).isDirectory()
  // git refuses a path outside the worktree or beyond a symlink. The last part is checked here.
  const ignored = await git.outputOrNull(['check-ignore', `./${name}${isFolder ? '/' : ''}`])
  if (ignored === null || isSymlink(join(path, name)) || /(^|\/)\.git(\/|$)/i.test(name))
    return `Did not copy ${name}, because git does not ignore it here.`
  const tracked = await git.output(['--literal-pathspecs', 'ls-files', '--', name])
  if (!tracked) addCopiedPath(path, name)
  await cp(join(repo, name), join(path, name), {
    recursive: true,
    force: false,
    dereference: !isFolder,
    verbatimSymlinks: isFolder,
    filter: () => !signal.aborted,
  })
  signal.throwIfAborted()
  return `Copied ${name}.`
}

/**
 * Copies what matches a path or glob from the repository's checkout, and gives lines that tell the
 * user what was copied. Only ignored files are, since any other would end up in a merge.
 */
export const copyIgnoredFiles = (
  worktree: Worktree,
  pattern: string,
  signal: AbortSignal,
): GitTask<string> =>
  attempt(signal, async () => {
    const lines: string[] = []
    for (const name of await matchingPaths(worktree.repo, pattern))
      lines.push(await copyIfIgnored(worktree, name, signal))
    return lines.join('\n') || `Did not copy ${pattern}, because the checkout has no such file.`
  })
