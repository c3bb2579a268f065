import { serverSuite, startServer } from '@baton/testkit/server'
import * as assert from 'uvu/assert'

const test = serverSuite('saving')

test('a PUT with a stale ETag saves nothing, and an ETag never makes a GET answer 304', async () => {
  const server = await startServer()
  const { id } = await server.create()
  await server.ok('PUT', '/agents/scribe', { command: ['true'] })
  const send = (method, path, headers, body) => server.send(method, path, body, headers)
  for (const [read, write, bodyWith] of [
    ['/agents/scribe', '/agents/scribe', (n) => ({ command: ['echo', `${n}`] })],
    ['/settings', '/settings', (n) => ({ silenceSeconds: n })],
    [`/tasks/${id}`, `/tasks/${id}/plan`, (n) => ({ summary: `Plan ${n}` })],
  ]) {
    const etag = (await send('GET', read)).headers.get('etag')
    const conditional = { 'if-none-match': etag, 'cache-control': 'max-age=0' }
    assert.is((await send('GET', read, conditional)).status, 200)
    const replies = await Promise.all(
      [1, 2].map((n) => send('PUT', write, { 'if-match': etag }, bodyWith(n))),
    )
    assert.equal(replies.map((it) => it.status).sort(), [200, 412], write)
    assert.is(
      (await send('GET', read)).headers.get('etag'),
      replies.find((it) => it.status === 200).headers.get('etag'),
    )
  }

  await server.ok('PATCH', `/tasks/${id}`, { title: 'Otter' })
  assert.equal(
    (await server.ok('GET', '/tasks?q=otter')).items.map((it) => it.title),
    ['Otter'],
  )
})

test.run()
