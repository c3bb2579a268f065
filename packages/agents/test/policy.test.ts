import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { commandAction } from '../src/providers/codex/messages.js'
import { judge } from '../src/providers/policy.js'
import { tempFolder } from './support/scratch.js'

const cwd = tempFolder()
symlinkSync(tempFolder(), join(cwd, 'door'))
symlinkSync(join(tempFolder(), 'new'), join(cwd, 'dangling'))

const ruling = async (fields, action) => {
  const agent = { name: 'a', tools: null, disallowedTools: null, trusted: true, ...fields }
  const verdict = await judge(
    { agent, cwd, readOnly: false, host: { permit: async () => 'asked' } },
    action,
  )
  return verdict === 'asked' ? verdict : verdict.allowed ? 'allowed' : 'denied'
}

const editing = (fields, ...paths) => ruling(fields, { tool: 'Edit', detail: '', paths })
const running = (fields, detail) => ruling(fields, { tool: 'Bash', detail })

test('only an edit that really stays inside the worktree is allowed unasked', async () => {
  assert.is(await editing({}, 'new/deep.txt', join(cwd, '..a')), 'allowed')
  for (const path of [
    '../x',
    'door/x',
    'door/../x',
    'dangling',
    '.git',
    'new/../../x',
    `${cwd}-twin/x`,
  ])
    assert.is(await editing({ tools: ['Edit', 'Write'] }, 'fine.txt', path), 'asked', path)
  assert.is(await editing({ tools: ['Read'] }, 'x'), 'denied')
})

test('a listed pattern allows one plain command, and only from a trusted file', async () => {
  const listed = { tools: ['Bash(npm test:*)', 'Bash(git * --dry-run)'] }
  for (const command of ['npm test', 'npm test -- -u', 'git push --dry-run'])
    assert.is(await running(listed, command), 'allowed', command)
  for (const command of [
    'npm testing',
    'npm test; rm x',
    'npm test $(rm x)',
    'npm test\nrm x',
    'npm test > x',
    'git push',
  ])
    assert.is(await running(listed, command), 'asked', command)
  assert.is(await running({ tools: ['Bash'], trusted: false }, 'ls'), 'asked')
  assert.is(
    await running({ tools: ['Bash'], disallowedTools: ['Bash(rm:*)'] }, 'ls && rm x'),
    'denied',
  )
})

test("Codex's shell wrapper is taken off only when it is a system shell and nothing more", () => {
  assert.is(commandAction("/bin/bash -lc 'npm test'").detail, 'npm test')
  for (const command of ["./bash -lc 'npm test'", "/bin/bash -lc 'npm test'';rm x'"])
    assert.is(commandAction(command).detail, command)
})

test.run()
