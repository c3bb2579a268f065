import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { commandAction } from '../src/providers/codex/messages.js'
import { decidePermission } from '../src/permissions/policy.js'
import { tempFolder } from '@baton/testkit/scratch'
import { parseAgentFile } from '../src/files/agent-file.js'
import { endingForError } from '../src/turn/endings.js'
import { approvedTools } from '../src/permissions/tool-rules.js'

const cwd = tempFolder()
symlinkSync(tempFolder(), join(cwd, 'door'))
symlinkSync(join(tempFolder(), 'new'), join(cwd, 'dangling'))

const ruling = async (fields, action) => {
  const agent = { name: 'a', tools: null, disallowedTools: null, trusted: true, ...fields }
  const verdict = await decidePermission(
    {
      agent,
      cwd,
      worktree: cwd,
      readOnly: false,
      host: { requestPermission: async () => 'asked' },
    },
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
    'npm test > ../x',
    'git push',
  ])
    assert.is(await running(listed, command), 'asked', command)
  assert.is(await running({ tools: ['Bash'], trusted: false }, 'ls'), 'asked')
  assert.is(
    await running({ tools: ['Bash'], disallowedTools: ['Bash(rm:*)'] }, 'ls && rm x'),
    'denied',
  )
})

test('a command that can only read inside the worktree needs no permission', async () => {
  const inFolder = (detail, folder = cwd) => ruling({}, { tool: 'Bash', detail, folder })
  for (const line of [
    'ls -la',
    'git status --short',
    "sed -n '1,80p' a.ts",
    'rg -n "a b" src | head -20',
    'pwd && cat a',
  ])
    assert.is(await inFolder(line), 'allowed', line)
  const others = [
    'cat ../x',
    'cat door/x',
    'cat ~/x',
    'cat $HOME',
    'cat a > b',
    'ls; rm a',
    'ls | sh',
    'cat *',
    "sed -n '1p' -i a",
    "sed -n 'w b' a",
  ]
  for (const line of [
    ...others,
    'rg --pre sh a',
    'git diff --output=a',
    'git push',
    'grep -R a',
    "cat ''/etc",
    '',
  ])
    assert.is(await inFolder(line), 'asked', line)
  assert.is(await inFolder('ls', tempFolder()), 'asked')
})

test('a forbidden path is denied, and prose in a list approves nothing', async () => {
  const guarded = { disallowedTools: ['Write(secrets/**)', 'Edit(*.pem)'] }
  const rulings = await Promise.all(
    ['secrets/k', join(cwd, 'deep/a.pem'), 'src/secrets.ts'].map((path) => editing(guarded, path)),
  )
  assert.equal(rulings, ['denied', 'denied', 'allowed'])
  for (const line of [
    'Read, Bash (git status only)',
    'All tools except Bash',
    'Read\nforbidden tools: Bash',
  ]) {
    const { definition } = parseAgentFile(`---\nname: a\ntools: ${line}\n---`).right
    assert.is(await running(definition, 'touch x'), 'asked', line)
    assert.not.match(approvedTools({ ...definition, trusted: true }, false).join(), 'Bash')
  }
})

test('only what waiting can mend is a limit, and only a refused login is one', () => {
  const kindOf = (message, status) => {
    const { type, error } = endingForError({ label: 'P', command: 'p login' }, { message, status })
    return error.includes('p login') ? 'login' : type
  }
  assert.equal([kindOf("You've hit your usage limit"), kindOf('Not logged in')], ['quota', 'login'])
  for (const trouble of [
    ['needs a quota project', 403],
    ['bad rate limit field', 400],
    ['Disk quota exceeded'],
    ['ENOENT: src/login.ts'],
  ])
    assert.is(kindOf(...trouble), 'failed', trouble[0])
})

test("Codex's shell wrapper is taken off only when it is a system shell and nothing more", () => {
  assert.is(commandAction("/bin/bash -lc 'npm test'").detail, 'npm test')
  assert.is(commandAction("/bin/bash -lc 'npm test'';rm x'").detail, 'npm test;rm x')
  for (const command of ["./bash -lc 'npm test'", "/bin/bash -lc 'npm test';rm x"])
    assert.is(commandAction(command).detail, command)
})

test.run()
