import { call } from '@baton/testkit/model'

export const claude = {
  name: 'claude',
  write: (path, content) => call('Write', { file_path: path, content }),
  run: (command) => call('Bash', { command, description: 'Run it' }),
  memory: '.claude/projects',
  login: 'claude auth login',
  can: {
    steer: true,
    rewind: true,
    models: true,
    effort: true,
    commands: true,
    images: true,
    questions: true,
    terminal: true,
    cost: true,
  },
  pick: { model: 'sonnet', effort: 'low', sent: [/"model":"claude-sonnet/, /"effort":"low"/] },
  rulesFile: 'CLAUDE.md',
  command: {
    files: {
      '.claude/commands/greet.md': '---\ndescription: Greets\n---\nGreet the pelican $ARGUMENTS\n',
    },
    name: 'greet',
    sent: 'Greet the pelican',
  },
  think: (reasoning, reply) => (request) => ({ ...reply(request), reasoning }),
  todo: (title) => [call('TaskCreate', { subject: title, description: title })],
  exitCodes: true,
  // ~/.claude.json is left out: the program keeps its own counters there.
  settings: ['.claude/settings.json', '.claude/settings.local.json'],
  headless: (argv, prompt) => [...(argv ?? ['claude']), '-p', prompt],
}
