import type { SocketEndpoint } from '../../http/upgrades.js'
import type { WorktreePorts } from '../worktrees/prepare.js'

export const shellEndpoint = (ports: WorktreePorts): SocketEndpoint => {
  let loaded: Promise<SocketEndpoint['accept']> | null = null
  // Loaded on first use, so that a server without shells starts sooner and stays smaller.
  const load = (): Promise<SocketEndpoint['accept']> =>
    (loaded ??= import('./sockets.js').then(({ shellSockets }) => shellSockets(ports)))
  return {
    path: /^\/api\/tasks\/([^/]+)\/shell$/,
    accept: async (upgrade, params) => (await load())(upgrade, params),
  }
}
