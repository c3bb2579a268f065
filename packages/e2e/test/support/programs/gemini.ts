import { call, think } from '@baton/testkit/model'

export const gemini = {
  name: 'gemini',
  write: (path, content) => call('write_file', { file_path: path, content }),
  run: (command) => call('run_shell_command', { command, description: 'Run it' }),
  memory: '.gemini/tmp',
  login: 'gemini',
  can: {
    steer: false,
    rewind: true,
    models: true,
    effort: false,
    commands: true,
    images: true,
    questions: true,
    terminal: true,
    cost: false,
  },
  // Its requests name the model in their address, which `sent` cannot see.
  pick: { model: 'gemini-3.8-flash', effort: null, sent: [] },
  rulesFile: 'GEMINI.md',
  command: {
    name: 'greet',
    files: { '.gemini/commands/greet.toml': 'prompt = "Greet the walrus {{args}}"\n' },
    sent: 'Greet the walrus',
  },
  think,
  todo: (description) => [call('write_todos', { todos: [{ description, status: 'pending' }] })],
  exitCodes: true,
  settings: ['.gemini/settings.json', '.gemini/trustedFolders.json'],
  headless: (argv, prompt) => [...(argv ?? ['gemini']), '--prompt', prompt],
}
