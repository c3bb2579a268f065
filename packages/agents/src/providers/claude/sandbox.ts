// What Claude Code has in a sandbox: its settings to read, and the conversations of this folder to write.
import { copyFileSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Mount } from '@baton/process'
import { glob } from 'tinyglobby'
import { readable, writable, writableFolder } from '../../turn/program-needs.js'
import type { NeedsOf } from '../../turn/turn.js'
import { configFolder, projectName, stateFile } from './transcript.js'

const SETTINGS = [
  'settings.json',
  'CLAUDE.md',
  'agents',
  'commands',
  'hooks',
  'output-styles',
  'plugins',
  'rules',
  'skills',
]

export const claudeNeeds: NeedsOf = async (
  { cwd, checkout, trustedRepo, session, forkAt },
  sandbox,
  env,
) => {
  const folder = configFolder(env)
  const projects = join(folder, 'projects')
  // It writes to this file at each start. The file also lists MCP servers, so it gets a copy.
  const state = stateFile(env)
  const copy = join(sandbox.stateFolder, 'claude.json')
  if (existsSync(state)) copyFileSync(state, copy)
  const own = (await projectName(cwd)).whole ?? ''
  // A fork's conversation was held in another folder.
  const isId = session !== null && /^[\w-]+$/.test(session)
  const held = isId
    ? await glob(`*/${session}.jsonl`, {
        cwd: projects,
        followSymbolicLinks: false,
        ignore: own ? [`${own}/*`] : [],
      })
    : []
  const mounts: readonly Mount[] = [
    { type: 'scratch', path: folder },
    { type: 'write', path: state, from: copy },
    ...readable(folder, ...SETTINGS),
    ...(checkout && trustedRepo ? readable(checkout, '.claude') : []),
    ...writable(folder, '.credentials.json'),
    ...(forkAt ? readable : writable)(projects, ...held),
    writableFolder(join(projects, own)),
    writableFolder(join(folder, 'tasks')),
  ]
  return {
    mounts,
    variables: [
      'ANTHROPIC_*',
      'CLAUDE_*',
      'DISABLE_*',
      'MAX_*_TOKENS',
      'MCP_*',
      'BASH_*_MS',
      'API_TIMEOUT_MS',
    ],
    hosts: ['api.anthropic.com', 'console.anthropic.com', 'platform.claude.com'],
    settingsFiles: [join(folder, 'settings.json')],
  }
}
