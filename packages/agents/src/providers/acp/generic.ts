// Providers for the ACP programs that Baton knows only through the protocol.
import { findUntrustedSettings } from '../../permissions/policy.js'
import { settingsFilesOf } from '../../permissions/trust.js'
import type { Query } from '../../turn/queries.js'
import type { Provider } from '../../turn/turn.js'
import { talk } from './acp.js'
import { parseStatusRetry as parseRetry } from './dialect.js'
import type { Preset } from './presets.js'
import { protocolQueries } from './queries.js'

/** Runs the agent's own `command`, which also names its model. */
export const acp: Provider = {
  command: ({ agent }) => ({ argv: agent.command ?? [] }),
  talk: (turn, program) => {
    const command = turn.agent.command?.[0] ?? ''
    const login = { label: `"${command}"`, command }
    return talk({ login, parseRetry, choosesModel: false }, turn, program)
  },
}

export const presetProvider = ({ label, argv, ...preset }: Preset): Provider => {
  const login = { label, command: preset.login }
  // Baton cannot tell it to leave a repository's settings out, so it does not start where there are any.
  const findProblem = (place: Pick<Query, 'cwd' | 'trustedRepo'>): string | null =>
    settingsFilesOf(preset.name)
      .map((path) => findUntrustedSettings(place, path))
      .find(Boolean) ?? null
  return {
    ...protocolQueries(login, () => ({ argv }), findProblem),
    findProblem: (turn) => findProblem(turn) ?? findProblem({ ...turn, cwd: turn.worktree }),
    command: () => ({ argv }),
    talk: (turn, program) => talk({ login, parseRetry, choosesModel: true }, turn, program),
  }
}
