import { startCluster } from '@baton/testkit/cluster'
import { check, createAll, shellAgent, withWorkers } from '../cluster.mjs'
import { interleaved, row, untilStopped } from '../measure.mjs'

const WAIT_SECONDS = 6
const TURNS = 8

const agents = { waiter: shellAgent(`sleep ${WAIT_SECONDS}`) }

export default async () => {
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
  row('On 2 workers', two.ms, { beside: '1 worker', theirs: one.ms, asSpeedUp: true })
  row('On 4 workers', four.ms, { beside: '1 worker', theirs: one.ms, asSpeedUp: true })
}
