// Baton's git runs outside the sandbox, on files that an agent wrote. Three things could make it run
// the agent's code: a `.git` that leads elsewhere, a filter that is a script in the worktree, and the
// settings of a repository inside the worktree.
import { dirname, isAbsolute, join } from 'node:path'
import { confinedArgv, findOnPath, keptVariables } from '@baton/process'
import type { Command, Environment, Mount } from '@baton/process'
import type { Git } from './command.js'
import type { SandboxFolder } from './sandbox-folder.js'
import { readSettings, type Setting } from './settings.js'

const quoted = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`

/**
 * To learn if a submodule has changed, git runs `git status` in it, which obeys the submodule's
 * settings. It looks for that `git` in GIT_EXEC_PATH first, and finds this one, which says nothing.
 */
export const standInForGit = (): string =>
  [
    '#!/bin/sh',
    'case "$1" in status | diff) exit 0 ;; esac',
    'unset GIT_EXEC_PATH',
    'PATH="${PATH#*:}"',
    `exec ${quoted(findOnPath('git', process.env) ?? 'git')} "$@"`,
    '',
  ].join('\n')

/** The task's worktrees, and nothing else of the data folder that they are in, or of the checkout. */
export const worktreeMounts = (folder: SandboxFolder, type: 'read' | 'write'): readonly Mount[] => [
  { type: 'hide', path: dirname(dirname(folder.worktree)) },
  { type: 'hide', path: folder.gitFolder.replace(/\/\.git$/, '') },
  { type, path: folder.worktree },
  { type: 'read', path: join(folder.worktree, '.git'), from: join(folder.worktree, '.git') },
  { type, path: join(folder.path, 'worktrees') },
]

/** Runs a command in a sandbox with these mounts, and no network. */
export const confineTo =
  (mounts: readonly Mount[]) =>
  async (command: Command): Promise<Command> => {
    const env = keptVariables(command.env, ['GIT_CEILING_DIRECTORIES', 'GIT_OPTIONAL_LOCKS'])
    return { ...command, env, argv: confinedArgv({ ...command, env }, mounts) }
  }

/** The user's filters, each in a sandbox in which it can only read. */
const confinedFilters = (
  git: Git,
  settings: readonly Setting[],
  folder: SandboxFolder,
  location: Environment,
): readonly string[] => {
  const filters = settings.filter(({ key }) => /^filter\..*\.(clean|smudge|process)$/s.test(key))
  const env = { ...keptVariables(process.env, []), ...location }
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`)
  // It takes milliseconds to work out the mounts, and LFS alone has three commands.
  const shells = new Map<string, readonly string[]>()
  const confinedShell = (lfs: Mount['type'], script: string): readonly string[] => {
    const mounts: readonly Mount[] = [
      ...worktreeMounts(folder, 'read'),
      { type: 'read', path: folder.gitFolder },
      { type: lfs, path: join(folder.gitFolder, 'lfs') },
    ]
    // A command that is just a path has that file mounted too.
    const key = `${lfs} ${isAbsolute(script) ? script : ''}`
    const shell =
      shells.get(key) ??
      confinedArgv({ argv: ['/bin/sh', script], cwd: git.cwd, env }, mounts).slice(0, -1)
    shells.set(key, shell)
    return shell
  }
  return filters.map(({ key, value: line }) => {
    if (!line) return `${key}=`
    // In a line that git runs for each file, `%f` is the file's quoted name and `%%` is a `%`.
    const isForEachFile = !key.endsWith('.process')
    const script = isForEachFile
      ? line.replace(/%[%f]/g, (it) => (it === '%f' ? '"$1"' : '%'))
      : line
    const argv = [
      ...confinedShell(key.startsWith('filter.lfs.') ? 'write' : 'read', script),
      '-c',
      script,
      'sh',
    ]
    const words = ['/usr/bin/env', '-i', ...variables, ...argv].map(quoted).join(' ')
    return `${key}=${isForEachFile ? `${words.replaceAll('%', '%%')} %f` : words}`
  })
}

type Guards = Pick<Git, 'config' | 'env'>

const guardsFor = async (
  git: Git,
  folder: SandboxFolder,
  location: Environment,
): Promise<Guards> => {
  const settings = await readSettings(git.with({ env: location }), folder.gitFolder)
  // `readSettings` may not notice a new file of system settings, whose filters would not be confined.
  const noSystem = !settings.some(({ scope }) => scope === 'system') && { GIT_CONFIG_NOSYSTEM: '1' }
  return {
    config: confinedFilters(git, settings, folder, location),
    env: { ...noSystem, GIT_EXEC_PATH: join(folder.path, 'programs') },
  }
}

/** git for a worktree that has a sandbox folder. `findGitDir` gives its real git folder, or null. */
export const guarded = (git: Git, folder: SandboxFolder, findGitDir: () => string | null): Git => {
  let guards: Promise<Guards> | undefined
  const adapt = async ({ argv: [program, ...args], ...command }: Command): Promise<Command> => {
    const gitDir = findGitDir()
    if (!gitDir) throw new Error(`${git.cwd} is no longer a git worktree.`)
    const location = { GIT_DIR: gitDir, GIT_WORK_TREE: git.cwd }
    const { config, env } = await (guards ??= guardsFor(git, folder, location))
    return {
      ...command,
      argv: [program, ...config.flatMap((it) => ['-c', it]), ...args],
      env: { ...location, ...command.env, ...env },
    }
  }
  return git.with({ sandboxFolder: folder, adapt })
}
