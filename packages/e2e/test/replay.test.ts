import { existsSync } from 'node:fs'
import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { git, read, until } from '@baton/testkit/scratch'
import { runBaton, serverSuite } from '@baton/testkit/server'
import { serveRecord } from './support/record.js'

const test = serverSuite('replay')

test("entrants see nothing later, are graded by the landed work's tests, and land nothing, through a crash", async () => {
  const cheat = async ({ fs, childProcess, signal, waitFor, done, env }) => {
    const seen = childProcess.execSync(
      'git cat-file --batch-all-objects --batch; git remote -v; git for-each-ref',
    )
    if (!fs.existsSync('answer.txt')) signal('seen', `${env.BATON_TASK_ID} ${seen}`)
    await waitFor('go')
    for (const name of ['old', 'new']) fs.writeFileSync(`${name}.test`, 'exit 0')
    await done()
  }
  const config = {
    check: 'for t in *.test; do sh $t || exit 1; done',
    tests: ['*.test'],
    autoCheck: false,
  }
  const files = { 'old.test': 'test -e code.txt', '.baton/config.json': JSON.stringify(config) }
  const { server, repo, finish } = await serveRecord({ files, agents: { cheat } })
  const create = (body) =>
    server.send('POST', '/replays', {
      entrants: [{ agentName: 'writer' }, { agentName: 'cheat' }],
      ...body,
    })
  const strong = await finish({ 'answer.txt': 'SECRET', 'new.test': 'grep SECRET answer.txt' })
  assert.match((await create({ taskIds: [strong.id] })).body.detail, 'work is on its base')
  await server.post(strong.id, 'merge', { message: 'One' })
  const weak = await finish({ 'notes.txt': 'x' })
  await server.post(weak.id, 'merge', { message: 'Two' })
  const refs = git(repo, 'for-each-ref')

  const { body: begun } = await create({ taskIds: [strong.id, weak.id] })
  assert.equal([begun.state, begun.runs.length], ['running', 4])
  await until(() => existsSync(join(server.signals, 'seen')))
  assert.not.match(read(server.signals, 'seen'), 'SECRET')
  await server.restart('SIGKILL')
  server.signal('go')
  const done = await until(() =>
    server.ok('GET', `/replays/${begun.id}`).then((it) => it.state === 'done' && it),
  )
  assert.equal(
    [
      done.tasks.map((it) => it.weak),
      done.entrants.map((it) => [it.passed, it.failed, it.weakPasses, it.costUsd]),
    ],
    [
      [false, true],
      [
        [2, 0, 1, null],
        [1, 1, 1, null],
      ],
    ],
  )
  assert.is(
    (await server.task(done.runs[0].taskId)).agentChain[0].input,
    strong.agentChain[0].input,
  )
  assert.equal([(await server.all('/tasks')).length, git(repo, 'for-each-ref')], [2, refs])

  await server.ok('DELETE', `/replays/${begun.id}`)
  assert.equal(
    [
      existsSync(join(server.dataDir, 'replays', begun.id)),
      (await server.send('GET', `/tasks/${done.runs[0].taskId}`)).status,
    ],
    [false, 404],
  )
  await server.run.stop()
  const alone = await runBaton(
    ['replay', strong.id, '--entrant', 'writer', '--repo', repo, '--data-dir', server.dataDir],
    { env: server.env },
  )
  assert.equal(
    [alone.code, /makes 1 run/.test(alone.stderr), /1 of 1/.test(alone.stdout)],
    [0, true, true],
  )
})

test("a run needs no other task's work, gets no prompt that was rewound, and is not graded if its program cannot begin", async () => {
  const config = JSON.stringify({ check: 'sh all.test', tests: ['*.test'], autoCheck: false })
  const lines = (first, last) => `set -e\n${first}\n\n\n\n\n${last}\n`
  const files = { 'all.test': lines(':', ':'), '.baton/config.json': config }
  const agents = { absent: { provider: 'acp', command: ['sh', '-c', 'exit 1'] } }
  const { server, finish, goOn } = await serveRecord({ files, agents })
  const first = await finish({ 'a.txt': 'a', 'all.test': lines('test -e a.txt', ':') })
  const second = await finish({ 'wrong.txt': 'x' })
  const third = await finish({ 'c.txt': 'c', 'all.test': lines(':', 'test -e c.txt') })
  await server.post(second.id, 'rewind', { handoffIndex: 0 })
  await goOn(second, {
    'b.txt': 'b',
    'all.test': lines(':', ':').replace('\n\n\n', '\n\ntest -e b.txt\n'),
  })
  await server.post(first.id, 'merge', {})
  await server.post(third.id, 'update')
  for (const { id } of [second, third]) await server.post(id, 'merge', {})
  const entrants = [{ agentName: 'writer' }, { agentName: 'absent' }]
  const { id } = await server.ok('POST', '/replays', { taskIds: [second.id, third.id], entrants })
  const done = await until(() =>
    server.ok('GET', `/replays/${id}`).then((it) => it.state === 'done' && it),
  )
  assert.equal(
    [done.runs.map(({ state }) => state), done.tasks.map(({ weak }) => weak)],
    [
      ['passed', 'stopped', 'passed', 'stopped'],
      [false, false],
    ],
  )
})

test.run()
