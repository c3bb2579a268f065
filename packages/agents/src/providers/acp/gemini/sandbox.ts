// What Gemini CLI has in a sandbox: its settings to read, and the conversations of this folder to write.
import { join } from 'node:path'
import { readable, writable, writableFolder } from '../../../turn/program-needs.js'
import type { NeedsOf } from '../../../turn/turn.js'
import { geminiFolder, geminiHome, reserveChatsFolder } from './chat-files.js'

const SETTINGS = [
  'settings.json',
  '.env',
  'GEMINI.md',
  'trustedFolders.json',
  'installation_id',
  'agents',
  'commands',
  'extensions',
  'policies',
  'skills',
]

export const geminiNeeds: NeedsOf = async ({ cwd }, _, env) => {
  const folder = geminiFolder(env)
  const chats = await reserveChatsFolder(env, cwd)
  return {
    mounts: [
      { type: 'scratch', path: folder },
      ...readable(folder, ...SETTINGS),
      ...readable(geminiHome(env), '.agents'),
      ...writable(folder, 'oauth_creds.json', 'google_accounts.json'),
      ...readable(chats, '../.project_root'),
      writableFolder(chats),
    ],
    variables: [
      'GEMINI_*',
      'GOOGLE_API_KEY',
      'GOOGLE_GENAI_*',
      'GOOGLE_CLOUD_*',
      'GOOGLE_*_BASE_URL',
    ],
    hosts: ['generativelanguage', 'cloudcode-pa', 'oauth2'].map((it) => `${it}.googleapis.com`),
    settingsFiles: [join(folder, 'settings.json'), join(folder, '.env')],
  }
}
