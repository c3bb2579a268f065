import { limits, unknownUsage } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import type { Provider, Turn } from '../../turn/turn.js'
import { appServerArgv, withAppServer } from './app-server.js'
import { listCommands } from './commands.js'
import { converse } from './conversation.js'
import { connect } from './json-rpc.js'
import { listModels } from './models.js'
import { revealCheckoutHooks } from './repository-settings.js'
import { codexNeeds, databasesFolder } from './sandbox.js'
import { listSessions, readSession, terminalCommand } from './sessions.js'
import { openThread } from './thread.js'

const talk: Provider['talk'] = async (turn, program) => {
  const rpc = connect(program)
  const thread = await openThread(rpc, turn)
  if (E.isLeft(thread)) {
    await program.close()
    return { ending: thread.left, output: '', usage: unknownUsage }
  }
  turn.host.reportSession(thread.right.id)
  turn.host.reportModel(thread.right.model, thread.right.effort)
  return converse(turn, program, rpc, thread.right)
}

/** Codex counts code points. Counting those is slow, so the UTF-16 length is tried first. */
const findLongPrompt = ({ input }: Turn): string | null =>
  input.length > limits.codexPromptChars && [...input].length > limits.codexPromptChars
    ? 'Codex takes a prompt of at most 1,048,576 characters. Attach the rest as a file.'
    : null

export const codex: Provider = {
  findProblem: findLongPrompt,
  command: (turn) => {
    revealCheckoutHooks(turn)
    const own = turn.sandbox && { CODEX_SQLITE_HOME: databasesFolder(turn.env) }
    return { argv: appServerArgv(turn), env: { ...own, BATON_MCP_TOKEN: turn.mcp.token } }
  },
  needs: codexNeeds,
  talk,
  listModels: (query) => withAppServer(query, (rpc) => listModels(rpc, query.cwd)),
  listCommands: (query) => withAppServer(query, (rpc) => listCommands(rpc, query.cwd)),
  listSessions,
  readSession,
  terminalCommand,
}
