// Runs git commands, without the user's prompts, and without their hooks unless those are asked for.
import { existsSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { childEnvironment, runCommand } from '@baton/process'
import type { Command, CommandResult, Environment } from '@baton/process'
import * as E from 'fp-ts/lib/Either.js'
import { attempt, Refusal, type GitTask } from './error.js'
import type { SandboxFolder } from './sandbox-folder.js'

const ERROR_CHARS = 1000
const TIME_LIMIT_MS = 15 * 60_000

/** These replace settings of the user's that would make git miss an edit, or do more than it is asked. */
const fixedConfig = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.ignoreStat=false',
  'core.safecrlf=false',
  'gc.auto=0',
  'log.showSignature=false',
  'submodule.recurse=false',
]

const fixedEnvironment = { LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0' }

type Options = Partial<Pick<Command, 'env' | 'input' | 'onOutput'>>
type Call<A> = (args: readonly string[], options?: Options) => Promise<A>

interface Context {
  readonly cwd: string
  readonly signal: AbortSignal
  readonly env: Environment
  /** Settings as `git -c` takes them. A later one replaces an earlier one. */
  readonly config: readonly string[]
  /** Changes each command just before it runs. */
  readonly adapt?: (command: Command) => Promise<Command>
  /** Set where the files were written in a sandbox, and so cannot be trusted. */
  readonly sandboxFolder?: SandboxFolder
}

/** git in one folder, under one signal. Every call rejects when the signal aborts. */
export interface Git extends Context {
  /** The same git in another folder, under another signal, or with more variables or settings. */
  readonly with: (change: Partial<Context>) => Git
  /** What a call runs, for a caller that must start the process itself. */
  readonly command: (args: readonly string[], options?: Options) => Command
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
      const isTooLong = 'code' in cause && cause.code === 'E2BIG'
      const advice = isTooLong
        ? 'A name that it was given is too long.'
        : 'Check that it is installed.'
      throw new Error(`Could not run git (${cause.message}). ${advice}`, { cause })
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

const createGit = (context: Context): Git => {
  const { cwd, signal, env, config, adapt } = context
  const command: Git['command'] = (args, options = {}) => ({
    ...options,
    argv: ['git', ...config.flatMap((setting) => ['-c', setting]), ...args],
    cwd,
    env: { ...childEnvironment(process.env), ...env, ...options.env },
    timeLimitMs: TIME_LIMIT_MS,
  })
  const run: Git['run'] = async (args, options) => {
    const plain = command(args, options)
    return runWithRetries(adapt ? await adapt(plain) : plain, signal)
  }
  const outputOf = (args: readonly string[], result: CommandResult): string => {
    if (result.code !== 0) throw commandError(`git ${args[0]} failed:`, result)
    return result.stdout.replace(/\n$/, '')
  }
  const output: Git['output'] = async (args, options) => outputOf(args, await run(args, options))
  return {
    ...context,
    with: (change) =>
      createGit({
        ...context,
        ...change,
        env: { ...env, ...change.env },
        config: [...config, ...(change.config ?? [])],
      }),
    command,
    run,
    output,
    outputOrNull: async (args, options) => {
      const result = await run(args, options)
      return result.code === 0 || result.code === null ? outputOf(args, result) : null
    },
    list: async (args, options) => (await output(args, options)).split('\0').filter(Boolean),
  }
}

export const gitIn = (cwd: string, signal: AbortSignal, env: Environment = {}): Git =>
  createGit({ cwd, signal, env: { ...fixedEnvironment, ...env }, config: fixedConfig })

/** Refuses if the folder is gone, or git cannot open a repository there. */
export const checkRepository = async ({ cwd, run }: Git): Promise<void> => {
  const advice = 'Put it back as it was, and try again.'
  if (!existsSync(cwd))
    throw new Refusal(
      'repository',
      `The repository ${cwd} does not exist. It was moved or deleted. ${advice}`,
    )
  const opened = await run(['rev-parse', '--git-dir'])
  if (opened.code !== 0)
    throw new Refusal(
      'repository',
      `The repository ${cwd} is damaged (${opened.stderr.trim()}). ${advice}`,
    )
}

/** A public operation whose steps run git in a repository. If that is why they fail, the error says so. */
export const withGit = <A>(
  repo: string,
  signal: AbortSignal,
  steps: (git: Git) => Promise<A>,
): GitTask<A> =>
  attempt(signal, async () => {
    const git = gitIn(repo, signal)
    return steps(git).catch(async (error: unknown) => {
      await checkRepository(git)
      throw error
    })
  })

/** Makes a public operation that takes a repository's path, one input and a signal. */
export const inRepository =
  <Input, A>(steps: (git: Git, input: Input) => Promise<A>) =>
  (repo: string, input: Input, signal: AbortSignal): GitTask<A> =>
    withGit(repo, signal, (git) => steps(git, input))

export const linesOf = (output: string): readonly string[] => output.split('\n').filter(Boolean)

/** Input for a command that was given `-z`. */
export const nulEnded = (items: readonly string[]): string => items.map((it) => `${it}\0`).join('')
