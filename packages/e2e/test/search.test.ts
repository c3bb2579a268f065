// Search and spending, which read every task.
import * as assert from 'uvu/assert'
import { git, makeRepo } from '@baton/testkit/scratch'
import { runBaton, serverSuite } from '@baton/testkit/server'
import { serveRecord } from './support/record.js'

const test = serverSuite('search and spending')

test('it finds parts of words in every kind of text, takes any query, and forgets a deleted task', async () => {
  const { server, repo, finish, get } = await serveRecord()
  const RUN = 'for n in a b c d e f g h i j k zebra; do echo x > "in-$n.txt"; done; echo'
  const { id } = await finish({ THEN: [{ RUN, SAY: 'Café 日本語の請求書 in parseInvoiceTotal' }] })
  await server.post(id, 'merge', {})
  const other = await server.create('A cafe elsewhere', makeRepo())
  const find = async (q, more) => (await get('/search', { q, ...more })).items
  const kinds = async (q, more) =>
    (await find(q, more)).map((it) => `${it.kind} ${it.handoffIndex}`).sort()

  const everywhere = ['description null', 'output 1', 'prompt 0', 'prompt 1']
  for (const q of ['INVOICEt', '請求', '本', 'CAFÉ total'])
    assert.equal(await kinds(q), everywhere, q)
  assert.equal(await kinds('in-zebra'), ['path 0', 'path 1'])
  assert.equal(await kinds(git(repo, 'rev-parse', '--short', 'HEAD')), ['commit null'])
  const { snippet, start, end } = (await find('cafe', { repo })).find(
    ({ kind }) => kind === 'output',
  )
  assert.is(snippet.slice(start, end), 'Café')
  assert.equal(await kinds('cafe', { agent: 'Helper' }), [
    'description null',
    'output 1',
    'prompt 1',
  ])
  assert.equal(
    [
      await kinds('cafe', { to: '2020-01-01' }),
      (await kinds('cafe', { from: '2020-01-01' })).length,
    ],
    [[], 5],
  )
  for (const q of ['', ' ', '"', 'a OR', "'; --", '%', '\0', 'NEAR(*', '😀'])
    assert.instance(await find(q), Array)
  const first = await get('/search', { q: 'cafe', limit: 2 })
  assert.is(first.items.length + (await find('cafe', { cursor: first.next })).length, 5)
  assert.match(
    (await runBaton(['search', '請求書', '--data-dir', server.dataDir])).stdout,
    'output of handoff 1, helper',
  )

  await server.ok('DELETE', `/tasks/${id}`)
  assert.equal(
    (await find('cafe')).map(({ taskId }) => taskId),
    [other.id],
  )
})

test('a copy is counted once, a deleted task still counts, and an unknown cost is not zero', async () => {
  const { server, finish, get } = await serveRecord()
  const task = await finish({ THEN: [{ 'a.txt': 'a' }, { 'b.txt': 'b' }] })
  const fork = await server.post(task.id, 'fork', { handoffIndex: 2 })
  await server.reach(fork.id, 'completed')
  await server.ok('POST', '/tasks/import', await server.ok('GET', `/tasks/${task.id}/export`))
  await server.ok('DELETE', `/tasks/${fork.id}`)
  const { items } = await get('/usage', { by: 'agent' })
  assert.equal(
    items.map(({ key, handoffs, costUsd }) => [key, handoffs, costUsd]),
    [
      ['helper', 3, null],
      ['writer', 1, null],
    ],
  )
  const { stdout } = await runBaton([
    'usage',
    '--by',
    'model',
    '--csv',
    '--data-dir',
    server.dataDir,
  ])
  assert.match(stdout, /^key,handoffs,.*\nunknown,4,unknown,unknown,unknown,/)
  for (const query of ['by=week', 'from=2031-02-30', 'timeZone=Mars'])
    assert.is((await server.send('GET', `/usage?${query}`)).status, 400)
})

test.run()
