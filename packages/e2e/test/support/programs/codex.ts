import { call } from '@baton/testkit/model'

export const codex = {
  name: 'codex',
  write: (path, text) =>
    call('exec_command', {
      cmd: `apply_patch <<'END'\n*** Begin Patch\n*** Add File: ${path}\n+${text}\n*** End Patch\nEND`,
    }),
  run: (cmd) => call('exec_command', { cmd }),
  memory: '.codex/sessions',
  login: 'codex login',
}
