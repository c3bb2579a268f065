// ACP programs that an agent can name as its `provider`, with no `command`.

export interface Preset {
  readonly name: string
  readonly label: string
  readonly argv: readonly [program: string, ...options: string[]]
  readonly install: string
  /** The command that signs in. */
  readonly login: string
}

export const presets: readonly Preset[] = [
  {
    name: 'copilot',
    label: 'GitHub Copilot CLI',
    argv: ['copilot', '--acp'],
    install: 'npm install -g @github/copilot',
    login: 'copilot login',
  },
  {
    name: 'cursor',
    label: 'Cursor',
    argv: ['cursor-agent', 'acp'],
    install: 'curl -fsS https://cursor.com/install | bash',
    login: 'cursor-agent login',
  },
  {
    name: 'qwen',
    label: 'Qwen Code',
    argv: ['qwen', '--acp', '--experimental-skills'],
    install: 'npm install -g @qwen-code/qwen-code',
    login: 'qwen',
  },
  {
    name: 'goose',
    label: 'Goose',
    argv: ['goose', 'acp'],
    install: 'brew install block-goose-cli',
    login: 'goose configure',
  },
  {
    name: 'droid',
    label: 'Factory Droid',
    argv: ['droid', 'exec', '--output-format', 'acp-daemon'],
    install: 'npm install -g droid',
    login: 'droid',
  },
  {
    name: 'amp',
    label: 'Amp',
    argv: ['amp-acp'],
    install: 'npm install -g amp-acp',
    login: 'amp login',
  },
  {
    name: 'pi',
    label: 'pi',
    argv: ['pi-acp'],
    install: 'npm install -g pi-acp',
    login: 'pi',
  },
  {
    name: 'auggie',
    label: 'Auggie',
    argv: ['auggie', '--acp'],
    install: 'npm install -g @augmentcode/auggie',
    login: 'auggie login',
  },
  {
    name: 'kimi',
    label: 'Kimi',
    argv: ['kimi', 'acp'],
    install: 'uv tool install kimi-cli',
    login: 'kimi login',
  },
  {
    name: 'vibe',
    label: 'Mistral Vibe',
    argv: ['vibe-acp'],
    install: 'uv tool install mistral-vibe',
    login: 'vibe --setup',
  },
]
