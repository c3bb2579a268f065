import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { until } from '@baton/testkit/scratch'
import { cleanUp } from '@baton/testkit/server'
import { startCluster } from '@baton/testkit/cluster'
import { connectTo } from '@baton/testkit/services'
import { check, createAll, shellAgent, withWorkers } from '../cluster.mjs'
import { interleaved, memoryOf, row, untilStopped } from '../measure.mjs'

const AT_ONCE = 200
/** Long enough for every turn to look at its files once. */
const HELD_MS = 30_000

// It prints a line a second, and ends when its file appears. `read` waits without starting a process.
const agents = {
  holder: shellAgent(
    'exec 3<> <(:); until [ -e "$SIGNALS/$BATON_TASK_ID" ]; do echo waiting; read -t 1 -u 3; done',
  ),
}

/** Processor time of a process and of the children that it has waited for, in ms. */
const cpuMsOf = (pid) => {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ')
  return stat.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks) * 10, 0)
}

const withChildren = (pid) => [
  pid,
  ...readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean),
]

const crowd = async () => {
  const cluster = await startCluster({ agents, servers: 1 })
  const [server] = cluster.servers
  const db = await connectTo(cluster.databaseUrl)
  const figures = await withWorkers(cluster, 4, AT_ONCE / 4, async (workers) => {
    const sample = async () => ({
      ...(
        await db.query(`SELECT pg_database_size(current_database())::float AS bytes,
        (SELECT count(*)::float FROM baton.log WHERE kind = 'activity') AS events`)
      ).rows[0],
      ms: performance.now(),
      mb: memoryOf(server.run.child.pid),
      server: cpuMsOf(server.run.child.pid),
      workers: workers.reduce((sum, { child }) => sum + cpuMsOf(child.pid), 0),
      Temporal: cpuMsOf(cluster.temporal.pid()),
      PostgreSQL: withChildren(cluster.postgres.pid()).reduce((sum, pid) => sum + cpuMsOf(pid), 0),
    })
    const idle = await sample()
    const ids = await createAll(server, AT_ONCE)
    await Promise.all(ids.map((id) => server.post(id, 'start', { agentName: 'holder' })))
    for (const id of ids)
      await until(async () => {
        if ((await server.activity(id)).some(({ type }) => type === 'text')) return true
        const { status } = await server.task(id)
        assert.notEqual(status.type, 'failed', status.message)
        return sleep(250)
      })
    const up = await sample()
    await sleep(HELD_MS)
    const held = await sample()
    assert.equal(
      (await server.all('/workers')).reduce((sum, { running }) => sum + running, 0),
      AT_ONCE,
    )
    await untilStopped(server, async () => (ids.forEach(server.signal), ids))
    const down = await sample()
    await check(server, ids)
    const costs = ['server', 'workers', 'Temporal', 'PostgreSQL', 'bytes', 'events'].flatMap(
      (name) => [
        [`${name} turn`, (up[name] - idle[name] + down[name] - held[name]) / AT_ONCE],
        [`${name} second`, ((held[name] - up[name]) / AT_ONCE / (held.ms - up.ms)) * 1000],
      ],
    )
    return {
      ...Object.fromEntries(costs),
      up: up.ms - idle.ms,
      down: down.ms - held.ms,
      mb: held.mb,
      idleMb: idle.mb,
    }
  })
  await db.end()
  await cleanUp()
  return figures
}

export default async () => {
  const { many } = await interleaved({ many: crowd })
  row(`${AT_ONCE} turns at once, until all are running`, many.up, {
    beside: 'until all have ended',
    theirs: many.down,
  })
  const beside = 'each second that it runs'
  row('Lines stored for a turn', many['events turn'], {
    beside,
    theirs: many['events second'],
    unit: 'lines',
  })
  for (const name of ['server', 'workers', 'Temporal', 'PostgreSQL'])
    row(`Processor time for a turn: ${name}`, many[`${name} turn`], {
      beside,
      theirs: many[`${name} second`],
    })
  row("The database's growth for a turn", many['bytes turn'], {
    beside,
    theirs: many['bytes second'],
    unit: 'bytes',
  })
  row("The server's memory with all running", many.mb, {
    beside: 'idle',
    theirs: many.idleMb,
    unit: 'MiB',
  })
}
