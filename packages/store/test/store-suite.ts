// What every store must do.
import { Fact } from '@baton/domain'
import * as t from 'io-ts'
import * as assert from 'uvu/assert'
import { at, counted, create, created, ids, line, said } from './samples.js'

/** `open` gives an empty store. */
export const storeSuite = (test, open) => {
  test('of two appends that expect the same place, the second conflicts and writes nothing', async () => {
    const store = await open()
    const task = await create(store, 'a')
    assert.is(
      await store.append({ streamId: 'a', task, entries: [said(2, 'nul \0, half \ud800')] }),
      'appended',
    )
    assert.is(await store.append({ streamId: 'a', task, entries: [said(2), said(3)] }), 'conflict')
    assert.equal(await store.readFacts(Fact, 'a', 1), [said(2, 'nul \0, half \ud800')])
  })

  test('a batch of activity is stored once, and only while its task is as its sender saw it', async () => {
    const store = await open()
    const task = await create(store, 'a')
    const send = (content, number, seq, sender = 'one') =>
      store.append({
        streamId: 'a',
        entries: [],
        activity: [line('a', content)],
        batch: { sender, number, seq },
      })
    const twins = await Promise.all([
      send('first', 1, 1),
      send('first', 1, 1),
      send('first', 1, 1),
      send('other', 1, 1, 'two'),
    ])
    await store.append({ streamId: 'a', task, entries: [said(2)] })
    assert.equal(
      [
        ...new Set(twins),
        await send('overtaken', 2, 1),
        await send('second', 2, 2),
        await send('late', 1, 2),
      ],
      ['appended', 'conflict', 'appended', 'appended'],
    )
    const { items } = await store.readActivity('a', { limit: 9 })
    assert.equal(
      items.map(({ content }) => content),
      ['first', 'other', 'second'],
    )
  })

  test('a commit that fails part way leaves nothing', async () => {
    const store = await open()
    const task = await create(store, 'a')
    const request = { key: 'k', fingerprint: 'f' }
    await store.append({ streamId: 'a', task, entries: [], request })
    const error = await store
      .append({ streamId: 'a', task, entries: [said(2)], request })
      .catch((it) => it)
    assert.instance(error, Error)
    assert.equal(await store.readFacts(Fact, 'a', 1), [])
    assert.is(await store.append({ streamId: 'a', task, entries: [said(2)] }), 'appended')
    assert.is(await store.lastPosition(), 2)
  })

  test('the board pages by newest change, and searches words whatever their case', async () => {
    const store = await open()
    const first = await create(store, 'a', 'Mend the CAFÉ sign, 100%')
    await create(store, 'b')
    await create(store, 'c')
    await store.append({ streamId: 'a', task: first, entries: [said(2)] })
    const page = await store.listTasks({ limit: 2 })
    const rest = await store.listTasks({ limit: 2, cursor: page.next })
    assert.equal([ids(page), ids(rest), rest.next], [['a', 'c'], ['b'], null])
    const find = async (...words) => ids(await store.listTasks({ limit: 9, words }))
    assert.equal(
      [await find('café', 'MEND'), await find('%'), await find('_'), await find("' OR 1")],
      [['a'], ['a'], [], []],
    )
  })

  test('activity is read in pages, either way round, for one handoff or all', async () => {
    const store = await open()
    await store.appendActivity([
      line('a', '1'),
      line('b', 'x'),
      { ...line('a', '2', 1), raw: '{}' },
      line('a', '3'),
    ])
    const read = async (query) => (await store.readActivity('a', { limit: 9, ...query })).items
    const texts = async (query) => (await read(query)).map(({ content }) => content).join('')
    const { next } = await store.readActivity('a', { limit: 2 })
    assert.equal(
      [
        await texts({}),
        await texts({ cursor: next }),
        await texts({ order: 'newest', handoffIndex: 0 }),
      ],
      ['123', '3', '31'],
    )
    assert.equal((await read({ handoffIndex: 1, raw: true }))[0].metadata, { raw: '{}' })
  })

  test('a deleted task leaves one row, at a position that was never used', async () => {
    const store = await open()
    await create(store, 'a')
    await store.appendActivity([line('a', '1')])
    assert.equal(
      [await store.deleteStream('a', 9), await store.deleteStream('a', 1)],
      [false, true],
    )
    assert.equal((await store.readLog({ after: 0 })).rows, [
      { position: 3, taskId: 'a', kind: 'deleted' },
    ])
    assert.is(await store.readSummary('a'), null)
  })

  test('writes that come together succeed or fail each by itself', async () => {
    const store = await open()
    const task = await create(store, 'a')
    const request = { key: 'k', fingerprint: 'f' }
    const commits = [
      { entries: [said(2)], request },
      { entries: [said(3)], request },
      { entries: [said(2)] },
      { entries: [said(3, 'last')] },
    ]
    const results = await Promise.all(
      commits.map((it) => store.append({ streamId: 'a', task, ...it }).catch(() => 'failed')),
    )
    assert.equal(
      [results, await store.readFacts(Fact, 'a', 1)],
      [
        ['appended', 'failed', 'conflict', 'appended'],
        [said(2), said(3, 'last')],
      ],
    )
    assert.equal(await store.findRequest('k'), { fingerprint: 'f', taskId: 'a' })
  })

  test('any text and any bytes come back as they went in, and a page of large events ends early', async () => {
    const store = await open()
    const odd = 'nul \0 {"é",\\} 😀'
    const task = await create(store, 'a', odd)
    const activity = [
      { ...line('a', odd), raw: odd },
      ...[1, 2, 3].map(() => line('a', 'x'.repeat(3e6))),
    ]
    await store.append({
      streamId: 'a',
      task,
      entries: [],
      activity,
      attachments: new Map([['b.bin', Buffer.from([0, 255])]]),
    })
    await store.writeBundle('hash', odd)
    const { items, next } = await store.readActivity('a', { limit: 9, raw: true })
    assert.equal(
      [
        items[0].content,
        items[0].metadata.raw,
        await store.readBundle('hash'),
        (await store.readSummary('a')).description,
      ],
      [odd, odd, odd, odd],
    )
    assert.equal(
      [items.length, (await store.readActivity('a', { limit: 9, cursor: next })).items.length],
      [3, 1],
    )
    assert.equal(
      [[...(await store.readAttachment('a', 'b.bin'))], await store.readSummary('\0')],
      [[0, 255], null],
    )
  })

  test("a fork copies activity, a phase's is counted, and the log can leave other tasks' out", async () => {
    const store = await open()
    const later = { ...line('a', 'later'), timestamp: '2031-01-01T00:00:00.000Z' }
    await store.appendActivity([
      { ...line('a', 'kept'), phaseIndex: 0 },
      line('a', 'forked', 1),
      later,
    ])
    await store.append({
      streamId: 'b',
      entries: [created('b')],
      copyActivity: { fromTaskId: 'a', until: at, exceptHandoff: 1 },
      activity: [line('b', 'own')],
    })
    const { rows, reached } = await store.readLog({ after: 0, focus: 'b' })
    assert.equal(
      [rows.map((it) => it.event?.content ?? it.kind), reached],
      [['fact', 'kept', 'own'], await store.lastPosition()],
    )
    assert.equal(await store.countActivity('b', 0), { count: 1, lastId: rows[1].position })
  })

  test('settings and trust are kept, and tasks are found by the beginning of their id', async () => {
    const store = await open()
    await store.writeSettings({ ...(await store.readSettings()), silenceSeconds: 7 })
    for (const [repo, trusted] of [
      ['/a', true],
      ['/b', true],
      ['/b', false],
    ])
      await store.setTrusted(repo, trusted)
    assert.equal(
      [
        (await store.readSettings()).silenceSeconds,
        await store.isTrusted('/a'),
        await store.isTrusted('/b'),
      ],
      [7, true, false],
    )
    for (const id of ['ab', 'ac', 'b']) await create(store, id)
    assert.equal(
      [
        ids(await store.listTasks({ limit: 9, idPrefix: 'a' })),
        ids(await store.listTasks({ limit: 9, idPrefix: '%' })),
      ],
      [['ac', 'ab'], []],
    )
  })

  test('a stream that is no task is read with its own codec, and followers pass over its facts', async () => {
    const store = await open()
    const entries = Array.from({ length: 2500 }, (_, index) => counted(index + 1))
    await store.append({ streamId: 'counter', entries })
    await create(store, 'a')
    const Counted = t.type({ type: t.literal('Counted'), by: t.number })
    assert.equal(await store.readFacts(Counted, 'counter', 1, 2), [counted(2), counted(3)])
    const { rows, reached } = await store.readLog({ after: 0 })
    assert.equal([rows.map(({ taskId }) => taskId), reached], [['a'], 2501])
    assert.is(await store.readSummary('counter'), null)
    assert.is(await store.deleteStream('counter', 2500), true)
    assert.equal(await store.readFacts(Counted, 'counter'), [])
  })

  test('attachments and values go with their stream, and an attachment with its removal', async () => {
    const store = await open()
    const task = await create(store, 'a')
    const attachments = new Map(['x', 'y'].map((name) => [name, Buffer.from(name)]))
    await store.append({ streamId: 'a', entries: [], attachments })
    await store.keyValues.put('agent', 'own', '1', 'a')
    await store.keyValues.put('agent', 'free', '2')
    const fact = { type: 'AttachmentRemoved', filename: 'x' }
    await store.append({ streamId: 'a', task, entries: [{ seq: 2, at, fact }] })
    const read = async (name) => (await store.readAttachment('a', name))?.length
    assert.equal([await read('x'), await read('y')], [undefined, 1])
    await store.deleteStream('a', 2)
    assert.equal(
      [await read('y'), await store.keyValues.list('agent')],
      [undefined, [{ key: 'free', value: '2', streamId: null }]],
    )
  })

  test('many events that are written together each keep their own fields', async () => {
    const store = await open()
    const events = Array.from({ length: 120 }, (_, index) => ({
      ...line('a', index < 60 ? 'same' : `line ${index}`, index % 7 ? 0 : null),
      ...(index === 99 && { raw: 'raw' }),
    }))
    await store.appendActivity(events)
    const { items } = await store.readActivity('a', { limit: 200, raw: true })
    assert.equal(
      items.map((it) => [it.id, it.content, it.handoffIndex, it.metadata?.raw]),
      events.map((it, index) => [index + 1, it.content, it.handoffIndex, it.raw]),
    )
  })

  test('closing commits the writes that are waiting', async () => {
    const store = await open()
    const appended = store.append({ streamId: 'counter', entries: [counted(1)] })
    await store.close()
    assert.is(await appended, 'appended')
  })
}
