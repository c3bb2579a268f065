import { call } from '@baton/testkit/model'

export const opencode = {
  name: 'opencode',
  write: (filePath, content) => call('write', { filePath, content }),
  run: (command) => call('bash', { command, description: 'Run it' }),
  memory: '.local/share/opencode',
  login: 'opencode auth login',
}
