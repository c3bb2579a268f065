// What Codex has in a sandbox: its settings to read, and its conversations and login to write.
import { join } from 'node:path'
import type { Environment } from '@baton/process'
import { canEdit } from '../../permissions/tool-rules.js'
import { homeOf, readable, writable, writableFolder } from '../../turn/program-needs.js'
import type { NeedsOf } from '../../turn/turn.js'

const SETTINGS = [
  'config.toml',
  'AGENTS.md',
  'AGENTS.override.md',
  'hooks.json',
  'agents',
  'plugins',
  'prompts',
  'rules',
  'skills',
]

const codexFolder = (env: Environment): string => env.CODEX_HOME || join(homeOf(env), '.codex')

/** Its databases also hold what it remembers for later conversations, so a task has its own. */
export const databasesFolder = (env: Environment): string =>
  join(codexFolder(env), 'task-databases')

export const codexNeeds: NeedsOf = async (request, { stateFolder }, env) => {
  const { agent, readOnly, worktree, checkout, trustedRepo } = request
  const folder = codexFolder(env)
  return {
    mounts: [
      { type: 'scratch', path: folder },
      ...readable(folder, ...SETTINGS),
      ...readable(homeOf(env), '.agents'),
      ...(checkout && trustedRepo ? readable(checkout, '.codex') : []),
      ...writable(folder, 'auth.json'),
      writableFolder(join(folder, 'sessions')),
      writableFolder(databasesFolder(env), join(stateFolder, 'codex')),
      // This stands in for Codex's own read-only sandbox.
      ...(readOnly || !canEdit(agent) ? readable(worktree, '') : []),
    ],
    variables: ['CODEX_*', 'OPENAI_*'],
    hosts: ['api.openai.com', 'auth.openai.com', 'chatgpt.com'],
    settingsFiles: [join(folder, 'config.toml')],
  }
}
