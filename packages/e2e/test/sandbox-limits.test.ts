// What an agent's own file still forbids in a sandbox.
import * as assert from 'uvu/assert'
import { call, say } from '@baton/testkit/model'
import { git } from '@baton/testkit/scratch'
import { serverSuite } from '@baton/testkit/server'
import { complete, serveWithModel } from './support/conformance.js'

const test = serverSuite("an agent's limits in a sandbox")

test('a Codex agent that may not edit runs commands, except those of its disallowedTools', async () => {
  const commands = ['node -p 6*7', 'touch new.txt', 'expr 50 + 1']
  const worker = { provider: 'codex', tools: ['Read'], disallowedTools: ['Bash(node:*)'] }
  const { server } = await serveWithModel(
    { 'A task': [...commands.map((cmd) => call('exec_command', { cmd })), complete, say('Done.')] },
    ['codex'],
    { worker },
  )
  const id = await server.start('worker', { sandbox: true })
  const { worktree } = await server.reach(id, 'completed')
  const printed = (await server.activity(id)).map(({ content }) => content.trim())
  assert.equal(
    [printed.includes('42'), printed.includes('51'), git(worktree, 'status', '--short')],
    [false, true, ''],
  )
})

test.run()
