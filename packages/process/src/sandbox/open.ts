// Opens a sandbox's network, and starts programs in it.
import type { ChildProcessWithoutNullStreams as Child } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { isAbsolute, join, resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { findOnPath, type Environment } from '../environment.js'
import { sendSignal } from '../process-tree.js'
import { bridgeArgv, bridgeEnvironment, bridgeInput, SOCKETS_FOLDER } from './bridge.js'
import { confinedArgv, keptVariables } from './bubblewrap.js'
import { linkFollower } from './links.js'
import { isBelow, type Mount } from './mounts.js'
import { PROXY_PORT, type Sandbox } from './sandbox.js'

const PROXY_URL = `http://127.0.0.1:${PROXY_PORT}`
/** A server that a program starts inside is called directly. */
const DIRECT = 'localhost,127.0.0.1,::1'

const proxyVariables: Environment = {
  HTTP_PROXY: PROXY_URL,
  HTTPS_PROXY: PROXY_URL,
  NO_PROXY: DIRECT,
  http_proxy: PROXY_URL,
  https_proxy: PROXY_URL,
  no_proxy: DIRECT,
}

/** Or the first `npm test` would tell the user of a refused host that nothing needs. */
const NO_UPDATE_CHECK: Environment = { npm_config_update_notifier: 'false' }

export interface SandboxPlace {
  /** The programs can read it. It must be private, and outlast the sandbox. */
  readonly folder: string
  readonly cwd: string
  /** The user's environment. */
  readonly env: Environment
  /** Starts a process outside. */
  readonly spawn: (argv: readonly string[], env: Environment) => Promise<Child>
}

export interface OpenSandbox {
  /** It rejects, as `spawn` would, for a program that is missing. */
  readonly start: (argv: readonly string[], extraEnv: Environment) => Promise<Child>
  /** Starts bubblewrap but no program, so that the next `start` need not wait if it names the same files. */
  readonly startAhead: (likelyArgv: readonly string[]) => Promise<void>
  readonly close: () => Promise<void>
}

/** bubblewrap with the bridge in it, which waits for its command. */
interface Waiting {
  readonly child: Child
  /** The files of the command that it was started for. */
  readonly files: readonly string[]
}

const isRunning = ({ exitCode, signalCode }: Child): boolean =>
  exitCode === null && signalCode === null

const dismiss = async ({ child }: Waiting): Promise<void> => {
  for (const pipe of child.stdio) pipe?.destroy()
  if (!child.pid || !isRunning(child)) return
  // The whole group, since a bubblewrap that has only just forked would leave its child waiting.
  sendSignal(-child.pid, 'SIGKILL')
  await once(child, 'exit')
}

export const openSandbox = async (sandbox: Sandbox, place: SandboxPlace): Promise<OpenSandbox> => {
  const { folder, cwd, spawn } = place
  const sockets = join(folder, 'sockets')
  // Loaded on first use, so that the server starts sooner.
  const closeNetwork = await (await import('./network.js')).openNetwork(sandbox, sockets)
  const mounts: readonly Mount[] = [
    ...sandbox.mounts,
    { type: 'read', path: folder },
    // Without this, each socket in `folder` would get a mount of its own to cover it.
    { type: 'scratch', path: sockets },
    { type: 'read', path: SOCKETS_FOLDER, from: sockets },
  ]
  const env = {
    ...keptVariables(place.env, sandbox.variables),
    ...proxyVariables,
    ...NO_UPDATE_CHECK,
  }
  const located = ([program = '', ...args]: readonly string[]): readonly string[] => {
    const path = program.includes('/') ? resolve(cwd, program) : findOnPath(program, env)
    if (!path || !existsSync(path)) throw Object.assign(new Error('not found'), { code: 'ENOENT' })
    return [path, ...args]
  }
  /** The words of a command that can make a difference to the mounts. */
  const filesIn = (command: readonly string[]): readonly string[] =>
    command.filter(
      (word) => isAbsolute(word) && !isBelow(folder, word) && linkFollower()(word).file?.isFile(),
    )
  const startBridge = (next: readonly string[]): Promise<Child> =>
    spawn(confinedArgv({ argv: bridgeArgv(env), next, cwd, env }, mounts), bridgeEnvironment(env))

  let waiting: Waiting | null = null
  const startAhead: OpenSandbox['startAhead'] = async (likely) => {
    const command = located(likely)
    waiting = { child: await startBridge(command), files: filesIn(command) }
  }

  const bridgeFor = async (command: readonly string[]): Promise<Child> => {
    const ahead = waiting
    waiting = null
    if (ahead && isRunning(ahead.child) && isDeepStrictEqual(ahead.files, filesIn(command)))
      return ahead.child
    if (ahead) await dismiss(ahead)
    return startBridge(command)
  }

  const start: OpenSandbox['start'] = async (argv, extraEnv) => {
    const command = located(argv)
    const input = bridgeInput(command, { ...env, ...extraEnv })
    const child = await bridgeFor(command)
    child.stdin.write(input)
    return child
  }

  const close = async (): Promise<void> => {
    if (waiting) await dismiss(waiting)
    closeNetwork()
  }
  return { start, startAhead, close }
}
