import type { Provider } from '../../turn/turn.js'
import { claudeCommand } from './arguments.js'
import { keeping } from './keeping.js'
import { listCommands, listModels, terminalCommand } from './queries.js'
import { claudeNeeds } from './sandbox.js'
import { listSessions, readSession } from './sessions.js'
import { talk } from './talk.js'

export const claudeCode: Provider = {
  needs: claudeNeeds,
  command: claudeCommand,
  talk,
  keeping,
  listModels,
  listCommands,
  listSessions,
  readSession,
  terminalCommand,
}
