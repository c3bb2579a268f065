// Checks of a task's files, with real git and real commands.
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { serveLanding } from '@baton/testkit/landing'
import { git, read, tempFolder, until, writeFiles } from '@baton/testkit/scratch'
import { runBaton, serverSuite } from '@baton/testkit/server'

const test = serverSuite('checks')

const checked = (server, id, state) => server.reach(id, ({ check }) => check?.state === state)

test('a completed task is checked by itself, elsewhere, and the result goes when the files change', async () => {
  const { server, repo, finish, runs } = await serveLanding({ config: { autoCheck: true } })
  const id = await finish({ 'a.txt': 'BAD' })
  const { check, worktree } = await checked(server, id, 'failed')
  const { tree } = await server.ok('GET', `/tasks/${id}/diff`)
  assert.equal([check.tree, runs(), check.output], [tree, [tree], 'checking\na.txt\nis bad'])
  assert.equal((await server.all('/tasks'))[0].check, { ...check, output: '' })
  assert.ok((await server.activity(id)).some((it) => it.content === 'is bad' && it.metadata.run))

  writeFiles(worktree, { 'a.txt': 'good' })
  await server.reach(id, (task) => task.check === null)
  const { code, stdout } = await runBaton(['check', id, '--data-dir', server.dataDir])
  assert.equal([code, stdout, runs().length], [0, 'The check has passed.\n', 2])
  assert.is(git(repo, 'status', '--porcelain'), '')

  const idle = await finish({})
  assert.is((await server.reach(idle, ({ busy }) => !busy)).check, null)
})

test('the setup runs once for each lock file, and nothing else is left from an earlier run', async () => {
  const config = {
    copy: ['.env'],
    setup: 'mkdir -p deps; cp my.lock deps/; pwd >> "$SIGNALS/setups"',
    check:
      'test ! -e build && test ! -e stray && cmp my.lock deps/my.lock && test -s .env && grep -q one shared.txt && mkdir build && touch stray build/x && echo two > shared.txt',
  }
  const { server, repo, finish } = await serveLanding({ config, files: { 'my.lock': '1' } })
  writeFiles(repo, { '.env': 'SECRET=1' })
  const setups = () =>
    read(server.signals, 'setups')
      .split('\n')
      .filter((it) => it.includes('/checks/')).length
  const counts = []
  for (const files of [{ 'a.txt': 'a' }, { 'b.txt': 'b' }, { 'my.lock': '2' }]) {
    const id = await finish(files)
    await server.post(id, 'check')
    const { check } = await server.reach(id, (task) => task.check.state !== 'running')
    counts.push([check.state, setups()])
  }
  assert.equal(counts, [
    ['passed', 1],
    ['passed', 1],
    ['passed', 2],
  ])
  const { folders } = await server.ok('POST', '/clean', {})
  assert.equal([folders.length, readdirSync(join(server.dataDir, 'checks'))], [1, []])
  assert.not.match(git(repo, 'worktree', 'list'), 'checks')
})

test('a check that is cancelled, runs out of time or cannot be set up has not failed, and a crash reruns it', async () => {
  const { server, repo, finish, runs } = await serveLanding()
  const configure = (config) => writeFiles(repo, { '.baton/config.json': JSON.stringify(config) })
  const id = await finish({ 'a.txt': 'a' })
  server.signal('hold')
  assert.is((await server.post(id, 'check')).check.state, 'running')
  await until(() => runs().length === 1)
  await server.restart('SIGKILL')
  await until(() => runs().length === 2)
  assert.is((await server.ok('DELETE', `/tasks/${id}/check`)).check.state, 'stopped')

  for (const [config, cause] of [
    [{ check: 'sh check.sh', checkSeconds: 1 }, 'the limit of 1 s'],
    [{ check: 'true', setup: 'echo no registry; exit 3' }, 'no registry'],
    [{ check: ['no-such-program'] }, 'no-such-program'],
  ]) {
    configure(config)
    await server.post(id, 'check')
    assert.match((await checked(server, id, 'stopped')).check.detail, cause)
  }

  configure({})
  writeFiles(repo, {
    'package.json': '\ufeff{ "scripts": { "test": "uvu" } }\r\n',
    'yarn.lock': '',
  })
  const info = await server.ok('GET', `/repo?path=${encodeURIComponent(repo)}`)
  assert.equal([info.check, info.suggestedCheck], [null, 'yarn test'])
  assert.is((await server.send('POST', `/tasks/${id}/check`, {})).status, 422)
  await server.post(id, 'land')
  const { landing } = await server.reach(id, (task) => task.landing?.state === 'landed')
  assert.equal([landing.checked, /unchecked/.test(landing.detail)], [false, true])
})

test("a sandboxed task's check runs in its sandbox, also in the queue", async () => {
  const [signals, secret] = [tempFolder('signals'), tempFolder('outside')]
  const config = {
    check: `sh check.sh && ! touch ${secret}/x`,
    sandbox: { env: ['SIGNALS'], writable: [signals] },
  }
  const { server, finish, landing, runs, trees } = await serveLanding({ config, signals })
  const [first, second] = [
    await finish({ 'a.txt': 'a' }, { sandbox: true }),
    await finish({ 'b.txt': 'b' }, { sandbox: true }),
  ]
  await server.post(second, 'check')
  await checked(server, second, 'passed')
  for (const id of [first, second]) await server.post(id, 'land')
  await landing(second, 'landed')
  assert.equal(
    [readdirSync(secret), trees().filter((tree) => runs().includes(tree)).length],
    [[], 2],
  )
})

test.run()
