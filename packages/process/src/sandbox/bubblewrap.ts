// Runs a command under bubblewrap, with no network and no sight of other processes.
import * as E from 'fp-ts/lib/Either.js'
import { findOnPath, type Environment } from '../environment.js'
import { runCommand, type Command } from '../run.js'
import { bridgeArgv, bridgeEnvironment, bridgeInput } from './bridge.js'
import { installedTools, TOOL_VARIABLES } from './installed-tools.js'
import { linkFollower } from './links.js'
import { mountArguments, type Mount } from './mounts.js'

/** Root keeps nearly all of its powers unless they are dropped. */
const ISOLATION = ['--unshare-all', '--cap-drop', 'ALL', '--die-with-parent', '--new-session']

const BASIC_VARIABLES = [
  ...'PATH HOME USER LOGNAME SHELL TMPDIR TERM TZ LANG LANGUAGE LC_* CI NO_COLOR XDG_*_HOME'.split(
    ' ',
  ),
  ...'GIT_AUTHOR_* GIT_COMMITTER_* PYENV_ROOT RBENV_ROOT VOLTA_HOME ASDF_DATA_DIR'.split(' '),
  ...TOOL_VARIABLES,
]

const TRY_MS = 20_000
const TRUST_TRIAL_MS = 600_000
const NOT_LINUX = 'The sandbox needs Linux, because it is built on bubblewrap.'
const NOT_INSTALLED =
  'The sandbox needs bubblewrap, and bwrap is not on the PATH. Install it, for example with: sudo apt install bubblewrap'
const NAMESPACES =
  'It needs the right to make user namespaces. On Ubuntu, load the AppArmor profile bwrap-userns-restrict. In a container, allow them in its security options.'

/** The variables that any program needs, and those that `names` match. A `*` stands for any text. */
export const keptVariables = (env: Environment, names: readonly string[]): Environment => {
  const sources = [...BASIC_VARIABLES, ...names].map((name) =>
    name.replace(/\W/g, (mark) => (mark === '*' ? '.*' : `\\${mark}`)),
  )
  const kept = new RegExp(`^(${sources.join('|')})$`)
  return Object.fromEntries(Object.entries(env).filter(([name]) => kept.test(name)))
}

interface Confined extends Pick<Command, 'cwd' | 'env'> {
  readonly argv: readonly string[]
  /** A command that `argv` goes on to start, and whose files must be there too. */
  readonly next?: readonly string[]
}

/** The command that runs `argv` with these mounts. It throws where there is no bubblewrap. */
export const confinedArgv = (
  { argv, next = [], cwd, env }: Confined,
  mounts: readonly Mount[],
): Command['argv'] => {
  if (process.platform !== 'linux') throw new Error(NOT_LINUX)
  const bwrap = findOnPath('bwrap', env)
  if (!bwrap) throw new Error(NOT_INSTALLED)
  const followLinks = linkFollower()
  const tools = installedTools([...argv, ...next], env, followLinks)
  const files = mountArguments([...tools, ...mounts], env, followLinks)
  return [bwrap, ...files, ...ISOLATION, '--chdir', cwd, '--', ...argv]
}

/** When each `bwrap` last passed. If it has broken since, the turn that needs it fails with its error. */
const passedAt = new Map<string | null, number>()

/** Tries a sandbox for real, unless one worked just now. Gives why none can be set up, with the remedy, or null. */
export const findSandboxProblem = async (env: Environment): Promise<string | null> => {
  if (process.platform !== 'linux') return NOT_LINUX
  const bwrap = findOnPath('bwrap', env)
  if (Date.now() - (passedAt.get(bwrap) ?? 0) < TRUST_TRIAL_MS) return null
  const next = [process.execPath, '--version']
  const place = { cwd: '/', env: keptVariables(env, []) }
  const argv = E.tryCatch(
    () => confinedArgv({ ...place, argv: bridgeArgv(env), next }, []),
    E.toError,
  )
  if (E.isLeft(argv)) return argv.left.message
  const input = bridgeInput(next, place.env)
  const command = {
    cwd: '/',
    env: bridgeEnvironment(env),
    argv: argv.right,
    input,
    timeLimitMs: TRY_MS,
  }
  const ran = await runCommand(command, new AbortController().signal)()
  if (E.isRight(ran) && ran.right.stdout.trim() === process.version) {
    passedAt.set(bwrap, Date.now())
    return null
  }
  const said = E.isRight(ran) ? ran.right.stderr.trim() : ''
  return `bubblewrap could not make a sandbox${said && ` (${said})`}. ${NAMESPACES}`
}
