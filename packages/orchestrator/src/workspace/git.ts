import { spawn } from 'node:child_process'
import { existsSync } from 'node:fs'
import { text } from 'node:stream/consumers'
import { agentEnvironment, type Environment } from '@baton/agents'
import { clip } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'

const ERROR_CHARS = 1000
const GIVE_UP_MS = 15 * 60_000

export interface GitResult {
  readonly code: number | null
  readonly stdout: string
  readonly stderr: string
}

/** Baton's own commits need no identity from the user, and none of the user's hooks or keys. */
export const ownIdentity: Environment = {
  GIT_AUTHOR_NAME: 'Baton',
  GIT_AUTHOR_EMAIL: 'baton@localhost',
  GIT_COMMITTER_NAME: 'Baton',
  GIT_COMMITTER_EMAIL: 'baton@localhost',
}

const settings = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.safecrlf=false',
  'gc.auto=0',
]

export const runGit = async (
  cwd: string,
  args: readonly string[],
  env: Environment = {},
  signal?: AbortSignal,
): Promise<GitResult> => {
  signal?.throwIfAborted()
  if (!existsSync(cwd)) throw new Error(`The folder ${cwd} does not exist.`)
  const child = spawn('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], {
    cwd,
    env: {
      ...agentEnvironment(process.env),
      LC_ALL: 'C',
      GIT_TERMINAL_PROMPT: '0',
      GIT_OPTIONAL_LOCKS: '0',
      ...env,
    },
    stdio: ['ignore', 'pipe', 'pipe'],
    // In a group of its own, git is not cut off halfway by the Ctrl-C meant for the server.
    detached: true,
  })
  const exit = new Promise<number | null>((resolve, reject) => {
    child.once('close', resolve)
    child.once('error', (cause) =>
      reject(new Error(`Could not run git (${cause.message}). Check that it is installed.`)),
    )
  })
  // The whole group, since what hangs is usually a filter that git has started.
  const stop = (): void => void E.tryCatch(() => child.pid && process.kill(-child.pid), String)
  const timer = setTimeout(stop, GIVE_UP_MS)
  signal?.addEventListener('abort', stop)
  try {
    const [code, stdout, stderr] = await Promise.all([exit, text(child.stdout), text(child.stderr)])
    return { code, stdout, stderr: code === null ? `it was stopped. ${stderr}` : stderr }
  } finally {
    clearTimeout(timer)
    signal?.removeEventListener('abort', stop)
  }
}

const chomp = (output: string): string => output.replace(/\n$/, '')

/** git's output. Rejects with git's own words when it fails. */
export const git = async (
  cwd: string,
  args: readonly string[],
  env?: Environment,
  signal?: AbortSignal,
): Promise<string> => {
  const { code, stdout, stderr } = await runGit(cwd, args, env, signal)
  if (code !== 0) throw new Error(`git ${args[0]} failed: ${clip(stderr.trim(), ERROR_CHARS)}`)
  return chomp(stdout)
}

/** For a question that git answers "no" to by failing. */
export const askGit = async (
  cwd: string,
  args: readonly string[],
  env?: Environment,
): Promise<string | null> => {
  const { code, stdout } = await runGit(cwd, args, env)
  return code === 0 ? chomp(stdout) : null
}

export const commitOf = (
  cwd: string,
  revision: string,
  env?: Environment,
): Promise<string | null> =>
  askGit(cwd, ['rev-parse', '--verify', '--quiet', `${revision}^{commit}`], env)

export const commitTree = (
  cwd: string,
  tree: string,
  parents: readonly string[],
  message: string,
  env?: Environment,
): Promise<string> =>
  git(
    cwd,
    ['commit-tree', '--no-gpg-sign', '-m', message, ...parents.flatMap((id) => ['-p', id]), tree],
    { ...ownIdentity, ...env },
  )
