import * as E from 'fp-ts/lib/Either.js'
import type { ProviderError } from '../../../turn/endings.js'
import type { Answer, Query } from '../../../turn/queries.js'
import type { Provider } from '../../../turn/turn.js'
import { talk } from '../acp.js'
import type { Dialect } from '../dialect.js'
import { withAgent } from '../queries.js'
import { listCommands, listModels } from './catalog.js'
import { startCompanion } from './companion.js'
import { hasProjectSettings, projectEnvironment, turnEnvironment } from './environment.js'
import { copySession, pastSessions } from './past-sessions.js'
import { opencodeNeeds } from './sandbox.js'
import { planServer } from './server.js'

const login = { label: 'opencode', command: 'opencode auth login' }

const RETRY = /message="stream error".* small=false .*error\.error="(?:\w+: )?(.*)"/

/** Its log has no status. It retries only a limit or an overload, and it never gives up. */
export const parseRetry = (line: string): ProviderError | null => {
  const message = RETRY.exec(line)?.[1]
  return message ? { message, status: 429 } : null
}

const terminalCommand: Provider['terminalCommand'] = async (query, { session, forkAt, model }) => {
  const id = forkAt ? await copySession(query, session, forkAt) : E.right(session)
  if (E.isLeft(id)) return id
  // opencode never asks whether a folder is trusted.
  const holdsBack = !query.trustedRepo && hasProjectSettings(query.cwd)
  const argv = [
    ...(holdsBack ? ['env', 'OPENCODE_DISABLE_PROJECT_CONFIG=1'] : []),
    ...['opencode', `--session=${id.right}`, ...(model ? [`--model=${model}`] : [])],
  ]
  return E.right({ argv, session: id.right })
}

/** Good for one turn or query, because it holds the address of that one's server. */
export const opencode = async (): Promise<Provider> => {
  const server = await planServer()
  const argv = ['opencode', 'acp', '--print-logs', '--log-level=ERROR', ...server.options]
  let copy: string | null = null

  const askServer = <A>(query: Query, ask: () => Promise<A>): Answer<A> =>
    withAgent(query, login, { argv, env: { ...projectEnvironment(query), ...server.env } }, ask)

  const dialect: Dialect = {
    login,
    choosesModel: true,
    parseRetry,
    copySession: async () => copy,
    startCompanion: (turn, session) => startCompanion(server, turn, session),
  }

  return {
    ...pastSessions,
    terminalCommand,
    needs: opencodeNeeds(server.port),
    listModels: (query) => askServer(query, () => listModels(server)),
    listCommands: (query) => askServer(query, () => listCommands(server, query.trustedRepo)),
    command: async (turn) => {
      // The copy is made first, because the exit of one program ends all of a turn's programs.
      const made =
        turn.session && turn.forkAt && (await copySession(turn, turn.session, turn.forkAt))
      if (made && E.isRight(made)) copy = made.right
      return { argv, env: { ...turnEnvironment(turn), ...server.env } }
    },
    talk: (turn, program) => talk(dialect, turn, program),
  }
}
