import { rmSync } from 'node:fs'
import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { startCluster } from '@baton/testkit/cluster'
import { builder, checkedFiles, landingTools } from '@baton/testkit/landing'
import { git, until, writeFiles } from '@baton/testkit/scratch'
import { serverSuite } from '@baton/testkit/server'

const test = serverSuite('landing with several servers')

test("two servers share one queue of a worker's tasks, and one takes over a race and the queue from the other", async () => {
  const {
    servers: [a, b],
    origin,
    signals,
    addWorker,
  } = await startCluster({ agents: { builder }, files: checkedFiles() })
  await addWorker('worker')
  const [onA, onB] = [landingTools(a), landingTools(b)]
  const ids = await Promise.all([
    onA.finish({ 'a.claim': '1' }),
    onB.finish({ 'b.claim': '1' }),
    onA.finish({ 'c.claim': '3' }),
  ])
  const dependent = await onA.begin({ 'd.claim': '4' }, { after: [ids[1]], land: true })
  const entrants = [{ agentName: 'builder' }, { agentName: 'builder' }]
  writeFiles(signals, { hold: '', repair: '{"b.claim": "2"}' })
  for (const [at, id] of ids.entries()) await [a, b, a][at].post(id, 'land')
  await until(() => onA.runs().length === 3)
  const { id: raceId } = await a.ok('POST', '/races', { description: '{"e.txt": "e"}', entrants })
  await a.run.stop('SIGKILL')
  rmSync(join(signals, 'hold'))

  for (const id of [...ids, dependent]) await onB.landing(id, 'landed')
  const trees = git(origin, 'log', '--format=%T', 'main').split('\n').slice(0, -1)
  assert.equal(
    [
      trees.length,
      trees.filter((tree) => !onB.runs().includes(tree)),
      git(origin, 'show', 'main:b.claim'),
    ],
    [4, [], '2'],
  )
  await until(async () => (await b.ok('GET', `/races/${raceId}`)).state === 'decided')
  assert.equal(
    (await b.ok('GET', `/races/${raceId}`)).entrants.map(({ check }) => check),
    ['passed', 'passed'],
  )
  await a.boot()

  const why = await a.ok(
    'GET',
    `/why?repo=${encodeURIComponent((await a.task(ids[1])).repo)}&path=b.claim&line=1`,
  )
  await a.post(ids[1], 'bisect', { command: 'test "$(cat b.claim)" != 2' })
  const { bisect } = await b.reach(ids[1], (task) => task.bisect.state !== 'running')
  const hits = async () =>
    (await b.ok('GET', '/search?q=CLAIMED+twice')).items.map(({ taskId }) => taskId)
  assert.equal(
    [why.taskId, why.handoffIndex, bisect.handoffIndex, await hits()],
    [ids[1], 1, 1, [ids[1]]],
  )
  assert.match(
    (await a.send('POST', '/replays', { taskIds: ids, entrants })).body.detail,
    'PostgreSQL',
  )
  await b.ok('DELETE', `/tasks/${ids[1]}`)
  assert.equal([await hits(), (await a.ok('GET', '/usage')).total.handoffs], [[], 7])
})

test.run()
