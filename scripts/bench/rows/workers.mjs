import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { until } from '../../../packages/agents/test/support/scratch.ts'
import { cleanUp } from '../../../packages/cli/test/support/server.ts'
import { startCluster } from '../../../packages/cluster/test/support/cluster.ts'
import { connectTo } from '../../../packages/cluster/test/support/services.ts'
import { interleaved, memoryOf, row, untilStopped } from '../measure.mjs'

const WAIT_SECONDS = 6
const TURNS = 8
const AT_ONCE = 200
const HELD_MS = 10_000

const shell = (line) => ({ provider: 'command', command: ['sh', '-c', line] })
const agents = {
  waiter: shell(`sleep ${WAIT_SECONDS}; echo done > done.txt`),
  // It prints a line a second, and ends when its file appears.
  holder: shell(
    'until [ -e "$SIGNALS/$BATON_TASK_ID" ]; do echo waiting; sleep 1; done; echo done > done.txt',
  ),
}

const check = async (server, ids) => {
  for (const id of ids) {
    assert.deepEqual(
      (await server.task(id)).agentChain.map(({ outcome, turns }) => [outcome, turns.length]),
      [['finished', 1]],
    )
    assert.equal((await server.ok('GET', `/tasks/${id}/diff`)).files[0].path, 'done.txt')
  }
}

const withWorkers = async ({ addWorker }, count, places, use) => {
  const workers = await Promise.all(
    Array.from({ length: count }, (_, at) => addWorker(`w${at}`, ['--max-agents', String(places)])),
  )
  return use(workers).finally(() => Promise.all(workers.map(({ run }) => run.stop())))
}

const createAll = async (server, count) =>
  (await Promise.all(Array.from({ length: count }, () => server.create()))).map(({ id }) => id)

const scaling = async () => {
  const cluster = await startCluster({ agents, servers: 1 })
  const [server] = cluster.servers
  const on = (count) => () =>
    withWorkers(cluster, count, 1, async () => {
      const ids = await createAll(server, TURNS)
      const time = await untilStopped(server, () =>
        Promise.all(
          ids.map(async (id) => (await server.post(id, 'start', { agentName: 'waiter' })).id),
        ),
      )
      await check(server, ids)
      return time
    })
  const { one, two, four } = await interleaved({ one: on(1), two: on(2), four: on(4) })
  row(`${TURNS} turns that wait ${WAIT_SECONDS} s, on 1 worker`, one.ms, {
    beside: 'the waits alone',
    theirs: TURNS * WAIT_SECONDS * 1000,
  })
  row('On 2 workers', two.ms, { beside: '1 worker', theirs: one.ms, faster: 1.6 })
  row('On 4 workers', four.ms, { beside: '1 worker', theirs: one.ms, faster: 3.2 })
}

/** Processor time of a process and of the children that it has waited for, in ms. */
const spentBy = (pid, fields = [11, 12, 13, 14]) => {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ')
  return fields.reduce((sum, at) => sum + Number(stat[at]) * 10, 0)
}

const crowd = async () => {
  const cluster = await startCluster({ agents, servers: 1 })
  const [server] = cluster.servers
  const { pid } = server.run.child
  const db = await connectTo(cluster.databaseUrl)
  const stored = async () =>
    Number((await db.query('SELECT pg_database_size(current_database()) AS size')).rows[0].size)
  const figures = await withWorkers(cluster, 4, AT_ONCE / 4, async () => {
    const ids = await createAll(server, AT_ONCE)
    const look = () => ({
      at: performance.now(),
      server: spentBy(pid),
      temporal: spentBy(cluster.temporal.pid()),
      mb: memoryOf(pid),
    })
    const [idle, bytes] = [look(), await stored()]
    await Promise.all(ids.map((id) => server.post(id, 'start', { agentName: 'holder' })))
    for (const id of ids)
      await until(
        async () =>
          (await server.ok('GET', `/tasks/${id}/activity?limit=1`)).items.length || sleep(250),
      )
    const up = look()
    await sleep(HELD_MS)
    const held = look()
    await untilStopped(server, async () => (ids.forEach(server.signal), ids))
    const down = look()
    await check(server, ids)
    const eachSecond = (name) => (held[name] - up[name]) / AT_ONCE / (HELD_MS / 1000)
    return {
      ...{
        upMs: up.at - idle.at,
        downMs: down.at - held.at,
        mb: held.mb,
        idleMb: idle.mb,
        kb: ((await stored()) - bytes) / AT_ONCE / 1000,
      },
      ...{
        serverTurn: (up.server - idle.server + down.server - held.server) / AT_ONCE,
        temporalTurn: (up.temporal - idle.temporal + down.temporal - held.temporal) / AT_ONCE,
      },
      ...{ serverHeld: eachSecond('server'), temporalHeld: eachSecond('temporal') },
    }
  })
  await db.end()
  await cleanUp()
  return figures
}

export default async () => {
  await scaling()
  await cleanUp()
  const { many } = await interleaved({ many: crowd })
  row(`${AT_ONCE} turns at once, until all are running`, many.upMs, {
    beside: 'until all have ended',
    theirs: many.downMs,
  })
  row("The server's processor time for a turn", many.serverTurn, {
    beside: "Temporal's",
    theirs: many.temporalTurn,
  })
  row('And for each second that it runs', many.serverHeld, {
    beside: "Temporal's",
    theirs: many.temporalHeld,
  })
  row("The server's memory with all running", many.mb, {
    beside: 'idle',
    theirs: many.idleMb,
    unit: 'MiB',
  })
  console.log(`| The database's growth for a turn | ${many.kb.toFixed(0)} KB | | | | |`)
}
