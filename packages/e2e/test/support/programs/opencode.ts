import { call, think } from '@baton/testkit/model'

export const opencode = {
  name: 'opencode',
  write: (filePath, content) => call('write', { filePath, content }),
  run: (command) => call('bash', { command, description: 'Run it' }),
  memory: '.local/share/opencode',
  login: 'opencode auth login',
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
  pick: {
    model: 'scripted/other',
    effort: 'high',
    sent: [/"model":"other"/, /"reasoning_effort":"high"/],
  },
  rulesFile: 'AGENTS.md',
  command: {
    name: 'greet',
    files: {
      '.agents/skills/greet/SKILL.md':
        '---\nname: greet\ndescription: Greets\n---\nGreet the walrus $ARGUMENTS\n',
    },
    sent: 'Greet the walrus',
  },
  think,
  todo: (content) => [
    call('todowrite', { todos: [{ content, status: 'pending', priority: 'high' }] }),
  ],
  exitCodes: true,
  settings: ['.config/opencode/opencode.json', '.local/state/opencode/model.json'],
  headless: (argv, prompt) => ['opencode', 'run', ...(argv?.slice(1) ?? []), prompt],
}
