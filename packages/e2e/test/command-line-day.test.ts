// A day's work with an agent, from the command line alone.
import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import * as assert from 'uvu/assert'
import { call, say, startModel } from '@baton/testkit/model'
import { cleanEnvironment } from '@baton/testkit/programs'
import { makeRepo, read, tempFolder, until } from '@baton/testkit/scratch'
import { afterTest, runBaton, serverSuite, spawnBaton, startServer } from '@baton/testkit/server'

const test = serverSuite('a day at the command line')

const agents = {
  planner: ({ tool }) => tool('submit_plan', { summary: 'Write the notes', steps: ['Begin'] }),
  writer: async ({ fs, input, env, say, waitFor, done }) => {
    const name = input.match(/\w+\.txt/g).at(-1)
    fs.writeFileSync(name, `${env.BATON_MODEL}\n`)
    say(`\u001b[2JWrote ${name}\n`)
    await (name === 'slow.txt' ? waitFor('ever') : done())
  },
}

test('plan, start detached, follow, interrupt, say, diff, rewind, open and delete', async () => {
  const server = await startServer({ agents })
  const options = { env: { ...server.env, BATON_DATA_DIR: server.dataDir }, cwd: server.repo }
  const baton = (...args) => runBaton(args, options)

  const planned = await baton('plan', 'Write slow.txt')
  assert.equal([planned.code, planned.stdout], [0, 'Write the notes\n\nSteps\n  1. Begin\n'])
  const [, short] = /Next: baton start (\w+)/.exec(planned.stderr)
  const id = (
    await baton('start', short, '--agent', 'writer', '--model', 'small', '--detach')
  ).stdout.trim()

  const logs = spawnBaton(['logs', '-f', short], options)
  await until(() => logs.stdout.includes('Wrote slow.txt'))
  assert.is((await baton('interrupt', short)).stdout, `${id}  waiting (stopped)\n`)
  assert.is((await logs.ended).code, 0)
  assert.match(logs.stdout, 'started\n   [2JWrote slow.txt\n← writer (index 1) interrupted')
  assert.is(
    (await baton('open', short)).stdout,
    `${server.url}/tasks/${id}#token=${server.token}\n`,
  )
  const { worktree } = await server.task(id)

  // With no server, each command is its own.
  await server.run.stop()
  const refused = await baton('run', 'x', '--agent', 'writer', '--detach')
  assert.equal([refused.code, /--detach needs a server/.test(refused.stderr)], [2, true])
  const said = await baton('say', short, 'Now', 'b.txt')
  assert.equal([said.code, said.stdout], [0, '\u001b[2JWrote b.txt\n'])
  assert.match(said.stderr, /^→ writer \(index 2\) started\n {3}\[2JWrote b.txt\n←/)
  assert.match((await baton('diff', short, '2')).stdout, /^diff --git a\/b.txt[^]*\n\+small\n$/)

  assert.is((await baton('rewind', short, '2')).stdout, 'Now b.txt\n')
  assert.not.ok(existsSync(join(worktree, 'b.txt')))
  const { stdout: report } = await baton('export', short, '--markdown')
  assert.match(report, /\| 1\. writer \| command \| interrupted .*\n\| 2\. writer \(rewound\) \|/)
  assert.not.match(report, '## Result')
  assert.is((await baton('rewind', short, '--undo')).code, 0)
  assert.is(read(worktree, 'b.txt'), 'small\n')
  assert.is((await baton('delete', short)).code, 0)
  assert.equal(JSON.parse((await baton('list', '--json')).stdout).items, [])
})

test("a conversation of Claude Code's is adopted, attached in spite of Ctrl-C, and taken back", async () => {
  const model = await startModel({
    'Outside, heron': [call('Bash', { command: 'echo pond' }), say('Said outside.')],
    'Attached, ibis': [say('Said attached.')],
  })
  afterTest(model.stop)
  const env = { ...cleanEnvironment(['claude'], model.url), BATON_DATA_DIR: tempFolder() }
  const options = { env, cwd: makeRepo() }
  const baton = (...args) => runBaton(args, options)
  const outside = promisify(execFile)('claude', ['-p', 'Outside, heron'], options)
  outside.child.stdin.end()
  await outside

  const [, session] = /^(\w{8})\S+ +claude-code .*heron/m.exec((await baton('adopt')).stdout)
  const id = (await baton('adopt', session)).stdout.trim()

  // With no terminal, Claude Code takes one message from standard input.
  const attach = spawnBaton(['attach', id], options)
  attach.child.stdin.end('Attached, ibis')
  await until(() => attach.stdout.includes('Said attached.') || attach.code !== undefined)
  attach.child.kill('SIGINT')
  assert.match((await attach.ended).stdout, 'Recorded as handoff 1: 1 message and 0 changed files.')
  assert.match(
    (await baton('logs', id)).stdout,
    /heron\n {2}• Bash echo pond\n {4}pond\n {2}Said outside.\n←[^]*ibis\n {2}Said attached.\n←/,
  )
})

test.run()
