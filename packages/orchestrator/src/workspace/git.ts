import { spawn } from 'node:child_process'
import { existsSync } from 'node:fs'
import { text } from 'node:stream/consumers'
import { setImmediate as nextLoop, setTimeout as sleep } from 'node:timers/promises'
import { childEnvironment, type Environment } from '@baton/process'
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

/** For a command that reads its input, or whose output is too large or is not text. */
export interface GitStreams {
  readonly input?: string | Uint8Array
  readonly onOutput?: (chunk: Buffer) => void
}

let lastStart: Promise<unknown> = Promise.resolve()

/** Starting a process stops this one for some milliseconds, so requests are served between any two starts. */
const turnToStart = (): Promise<unknown> => (lastStart = lastStart.then(() => nextLoop()))

const runOnce = async (
  cwd: string,
  args: readonly string[],
  env: Environment = {},
  signal?: AbortSignal,
  { input, onOutput }: GitStreams = {},
): Promise<GitResult> => {
  await turnToStart()
  signal?.throwIfAborted()
  if (!existsSync(cwd)) throw new Error(`The folder ${cwd} does not exist.`)
  const child = spawn('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], {
    cwd,
    env: {
      ...childEnvironment(process.env),
      LC_ALL: 'C',
      GIT_TERMINAL_PROMPT: '0',
      GIT_OPTIONAL_LOCKS: '0',
      ...env,
    },
    // In a group of its own, git is not cut off halfway by the Ctrl-C meant for the server.
    detached: true,
  })
  child.stdin.on('error', () => undefined).end(input)
  if (onOutput) child.stdout.on('data', onOutput)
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
    const [code, stdout, stderr] = await Promise.all([
      exit,
      onOutput ? '' : text(child.stdout),
      text(child.stderr),
    ])
    return { code, stdout, stderr: code === null ? `it was stopped. ${stderr}` : stderr }
  } finally {
    clearTimeout(timer)
    signal?.removeEventListener('abort', stop)
  }
}

/** git fails, before it has changed anything, when it meets a worktree that another git is making. */
const HALF_MADE = /bad object worktrees\/|failed to read .*worktrees\/.*commondir/
const HALF_MADE_TRIES = 8

export const runGit: typeof runOnce = async (...call) => {
  for (let tries = 1; ; await sleep(50 * tries++)) {
    const result = await runOnce(...call)
    if (result.code === 0 || tries === HALF_MADE_TRIES || !HALF_MADE.test(result.stderr))
      return result
  }
}

const chomp = (output: string): string => output.replace(/\n$/, '')

/** git's output. Rejects with git's own words when it fails. */
export const git = async (
  cwd: string,
  args: readonly string[],
  env?: Environment,
  signal?: AbortSignal,
  streams?: GitStreams,
): Promise<string> => {
  const { code, stdout, stderr } = await runGit(cwd, args, env, signal, streams)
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
    ['commit-tree', '--no-gpg-sign', ...parents.flatMap((id) => ['-p', id]), tree],
    { ...ownIdentity, ...env },
    undefined,
    { input: `${message.replaceAll('\0', '').trim()}\n` },
  )

/** A commit in the user's name, or in Baton's where git has none for them. */
export const commitAsUser = async (
  cwd: string,
  tree: string,
  parents: readonly string[],
  message: string,
): Promise<string> => {
  const isKnown = await askGit(cwd, ['-c', 'user.useConfigOnly=true', 'var', 'GIT_COMMITTER_IDENT'])
  const usersOwn = Object.fromEntries(
    Object.keys(ownIdentity).map((name) => [name, process.env[name]]),
  )
  return commitTree(cwd, tree, parents, message.replaceAll('\r\n', '\n'), isKnown ? usersOwn : {})
}

/** The items of output that was asked for with `-z`. */
export const listGit = async (
  cwd: string,
  args: readonly string[],
  env?: Environment,
): Promise<readonly string[]> => (await git(cwd, args, env)).split('\0').filter(Boolean)

export const treeOf = (cwd: string, commit: string): Promise<string> =>
  git(cwd, ['rev-parse', '--verify', `${commit}^{tree}`])

export const isAncestor = async (cwd: string, older: string, newer: string): Promise<boolean> =>
  (await askGit(cwd, ['merge-base', '--is-ancestor', older, newer])) !== null

/** Null while HEAD is detached. */
export const branchIn = async (checkout: string): Promise<string | null> =>
  (await askGit(checkout, ['symbolic-ref', '--quiet', 'HEAD']))?.replace(/^refs\/heads\//, '') ??
  null

/** Null unless a local branch has exactly this name, which `main~1` does not. */
export const tipOf = (repo: string, branch: string): Promise<string | null> =>
  branch.includes('\0')
    ? Promise.resolve(null)
    : askGit(repo, ['show-ref', '--verify', '--hash', `refs/heads/${branch}`])
