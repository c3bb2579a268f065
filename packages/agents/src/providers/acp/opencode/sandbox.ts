// What opencode has in a sandbox: its settings to read, and its data folder to write.
import { join } from 'node:path'
import { homeOf, readable, writableFolder } from '../../../turn/program-needs.js'
import type { NeedsOf } from '../../../turn/turn.js'
import { CONFIG_FILES } from './environment.js'

/** These parts of its data folder hold programs and git repositories that it would later use outside. */
const PRIVATE_DATA = ['bin', 'snapshot', 'worktree', 'repos']

const VENDORS = ['ANTHROPIC', 'OPENAI', 'OPENROUTER', 'GOOGLE_GENERATIVE_AI', 'GEMINI']

export const opencodeNeeds =
  (port: number): NeedsOf =>
  async ({ checkout, trustedRepo }, { stateFolder }, env) => {
    const folderIn = (variable: string, usual: string): string =>
      join(env[variable] || join(homeOf(env), usual), 'opencode')
    const [config, data] = [
      folderIn('XDG_CONFIG_HOME', '.config'),
      folderIn('XDG_DATA_HOME', '.local/share'),
    ]
    const named = [env.OPENCODE_CONFIG, env.OPENCODE_CONFIG_DIR].flatMap((path) => path || [])
    const ownData = PRIVATE_DATA.map((name) =>
      writableFolder(join(data, name), join(stateFolder, `opencode-${name}`)),
    )
    return {
      mounts: [
        ...readable('/', config, ...named),
        ...readable(folderIn('XDG_STATE_HOME', '.local/state'), 'model.json'),
        ...readable(homeOf(env), '.agents', '.claude/CLAUDE.md', '.claude/skills'),
        ...(checkout && trustedRepo ? readable(checkout, ...CONFIG_FILES) : []),
        writableFolder(data),
        ...ownData,
      ],
      variables: [
        'OPENCODE_*',
        'npm_config_offline',
        ...VENDORS.flatMap((it) => [`${it}_API_KEY`, `${it}_BASE_URL`]),
      ],
      hosts: [
        'opencode.ai',
        'models.dev',
        'api.anthropic.com',
        'api.openai.com',
        'openrouter.ai',
        'generativelanguage.googleapis.com',
      ],
      servedPorts: [port],
      settingsFiles: [...CONFIG_FILES.map((name) => join(config, name)), ...named],
      settingsText: env.OPENCODE_CONFIG_CONTENT,
    }
  }
