// Opens a sandbox's network, and makes the command that starts a program in it.
import { existsSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { findOnPath, type Environment } from '../environment.js'
import { bridgeArgv, SOCKETS_FOLDER } from './bridge.js'
import { confinedArgv, keptVariables } from './bubblewrap.js'
import type { Mount } from './mounts.js'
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

export interface Launch {
  readonly argv: readonly string[]
  readonly cwd: string
  readonly env: Environment
}

export interface OpenSandbox {
  /** `launch.env` is the user's environment. It throws, as `spawn` would, for a program that is missing. */
  readonly confine: (launch: Launch) => Omit<Launch, 'cwd'>
  readonly close: () => Promise<void>
}

/** The programs can read `folder`, which must be private and outlast the sandbox. */
export const openSandbox = async (sandbox: Sandbox, folder: string): Promise<OpenSandbox> => {
  const sockets = join(folder, 'sockets')
  // Loaded on first use, so that the server starts sooner.
  const close = await (await import('./network.js')).openNetwork(sandbox, sockets)
  const mounts: readonly Mount[] = [
    ...sandbox.mounts,
    { type: 'read', path: folder },
    { type: 'read', path: SOCKETS_FOLDER, from: sockets },
  ]
  const confine: OpenSandbox['confine'] = ({
    argv: [program = '', ...args],
    cwd,
    env: usersEnv,
  }) => {
    const env = {
      ...keptVariables(usersEnv, sandbox.variables),
      ...proxyVariables,
      ...NO_UPDATE_CHECK,
    }
    const path = program.includes('/') ? resolve(cwd, program) : findOnPath(program, env)
    if (!path || !existsSync(path)) throw Object.assign(new Error('not found'), { code: 'ENOENT' })
    return { argv: confinedArgv({ argv: bridgeArgv([path, ...args]), cwd, env }, mounts), env }
  }
  return { confine, close }
}
