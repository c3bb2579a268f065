// Runs git commands, without the user's hooks or prompts.
import { existsSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { childEnvironment, runCommand } from '@baton/process'
import type { Command, CommandResult, Environment } from '@baton/process'
import * as E from 'fp-ts/lib/Either.js'
import { attempt, type GitTask } from './error.js'

const ERROR_CHARS = 1000
const TIME_LIMIT_MS = 15 * 60_000

const settings = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.safecrlf=false',
  'gc.auto=0',
].flatMap((setting) => ['-c', setting])

const fixedEnvironment = { LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0' }

type Options = Partial<Pick<Command, 'env' | 'input' | 'onOutput'>>
type Call<A> = (args: readonly string[], options?: Options) => Promise<A>

/** git in one folder, under one signal. Every call rejects when the signal aborts. */
export interface Git {
  readonly cwd: string
  readonly signal: AbortSignal
  /** The result, whatever the exit code. */
  readonly run: Call<CommandResult>
  /** The output without its last newline. Rejects with git's own words when git fails. */
  readonly output: Call<string>
  /** For a question that git answers "no" to by failing. A git that was killed gave no answer. */
  readonly outputOrNull: Call<string | null>
  /** The items of output that was asked for with `-z`. */
  readonly list: Call<readonly string[]>
}

const runOnce = async (command: Command, signal: AbortSignal): Promise<CommandResult> => {
  if (!existsSync(command.cwd)) throw new Error(`The folder ${command.cwd} does not exist.`)
  const stopped = (stderr: string): CommandResult => ({
    code: null,
    stdout: '',
    stderr: `it was stopped. ${stderr}`,
  })
  const ran = await runCommand(command, signal)()
  if (E.isRight(ran)) return ran.right.code === null ? stopped(ran.right.stderr) : ran.right
  switch (ran.left.type) {
    case 'timed_out':
      return stopped(ran.left.stderr)
    case 'cancelled':
      throw signal.reason
    case 'not_started': {
      const { cause } = ran.left
      const message = `Could not run git (${cause.message}). Check that it is installed.`
      throw new Error(message, { cause })
    }
  }
}

/** git fails, before it has changed anything, when it meets a worktree that another git is making. */
const HALF_MADE_WORKTREE = /bad object worktrees\/|failed to read .*worktrees\/.*commondir/
const HALF_MADE_TRIES = 8

const runWithRetries = async (command: Command, signal: AbortSignal): Promise<CommandResult> => {
  for (let tries = 1; ; tries++) {
    const result = await runOnce(command, signal)
    if (result.code === 0 || tries === HALF_MADE_TRIES || !HALF_MADE_WORKTREE.test(result.stderr))
      return result
    await sleep(50 * tries, null, { signal })
  }
}

/** An error whose message is `intro` and then what git said. */
export const commandError = (intro: string, { stderr }: CommandResult): Error => {
  const said = stderr.trim().replace(new RegExp(`^(.{${ERROR_CHARS - 1}}).{2,}`, 'su'), '$1…')
  return new Error(`${intro} ${said}`, { cause: stderr })
}

export const gitIn = (cwd: string, signal: AbortSignal, sharedEnv: Environment = {}): Git => {
  const ownEnv = { ...fixedEnvironment, ...sharedEnv }
  const run: Git['run'] = (args, options = {}) => {
    const env = { ...childEnvironment(process.env), ...ownEnv, ...options.env }
    const argv = ['git', ...settings, ...args] as const
    return runWithRetries({ ...options, argv, cwd, env, timeLimitMs: TIME_LIMIT_MS }, signal)
  }
  const outputOf = (args: readonly string[], result: CommandResult): string => {
    if (result.code !== 0) throw commandError(`git ${args[0]} failed:`, result)
    return result.stdout.replace(/\n$/, '')
  }
  const output: Git['output'] = async (args, options) => outputOf(args, await run(args, options))
  return {
    cwd,
    signal,
    run,
    output,
    outputOrNull: async (args, options) => {
      const result = await run(args, options)
      return result.code === 0 || result.code === null ? outputOf(args, result) : null
    },
    list: async (args, options) => (await output(args, options)).split('\0').filter(Boolean),
  }
}

/** A public operation whose steps run git in `cwd`. */
export const withGit = <A>(
  cwd: string,
  signal: AbortSignal,
  steps: (git: Git) => Promise<A>,
): GitTask<A> => attempt(signal, () => steps(gitIn(cwd, signal)))

/** Makes a public operation that takes a repository's path, one input and a signal. */
export const inRepository =
  <Input, A>(steps: (git: Git, input: Input) => Promise<A>) =>
  (repo: string, input: Input, signal: AbortSignal): GitTask<A> =>
    withGit(repo, signal, (git) => steps(git, input))

export const linesOf = (output: string): readonly string[] => output.split('\n').filter(Boolean)
