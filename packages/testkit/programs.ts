// The pinned agent programs, set up to talk to a scripted model and to nothing else.
import { execFileSync } from 'node:child_process'
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { tempFolder } from './scratch.js'

export const programsFolder = fileURLToPath(
  new URL('../../scripts/agent-programs', import.meta.url),
)

/** PATH holds only these, so that no agent program of this machine can be picked up. */
const BASIC_TOOLS =
  'git sh bash env cat ls sleep touch echo rm mkdir grep sed awk sort uniq cp cmp uname ps bwrap'.split(
    ' ',
  )

const toolPaths = execFileSync('sh', ['-c', 'which "$@" || true', 'sh', ...BASIC_TOOLS])
  .toString()
  .trim()
  .split('\n')

const write = (path, text) => {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, text)
}

const KEY = 'dummy-key'

const settings = {
  claude: (url) => ({
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
    DISABLE_ERROR_REPORTING: '1',
  }),
  codex: (url, home) => {
    const off = ['plugins', 'remote_plugin', 'apps', 'api_key_model_discovery', 'daemon_auto_start']
    const lines = [
      'model = "scripted"',
      'model_provider = "scripted"',
      'check_for_update_on_startup = false',
      'web_search = "disabled"',
      'analytics.enabled = false',
      'feedback.enabled = false',
      ...off.map((feature) => `features.${feature} = false`),
      '[model_providers.scripted]',
      'name = "scripted"',
      `base_url = "${url}/v1"`,
      'env_key = "SCRIPTED_KEY"',
      'wire_api = "responses"',
      'request_max_retries = 0',
      'stream_max_retries = 0',
    ]
    write(join(home, '.codex/config.toml'), lines.join('\n'))
    return { CODEX_HOME: join(home, '.codex'), SCRIPTED_KEY: KEY }
  },
  gemini: (url, home) => {
    const config = {
      security: { auth: { selectedType: 'gemini-api-key' } },
      model: { name: 'gemini-2.5-pro' },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 1 },
      tools: { useRipgrep: false },
    }
    write(join(home, '.gemini/settings.json'), JSON.stringify(config))
    return { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: url, GEMINI_CLI_TRUST_WORKSPACE: 'true' }
  },
  opencode: (url) => {
    const off = ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD', 'CLAUDE_CODE']
    const abilities = {
      limit: { context: 200_000, output: 8000 },
      modalities: { input: ['text', 'image'], output: ['text'] },
    }
    const scripted = {
      npm: '@ai-sdk/openai-compatible',
      options: { baseURL: `${url}/v1`, apiKey: KEY },
      models: {
        model: { name: 'model', ...abilities },
        other: { name: 'other', ...abilities, variants: { high: { reasoningEffort: 'high' } } },
      },
    }
    return {
      ...Object.fromEntries(off.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
      npm_config_offline: 'true',
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        provider: { scripted },
        enabled_providers: ['scripted'],
        model: 'scripted/model',
        share: 'disabled',
      }),
    }
  },
}

/** A cleared environment with its own home, and only the named programs on its PATH. */
export const cleanEnvironment = (programs = [], modelUrl = '') => {
  const root = tempFolder()
  const [home, bin, tmp] = ['home', 'bin', 'tmp'].map((name) => join(root, name))
  for (const folder of [home, bin, tmp]) mkdirSync(folder)
  symlinkSync(process.execPath, join(bin, 'node'))
  for (const path of toolPaths) symlinkSync(path, join(bin, path.split('/').at(-1)))
  for (const name of programs)
    symlinkSync(join(programsFolder, 'node_modules/.bin', name), join(bin, name))
  return Object.assign(
    { HOME: home, TMPDIR: tmp, PATH: bin, LANG: 'C.UTF-8', SHELL: join(bin, 'bash') },
    ...programs.map((name) => settings[name](modelUrl, home)),
  )
}
