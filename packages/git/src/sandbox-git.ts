// The git folder that a sandbox sees in place of the real one. It has the repository's history and
// branches to read, and takes new objects and the task's own branch, so no write reaches the real one.
import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import type { Mount } from '@baton/process'
import { linesOf, type Git } from './command.js'
import { findSandboxFolder, sandboxPathOf, type SandboxFolder } from './sandbox-folder.js'
import { standInForGit, worktreeMounts } from './sandbox-guard.js'

const WRITABLE = ['objects', 'refs', 'logs', 'worktrees', 'lfs']

/** The settings that decide what a commit holds. The rest may have passwords, or name keys that are out of reach. */
const SHARED_SETTINGS =
  /^(user\.(name|email)|filter\..*|extensions\.objectformat|core\.(autocrlf|eol|filemode|ignorecase|symlinks|hookspath|excludesfile|attributesfile))$/

const OWN_SETTINGS = ['core.repositoryformatversion\n1', 'gc.auto\n0', 'maintenance.auto\nfalse']

/** A sandbox that is running keeps the file that it began with, so one that is right already stays. */
const replaceFile = async (path: string, text: string, mode = 0o600): Promise<void> => {
  if ((await readFile(path, 'utf8').catch(() => null)) === text) return
  const next = `${path}.${randomUUID()}`
  await writeFile(next, text, { mode })
  await rename(next, path)
}

/** `git` is in the repository. It does nothing if the worktree has its folder. */
export const createSandboxFolder = async (git: Git, worktree: string): Promise<SandboxFolder> => {
  const found = findSandboxFolder(worktree)
  if (found) return found
  const path = sandboxPathOf(worktree)
  const inGit = [
    ...WRITABLE,
    'branches',
    'heads/baton',
    'objects/info',
    'refs/heads',
    'object-info',
  ]
  for (const name of [
    'programs',
    'exchanged',
    'state',
    'worktrees',
    ...inGit.map((it) => `git/${it}`),
  ])
    await mkdir(join(path, name), { recursive: true })
  await replaceFile(join(path, 'programs/git'), standInForGit(), 0o700)
  const gitFolder = await git.output(['rev-parse', '--path-format=absolute', '--git-common-dir'])
  await replaceFile(join(path, 'repository'), gitFolder)
  return createSandboxFolder(git, worktree)
}

/** `setting` is a key, and after a newline its value. */
const asConfigText = (setting: string): string => {
  const [, section, name, key, value = 'true'] =
    /^([^.]+)\.(?:([^\n]*)\.)?([^.\n]+)(?:\n(.*))?$/s.exec(setting) ?? []
  const inQuotes = (text: string): string =>
    `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`
  return `[${section}${name === undefined ? '' : ` ${inQuotes(name)}`}]\n${key} = ${inQuotes(value)}\n`
}

/** Writes the repository's present settings and branches. Gives the files outside that git then needs. */
export const refreshSandboxGit = async (
  git: Git,
  folder: SandboxFolder,
): Promise<readonly string[]> => {
  const refs = ['--format=%(objectname) %(refname)', 'refs/heads', 'refs/remotes', 'refs/tags']
  const hasAlternates = existsSync(join(folder.gitFolder, 'objects/info/alternates'))
  const [settings, packedRefs, counted] = await Promise.all([
    git.list(['config', '-z', '--list']),
    git.output(['for-each-ref', ...refs]),
    hasAlternates ? git.output(['-c', 'core.quotePath=false', 'count-objects', '-v']) : '',
  ])
  // Baton's own git has added the last value for the hooks.
  const ownHooks = settings.findLastIndex((it) => it.startsWith('core.hookspath\n'))
  const shared = settings.filter(
    (it, at) => at !== ownHooks && SHARED_SETTINGS.test(it.split('\n')[0] ?? ''),
  )
  const alternates = linesOf(counted).flatMap((line) => /^alternate: (.*)/.exec(line)?.[1] ?? [])
  const own = join(folder.path, 'git')
  await Promise.all([
    replaceFile(join(own, 'config'), [...OWN_SETTINGS, ...shared].map(asConfigText).join('')),
    replaceFile(join(own, 'packed-refs'), packedRefs && `${packedRefs}\n`),
    replaceFile(
      join(own, 'object-info/alternates'),
      [join(folder.gitFolder, 'shared/objects'), ...alternates, ''].join('\n'),
    ),
  ])
  const named = shared.flatMap(
    (it) => /^core\.(?:hookspath|\w+file)\n([~/].*)/s.exec(it)?.[1] ?? [],
  )
  const usersFolder = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git')
  return [
    ...alternates,
    ...named.map((path) => path.replace(/^~/, homedir)),
    ...['ignore', 'attributes'].map((name) => join(usersFolder, name)),
  ]
}

/** The worktrees and their git folder. Of the branches, only those beside `branch` can be written. */
export const sandboxMounts = (folder: SandboxFolder, branch: string | null): readonly Mount[] => {
  const own = (name: string): string => join(folder.path, 'git', name)
  const real = (name: string): string => join(folder.gitFolder, name)
  const read = (name: string, from: string): Mount => ({ type: 'read', path: real(name), from })
  const isInFolder = branch?.startsWith('baton/') ?? true
  return [
    ...worktreeMounts(folder, 'write'),
    { type: 'scratch', path: folder.gitFolder },
    ...WRITABLE.map((name): Mount => ({ type: 'write', path: real(name), from: own(name) })),
    ...['config', 'packed-refs'].map((name) => read(name, own(name))),
    ...['hooks', 'info', 'shallow'].map((name) => read(name, real(name))),
    read('objects/info', own('object-info')),
    read('shared/objects', real('objects')),
    // LFS looks for its files beside the objects that a repository borrows.
    read('shared/lfs', real('lfs')),
    read('refs/heads', own('heads')),
    {
      type: 'write',
      path: real(isInFolder ? 'refs/heads/baton' : 'refs/heads'),
      from: own('branches'),
    },
  ]
}
