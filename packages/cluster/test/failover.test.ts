import { once } from 'node:events'
import { createServer } from 'node:http'
import { until } from '@baton/testkit/scratch'
import { afterTest, serverSuite } from '@baton/testkit/server'
import * as assert from 'uvu/assert'
import { senderTo } from '../src/worker/servers.js'

const test = serverSuite("a worker's way to the servers")

test('when one request gives up on a frozen server, the small ones follow it and a pack stays', async () => {
  let frozen
  const held = new Map()
  const start = async (name) => {
    const server = createServer((request, response) =>
      (frozen ??= name) === name ? held.set(request.url, response) : response.end(name),
    )
    await once(server.listen(0, '127.0.0.1'), 'listening')
    afterTest(() => server.close().closeAllConnections())
    return `http://127.0.0.1:${server.address().port}`
  }
  const send = senderTo([await start('one'), await start('two')])
  const [impatient, patient] = [new AbortController(), new AbortController()]
  const heartbeat = send('/worker/heartbeat', '', '', impatient.signal)()
  const [report, pack] = ['report', 'pack'].map((it) =>
    send(`/worker/${it}`, '', '', patient.signal)(),
  )
  await until(() => held.size === 3)
  impatient.abort()
  assert.match((await heartbeat).left, 'it did not answer in time')
  assert.is.not(`${(await report).right.bytes}`, frozen)
  held.get('/worker/pack').end(frozen)
  assert.is(`${(await pack).right.bytes}`, frozen)
})

test.run()
