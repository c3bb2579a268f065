import * as E from 'fp-ts/lib/Either.js'
import { findUntrustedSettings } from '../../../permissions/policy.js'
import { modelFlag } from '../../../turn/model-name.js'
import type { Query } from '../../../turn/queries.js'
import type { Command, Provider } from '../../../turn/turn.js'
import { talk } from '../acp.js'
import { parseStatusRetry, type Dialect } from '../dialect.js'
import { protocolQueries, withAgent } from '../queries.js'
import { chatsFolder, chatsIn, copyChat } from './chat-files.js'
import { startCompanion } from './companion.js'
import { findOwnCommands } from './own-commands.js'
import { noSuchSession, pastSessions } from './past-sessions.js'
import { geminiNeeds } from './sandbox.js'

const login = { label: 'Gemini CLI', command: 'gemini' }
const ARGV = ['gemini', '--acp', '--approval-mode=default']

const queryCommand = ({ trustedRepo }: Query): Command => ({
  argv: ARGV,
  env: { GEMINI_CLI_TRUST_WORKSPACE: String(trustedRepo) },
})

const terminalCommand: Provider['terminalCommand'] = async (query, { session, forkAt, model }) => {
  // Gemini sets aside a place for a folder's conversations when it first starts there.
  if (forkAt && !(await chatsFolder(query.env, query.cwd))) {
    const started = await withAgent(query, login, queryCommand(query), async () => null)
    if (E.isLeft(started)) return started
  }
  const id = forkAt
    ? await copyChat(query, session, forkAt)
    : (await chatsIn(query.env, query.cwd, session))[0]?.id
  if (!id) return E.left(noSuchSession(session, query.cwd))
  const argv = ['gemini', `--resume=${id}`, ...(model ? [`--model=${model}`] : [])]
  return E.right({ argv, session: id })
}

const overProtocol = protocolQueries(login, queryCommand)

const listCommands: Provider['listCommands'] = async (query) => {
  const builtIn = await overProtocol.listCommands(query)
  if (E.isLeft(builtIn)) return builtIn
  const own = (await findOwnCommands(query)).map(({ name, description }) => ({ name, description }))
  return E.right([
    ...own,
    ...builtIn.right.filter(({ name }) => !own.some((it) => it.name === name)),
  ])
}

export const gemini: Provider = {
  listModels: overProtocol.listModels,
  listCommands,
  ...pastSessions,
  terminalCommand,
  needs: geminiNeeds,
  // Gemini loads no MCP server, not even Baton's, unless it also loads the folder's own settings.
  findProblem: (turn) => findUntrustedSettings(turn, '.gemini'),
  command: ({ agent }) => ({
    argv: [...ARGV, ...modelFlag(agent)],
    env: { GEMINI_CLI_TRUST_WORKSPACE: 'true' },
  }),
  talk: (turn, program) => {
    const dialect: Dialect = {
      login,
      // It has the flag, which also takes names such as `pro` that are not in its list.
      choosesModel: false,
      parseRetry: parseStatusRetry,
      copySession: (session, checkpoint) => copyChat(turn, session, checkpoint),
      startCompanion,
    }
    return talk(dialect, turn, program)
  },
}
