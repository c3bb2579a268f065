// The git folder that a sandbox sees in place of the real one. It has the repository's history and
// branches to read, and takes new objects and the task's own branch, so no write reaches the real one.
import { randomUUID } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { rename, writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import type { Mount } from '@baton/process'
import { linesOf, type Git } from './command.js'
import { listRefs } from './ref-list.js'
import { findSandboxFolder, sandboxPathOf, type SandboxFolder } from './sandbox-folder.js'
import { standInForGit, worktreeMounts } from './sandbox-guard.js'
import { readSettings, usersGitFolder, type Setting } from './settings.js'

const WRITABLE = ['objects', 'refs', 'logs', 'worktrees', 'lfs']

/** The settings that decide what a commit holds. The rest may have passwords, or name keys that are out of reach. */
const SHARED_SETTINGS =
  /^(user\.(name|email)|filter\..*|extensions\.objectformat|core\.(autocrlf|eol|filemode|ignorecase|symlinks|hookspath|excludesfile|attributesfile))$/

const OWN_SETTINGS = [
  { key: 'core.repositoryformatversion', value: '1' },
  { key: 'gc.auto', value: '0' },
  { key: 'maintenance.auto', value: 'false' },
]

/** A sandbox that is running keeps the file that it began with, so one that is right already stays. */
const replaceFile = async (path: string, text: string, mode = 0o600): Promise<void> => {
  if (existsSync(path) && readFileSync(path, 'utf8') === text) return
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
    mkdirSync(join(path, name), { recursive: true })
  await replaceFile(join(path, 'programs/git'), standInForGit(), 0o700)
  const gitFolder = await git.output(['rev-parse', '--path-format=absolute', '--git-common-dir'])
  await replaceFile(join(path, 'repository'), gitFolder)
  return createSandboxFolder(git, worktree)
}

const asConfigText = ({ key, value }: Pick<Setting, 'key' | 'value'>): string => {
  const [, section, name, last] = /^([^.]+)\.(?:(.*)\.)?([^.]+)$/s.exec(key) ?? []
  const inQuotes = (text: string): string =>
    `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`
  return `[${section}${name === undefined ? '' : ` ${inQuotes(name)}`}]\n${last} = ${inQuotes(value)}\n`
}

/** Writes the repository's present settings and branches. Gives the files outside that git then needs. */
export const refreshSandboxGit = async (
  git: Git,
  folder: SandboxFolder,
): Promise<readonly string[]> => {
  const hasAlternates = existsSync(join(folder.gitFolder, 'objects/info/alternates'))
  const [settings, packedRefs, counted] = await Promise.all([
    readSettings(git, folder.gitFolder),
    listRefs(git, folder.gitFolder),
    hasAlternates ? git.output(['-c', 'core.quotePath=false', 'count-objects', '-v']) : '',
  ])
  // Baton's own git has added the last value for the hooks.
  const ownHooks = settings.findLastIndex(({ key }) => key === 'core.hookspath')
  const shared = settings.filter(({ key }, at) => at !== ownHooks && SHARED_SETTINGS.test(key))
  const alternates = linesOf(counted).flatMap((line) => /^alternate: (.*)/.exec(line)?.[1] ?? [])
  const own = join(folder.path, 'git')
  await Promise.all([
    replaceFile(join(own, 'config'), [...OWN_SETTINGS, ...shared].map(asConfigText).join('')),
    replaceFile(join(own, 'packed-refs'), packedRefs),
    replaceFile(
      join(own, 'object-info/alternates'),
      [join(folder.gitFolder, 'shared/objects'), ...alternates, ''].join('\n'),
    ),
  ])
  const named = shared.flatMap(({ key, value }) =>
    /^core\.(hookspath|\w+file)$/.test(key) && /^[~/]/.test(value) ? value : [],
  )
  return [
    ...alternates,
    ...named.map((path) => path.replace(/^~/, homedir)),
    ...['ignore', 'attributes'].map((name) => join(usersGitFolder(process.env), name)),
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
