import { call } from '@baton/testkit/model'

export const claude = {
  name: 'claude',
  write: (path, content) => call('Write', { file_path: path, content }),
  run: (command) => call('Bash', { command, description: 'Run it' }),
  memory: '.claude/projects',
  login: 'claude auth login',
}
