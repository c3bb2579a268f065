import { existsSync } from 'node:fs'
import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { git, isAlive, until } from '@baton/testkit/scratch'
import { serverSuite, signalled } from '@baton/testkit/server'
import { startWorkflow } from '@baton/testkit/workflows'
import { startCluster } from '@baton/testkit/cluster'

const test = serverSuite('a cluster under faults')

const lead = ({ fs, input, handOff, done }) => {
  if (!input.includes('## middle has finished')) return handOff('middle', /job \w+/.exec(input)[0])
  fs.writeFileSync(
    `${/job (\w+)/.exec(input)[1]}-lead.txt`,
    fs
      .readdirSync('.')
      .filter((name) => name.endsWith('.txt'))
      .join(),
  )
  return done()
}

const middle = ({ input, handOff, done }) =>
  input.includes('## leaf has finished') ? done() : handOff('leaf', /job \w+/.exec(input)[0])

/** Its first turn writes a file and waits at a gate. A turn that passes the gate says which it was. */
const leaf = async ({ fs, env, input, turn, signal, waitFor, say, done }) => {
  const [, name] = /job (\w+)/.exec(input)
  if (turn === 1) {
    fs.writeFileSync(`${name}-early.txt`, 'early')
    signal(name, JSON.stringify({ worker: env.WORKER, pid: process.pid }))
    await waitFor(`${name} goes on`)
  }
  fs.appendFileSync(`${name}-late.txt`, `turn ${turn}`)
  say(`turn ${turn} got through\n`)
  signal(`${name} passed in ${turn}`)
  return done()
}

const planner = ({ say }) =>
  say(
    JSON.stringify({
      tasks: [
        { id: 'x', title: 'job x' },
        { id: 'y', title: 'job y' },
        { id: 'z', title: 'job z', blockedBy: ['x', 'y'] },
      ],
    }),
  )

const agents = {
  lead,
  middle,
  leaf,
  planner,
  developer: leaf,
  reviewer: ({ say }) => say('{"findings": []}'),
}
const files = {
  '.baton/config.json': JSON.stringify({
    parallel: true,
    check: 'test -e x-late.txt -a -e y-late.txt -a -e z-late.txt',
  }),
}

test('nested handoffs and Ralph finish through a killed worker, a frozen one, a killed server and a crash of PostgreSQL', async () => {
  const {
    servers: [a, b],
    addWorker,
    postgres,
    origin,
    signals,
  } = await startCluster({ agents, files })
  const workers = await Promise.all(
    ['w1', 'w2', 'w3'].map((name) => addWorker(name, ['--snapshot-seconds', '1'])),
  )
  const ids = []
  const seen = new Map()
  /** Keeps what a server has told, to look for it again at the end. */
  const acknowledge = async (server) => {
    for (const id of ids) seen.set(id, await server.history(id))
  }
  const atGate = async (server, name) => {
    const id = await server.start('lead', { prompt: `job ${name}` })
    ids.push(id)
    const { worker, pid } = JSON.parse(await signalled(server, name))
    await until(async () => (await server.ok('GET', `/tasks/${id}/diff`)).files.length === 1)
    await acknowledge(server)
    return { id, pid, worker: workers.find((it) => it.name === worker) }
  }

  const killed = await atGate(a, 'killed')
  await killed.worker.run.stop('SIGKILL')
  process.kill(killed.pid, 'SIGKILL')
  const frozen = await atGate(b, 'frozen')
  frozen.worker.child.kill('SIGSTOP')
  await b.reach(killed.id, 'completed')
  await signalled(a, 'frozen passed in 2')
  // The frozen worker's program goes on, and has its say once the worker thaws.
  a.signal('frozen goes on')
  await signalled(a, 'frozen passed in 1')
  frozen.worker.child.kill('SIGCONT')
  await until(() => !isAlive(frozen.pid))

  const ralph = await startWorkflow(a, 'ralph')
  await Promise.all(['x', 'y'].map((name) => signalled(a, name)))
  ids.push(ralph)
  await atGate(a, 'orphan')
  await a.run.stop('SIGKILL')
  for (const name of ['x', 'y']) b.signal(`${name} goes on`)
  await signalled(b, 'z')
  await acknowledge(b)

  await postgres.crash()
  await until(async () => (await fetch(`${b.url}/api/ready`)).status === 503)
  for (const name of ['z', 'orphan']) b.signal(`${name} goes on`)
  await until(() =>
    ['z', 'orphan'].every((name) => existsSync(join(signals, `${name} passed in 1`))),
  )
  await postgres.start()
  await until(async () => (await fetch(`${b.url}/api/ready`)).ok)

  for (const id of ids) {
    const { agentChain } = await b.reach(
      id,
      ({ status, busy }) => status.type === 'completed' && !busy,
    )
    const history = await b.history(id)
    assert.equal(history.slice(0, seen.get(id).length), seen.get(id))
    const closes = history
      .filter(({ eventType }) => eventType === 'agent_handoff_completed')
      .map(({ data }) => data.handoffIndex)
    assert.equal(closes.sort(), id === ralph ? [...'01234'] : [...'012'])
    assert.ok(
      agentChain.every(({ ranOn, outcome }) => /^w[123]$/.test(ranOn) && outcome === 'finished'),
    )
    await b.post(id, 'merge')
  }
  const said = async (id) =>
    (await b.activity(id)).filter(({ type }) => type === 'text').map(({ content }) => content)
  assert.equal(
    [await said(frozen.id), await said(ids.at(-1))],
    [['turn 2 got through'], ['turn 1 got through']],
  )
  assert.ok(
    (await b.activity(killed.id)).some(({ content }) =>
      content.startsWith(`The worker ${killed.worker.name} was lost.`),
    ),
  )
  const inMain = (name) => git(origin, 'show', `main:${name}.txt`)
  for (const [name, turn] of Object.entries({ killed: 2, frozen: 2, orphan: 1, x: 1, y: 1, z: 1 }))
    assert.equal([inMain(`${name}-early`), inMain(`${name}-late`)], ['early', `turn ${turn}`], name)
  for (const name of ['killed', 'frozen', 'orphan'])
    assert.is(inMain(`${name}-lead`), `${name}-early.txt,${name}-late.txt`)
})

test.run()
