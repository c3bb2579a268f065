import { call } from '@baton/testkit/model'

export const gemini = {
  name: 'gemini',
  write: (path, content) => call('write_file', { file_path: path, content }),
  run: (command) => call('run_shell_command', { command, description: 'Run it' }),
  memory: '.gemini/tmp',
  login: 'gemini',
}
