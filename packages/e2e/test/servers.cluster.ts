import { hostname } from 'node:os'
import { createClient } from '@baton/shared'
import { openPostgresStore } from '@baton/store/postgres'
import * as assert from 'uvu/assert'
import { cleanEnvironment } from '@baton/testkit/programs'
import { git, makeRepo, read, tempFolder, until } from '@baton/testkit/scratch'
import { editor } from '@baton/testkit/editing'
import { afterTest, runBaton, serverSuite, signalled, startServer } from '@baton/testkit/server'
import { addOverdueSchedule } from '@baton/testkit/schedules'
import { startCluster } from '@baton/testkit/cluster'
import { freePort, startPostgres } from '@baton/testkit/services'

const test = serverSuite('servers that share a database')

test("each serves any task, with its attachments, agents and events, and takes over the other's", async () => {
  const lead = async ({ fs, turn, handOff, signal, waitFor, done }) => {
    fs.appendFileSync('log.txt', `${turn}\n`)
    if (turn === 1) return handOff('saved')
    if (turn === 2) return (signal('working'), waitFor('never'))
    return done()
  }
  const {
    servers: [a, b],
    origin,
  } = await startCluster({ agents: { lead, editor }, withTemporal: false })
  const [events, stop] = [[], new AbortController()]
  afterTest(() => stop.abort())
  void createClient({ baseUrl: b.url, token: b.token }).follow({
    after: 0,
    signal: stop.signal,
    onEvent: (it) => events.push(it),
  })
  await b.ok('PUT', '/agents/saved', { command: ['cat', '.baton-attachments/files/note.txt'] })
  const { id, repo } = await b.create()
  await b.ok('POST', `/tasks/${id}/attachments?filename=note.txt`, 'From the other server')
  await a.post(id, 'start', { agentName: 'lead' })
  await signalled(a, 'working')
  const before = await b.task(id)
  assert.equal([repo, before.agentChain[1].output], [`file://${origin}`, 'From the other server'])
  // Whichever has the task is killed. Its program has no server left, and ends at the next start.
  const [owner, other] = before.agentChain[0].ranOn.endsWith(new URL(a.url).port) ? [a, b] : [b, a]
  await owner.run.stop('SIGKILL')
  const task = await other.reach(id, 'completed')
  await owner.boot()
  await owner.post(id, 'merge')
  assert.equal([git(origin, 'show', 'main:log.txt'), task.agentChain.length], ['1\n3', 2])
  const history = await a.history(id)
  await until(() => events.some(({ data }) => data.eventType === 'merged'))
  assert.equal(
    events.filter(({ kind }) => kind === 'history').map(({ data }) => data),
    history,
  )

  const fork = await b.reach(
    (await a.post(id, 'fork', { handoffIndex: 0, agentName: 'editor', input: '{"f": "f"}' })).id,
    'completed',
  )
  for (const server of [a, b])
    assert.equal(
      (await server.ok('GET', `/tasks/${fork.id}/diff`)).files.map(({ path }) => path),
      ['f'],
    )
  await a.ok('DELETE', '/agents/saved')
  await a.ok('DELETE', `/tasks/${id}`)
  assert.equal(
    [(await b.send('GET', `/tasks/${id}`)).status, (await b.send('GET', '/agents/saved')).status],
    [404, 404],
  )
})

test('merges that race on two servers all arrive', async () => {
  const { servers, origin } = await startCluster({ agents: { editor }, withTemporal: false })
  const names = ['a', 'b', 'c', 'd']
  const edit = async (name, at) => {
    const server = servers[at % 2]
    const { id } = await server.reach(
      await server.start('editor', { prompt: `{"${name}": "${name}"}` }),
      'completed',
    )
    return () => server.post(id, 'merge')
  }
  const merges = await Promise.all(names.map(edit))
  await Promise.all(merges.map((merge) => merge()))
  assert.is(git(origin, 'show', ...names.map((name) => `main:${name}`)), 'abcd')
})

test('a conflict is a merge in progress on a worker, and each server knows what is merged', async () => {
  const gitResolver = ({ fs, childProcess, done }) => {
    fs.writeFileSync('a', childProcess.execFileSync('git', ['show', ':2:a', ':3:a']))
    return done()
  }
  const {
    servers: [a, b],
    addWorker,
    origin,
  } = await startCluster({ agents: { editor, gitResolver } })
  await addWorker('only')
  const edit = async (text) =>
    (await a.reach(await a.start('editor', { prompt: `{"a": "${text}"}` }), 'completed')).id
  const [first, second] = [await edit('1'), await edit('2')]
  await a.post(first, 'merge')
  assert.not((await b.task(first)).unmerged)
  await b.post(second, 'resolve', { agentName: 'gitResolver' })
  await a.reach(second, (task) => task.agentChain[1]?.outcome && task.unmerged && !task.busy)
  await a.post(second, 'merge')
  assert.is(git(origin, 'show', 'main:a'), '21')
})

test('a server or a worker that does not fit the cluster is told why, and the token is never printed', async () => {
  const {
    servers: [server],
    addWorker,
    temporal,
  } = await startCluster({ servers: 1 })
  const twin = await addWorker('twin')
  const queue = ['--temporal-address', temporal.address]
  const worker = ['worker', ...queue, '--server', server.url]
  for (const [args, cause] of [
    [
      ['serve', '--port', '0'],
      'through the Temporal namespace default, and this one would run them without Temporal',
    ],
    [[...worker, '--temporal-namespace', 'other'], 'namespace default, and this worker uses other'],
    [
      [...worker, '--name', 'twin'],
      `A worker named twin is running in ${hostname()}:${twin.dataDir}`,
    ],
  ]) {
    const { code, stderr } = await runBaton([...args, '--data-dir', tempFolder()], {
      env: server.env,
    })
    assert.equal([code, stderr.includes(cause)], [1, true], stderr)
  }
  assert.equal(
    [(await server.all('/workers')).length, server.run.stdout.includes(server.token)],
    [1, false],
  )
})

test('migrate copies a store, verifies it, and can run again', async () => {
  const postgres = await startPostgres()
  afterTest(postgres.close)
  const old = await startServer({
    repo: `file://${makeRepo()}`,
    agents: { editor, talker: ({ say }) => say('one\ntwo\n') },
  })
  const { id } = await old.reach(
    await old.start('editor', { prompt: '{"b.txt": "b"}' }),
    'completed',
  )
  await old.ok('POST', `/tasks/${id}/attachments?filename=a.bin`, Buffer.from([0, 255]))
  await old.post(id, 'start', { agentName: 'talker' })
  await old.reach(id, 'no_report')
  await old.create('Not begun')
  await old.ok('PUT', '/settings', { silenceSeconds: 7 })
  const look = async (it) => [
    await it.all('/tasks'),
    await it.task(id),
    await it.history(id),
    (await it.activity(id)).map(({ content }) => content),
    await it.ok('GET', '/settings'),
    await it.ok('GET', `/tasks/${id}/attachments/a.bin`),
    await it.ok('GET', `/tasks/${id}/diff`),
  ]
  const before = await look(old)
  const env = {
    ...cleanEnvironment(),
    NODE_PATH: process.env.CLUSTER_MODULES,
    BATON_TOKEN: 'token',
    BATON_DATABASE_URL: await postgres.newDatabase(),
  }
  const migrate = () => runBaton(['migrate', '--data-dir', old.dataDir], { env })
  assert.match((await migrate()).stderr, 'Stop the server')
  await old.run.stop()
  for (const { stdout } of [await migrate(), await migrate()])
    assert.match(stdout, /verified 2 tasks, \d+ facts and 2 events/)
  const moved = await startServer({ env, repo: old.repo })
  assert.equal(await look(moved), before)
  await moved.post(id, 'start', { agentName: 'editor', prompt: '{"c.txt": "c"}' })
  await moved.reach(id, 'completed')
  assert.is((await moved.ok('GET', `/tasks/${id}/diff`)).files.length, 2)
})

test('a missing package, database, queue or server gets one line at the start', async () => {
  const closed = `127.0.0.1:${await freePort()}`
  const bare = { ...cleanEnvironment(), BATON_TOKEN: 'token' }
  const env = { ...bare, NODE_PATH: process.env.CLUSTER_MODULES }
  const [database, queue] = [
    ['--database-url', `postgres://u:secret@${closed}/d`],
    ['--temporal-address', closed],
  ]
  const cases = [
    [['serve', ...database], bare, 'npm install pg'],
    [['serve', ...queue], bare, 'npm install @temporalio/client @temporalio/worker'],
    [['serve', ...database], { ...env, BATON_TOKEN: '' }, 'Set BATON_TOKEN'],
    [['serve', ...database], env, `Cannot reach PostgreSQL at ${closed}/d`],
    [['serve', ...queue], env, `Cannot reach Temporal at ${closed}`],
    [['worker', ...queue, '--server', `http://${closed}`], env, 'No Baton server takes work'],
    [['worker', ...queue, '--server', closed], env, '--server takes URLs', 2],
  ]
  for (const [args, env, cause, exit = 1] of cases) {
    const { code, stderr } = await runBaton([...args, '--data-dir', tempFolder()], { env })
    assert.equal(
      [code, stderr.trim().split('\n').length, stderr.includes('secret')],
      [exit, 1, false],
      stderr,
    )
    assert.match(stderr, cause)
  }
})

test('a schedule fires once with two servers, and one of them tells of its end', async () => {
  const { servers, databaseUrl } = await startCluster({
    agents: { tidy: ({ done }) => done() },
    withTemporal: false,
  })
  const [a, b] = servers
  await a.ok('PUT', '/settings', { notify: 'cat >> "$SIGNALS/told"' })
  const { repo } = await a.ok('GET', '/server')
  const id = await addOverdueSchedule(
    await openPostgresStore(databaseUrl, console.error),
    repo,
    'tidy',
  )
  const { taskId } = await until(async () =>
    (await b.ok('GET', `/schedules/${id}`)).runs.find(({ task }) => task),
  )
  await a.reach(taskId, 'completed')
  await signalled(a, 'told')
  const second = await b.ok('POST', `/schedules/${id}/run`)
  await until(() => read(a.signals, 'told').includes(second.id))
  const told = read(a.signals, 'told')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).taskId)
  assert.equal([told, (await a.all('/tasks')).length], [[taskId, second.id], 2])
})

test.run()
