import { once } from 'node:events'
import { connect, createServer } from 'node:net'
import * as assert from 'uvu/assert'
import { isAlive, until } from '@baton/testkit/scratch'
import { afterTest, serverSuite, signalled } from '@baton/testkit/server'
import { startCluster } from '@baton/testkit/cluster'

const test = serverSuite('which worker gets a turn')

const gated = async ({ env, input, turn, signal, waitFor, done }) => {
  const [name] = /job-\w+/.exec(input)
  signal(name, env.WORKER)
  signal(`${name} in ${turn}`, String(process.pid))
  if (turn === 1) await waitFor(`${name} goes on`)
  return done()
}

const placesOf = ({ agentChain }) =>
  agentChain.flatMap(({ turns }) => turns.map(({ ranOn }) => ranOn))

test("a task's turns stay on one worker, unless it is full", async () => {
  const lead = async ({ fs, turn, handOff, tool }) => {
    // As a git that was killed would.
    fs.writeFileSync(
      `${fs.readFileSync('.git', 'utf8').slice('gitdir: '.length).trim()}/index.lock`,
      '',
    )
    return turn < 4 ? handOff('helper') : tool('ask_user', { questions: ['More?'] })
  }
  const agents = { lead, gated, helper: ({ done }) => done() }
  const {
    servers: [server],
    addWorker,
  } = await startCluster({ agents, servers: 1 })
  await Promise.all(['one', 'two'].map((name) => addWorker(name, ['--max-agents', '1'])))
  const id = await server.start('helper')
  for (const agentName of ['helper', 'helper', 'lead']) {
    await server.reach(id, ({ busy }) => !busy)
    await server.post(id, 'start', { agentName })
  }
  const places = placesOf(
    await server.reach(
      id,
      ({ status, openHandoffs }) =>
        status.type === 'awaiting_input' && openHandoffs[0].state !== 'running',
    ),
  )
  assert.equal(places, Array(10).fill(places[0]))

  const jobs = ['job-a', 'job-b']
  for (const prompt of jobs) await server.start('gated', { prompt })
  const holders = await Promise.all(jobs.map((name) => signalled(server, name)))
  assert.equal(holders.toSorted(), ['one', 'two'])
  const other = holders.find((name) => name !== places[0])
  server.signal(`${jobs[holders.indexOf(other)]} goes on`)
  await server.post(id, 'answers', { answers: ['Yes'] })
  const { agentChain } = await server.reach(id, (it) => placesOf(it).length === 11)
  assert.is(agentChain[3].ranOn, other)
})

test('a worker that reaches Temporal but no server loses its turns, and stops them when it is back', async () => {
  const {
    servers: [server],
    addWorker,
  } = await startCluster({ agents: { gated }, servers: 1, args: ['--heartbeat-seconds', '3'] })
  const line = { isCut: false, lostClaims: 0 }
  const proxy = createServer((near) => {
    const far = connect(new URL(server.url).port, '127.0.0.1')
    for (const end of [near, far])
      end.on('error', () => {}).on('close', () => [near, far].forEach((it) => it.destroy()))
    far.pipe(near)
    near.on('data', (bytes) => {
      if (!line.isCut) return far.write(bytes)
      line.lostClaims += bytes.includes('/worker/claim')
      near.destroy()
    })
  }).listen(0, '127.0.0.1')
  await once(proxy, 'listening')
  afterTest(() => void proxy.close())
  await addWorker('cut', [], undefined, [`http://127.0.0.1:${proxy.address().port}`])
  const running = await server.start('gated', { prompt: 'job-running' })
  const pid = Number(await signalled(server, 'job-running in 1'))
  line.isCut = true
  server.signal('job-taken goes on')
  const taken = await server.start('gated', { prompt: 'job-taken' })
  await until(() => line.lostClaims > 0)
  await addWorker('sound')
  assert.equal(
    [
      placesOf(await server.reach(running, 'completed')),
      placesOf(await server.reach(taken, 'completed')),
    ],
    [['cut', 'sound'], ['sound']],
  )
  line.isCut = false
  await until(() => !isAlive(pid))
})

test.run()
