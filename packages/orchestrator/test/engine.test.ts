import { once } from 'node:events'
import { join } from 'node:path'
import { refuse } from '@baton/domain/engine'
import { openSqliteStore } from '@baton/store'
import { tempFolder, until } from '@baton/testkit/scratch'
import { afterTest, serverSuite } from '@baton/testkit/server'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import * as assert from 'uvu/assert'
import { startScheduler, wasHandedOver } from '../src/engine/scheduler.js'
import { createStreams } from '../src/engine/streams.js'
import { neverAborted } from '../src/engine/waiting.js'

const test = serverSuite('the engine')

/** A stream that is no task. Its one effect is due while its `job` is "due" or "stopping". */
const counter = {
  name: 'counter',
  codec: t.intersection([t.type({ type: t.string }), t.UnknownRecord]),
  rules: {
    decide: ({ total }, { add = 0, job }) =>
      total + add < 0
        ? refuse('conflict', 'A counter cannot go below zero.')
        : E.right([{ type: 'Changed', total: total + add, ...(job && { job }) }]),
    evolve: (state, { seq, fact: { type: _, ...fields } }) => ({ ...state, ...fields, seq }),
    dueEffects: ({ job }) =>
      job === 'none' ? [] : [{ type: 'Job', id: 'job', mustStop: job === 'stopping' }],
    isBusy: ({ job }) => job !== 'none',
  },
}

const valueOf = async (fallible) => {
  const result = await fallible()
  assert.is(result.left, undefined)
  return result.right
}

/** Opens the store as a server does at its start. `beforeAppend` can hold or fail each append. */
const openEngine = (path, { isShared = false } = {}) => {
  const store = openSqliteStore(path).right
  afterTest(() => store.close())
  const engine = { path, store, beforeAppend: () => null, runs: [], reported: [] }
  const append = async (commit) => {
    await engine.beforeAppend()
    return store.append(commit)
  }
  const streams = createStreams({ ...store, append, cluster: isShared ? {} : null }, counter)
  const create = (id) =>
    streams.create(id, [
      {
        seq: 1,
        at: new Date().toISOString(),
        fact: { type: 'Created', id, total: 0, job: 'none' },
      },
    ])
  const schedule = (perform, ownership) => {
    const scheduler = startScheduler({
      streams,
      rules: counter.rules,
      performers: { Job: (run) => () => (engine.runs.push(run), perform(run)) },
      startOwnership: ownership && (() => ownership),
      report: (error) => engine.reported.push(error.message),
    })
    afterTest(scheduler.stop)
    return scheduler
  }
  const send = (command) => valueOf(streams.execute('c', command))
  const reach = (holds) => valueOf(streams.waitUntil('c', holds, neverAborted))
  return Object.assign(engine, { streams, create, schedule, send, reach })
}

const engineWithCounter = async () => {
  const engine = openEngine(join(tempFolder(), 'store.db'))
  await valueOf(engine.create('c'))
  return engine
}

/** Two engines on one file, each of which knows that it is not the only writer. */
const twoServers = async () => {
  const path = join(tempFolder(), 'store.db')
  const servers = [0, 1].map(() => openEngine(path, { isShared: true }))
  await valueOf(servers[0].create('c'))
  return servers
}

const storedTotals = async ({ store }) =>
  (await store.readFacts(counter.codec, 'c')).map(({ fact }) => fact.total)

const aborted = (signal) => signal.aborted || once(signal, 'abort')
const runUntilAborted = async ({ signal }) => E.right(await aborted(signal))
const addOneAndEnd = ({ deliver }) => deliver({ add: 1, job: 'none' })()
const jobIsOver = ({ job }) => job === 'none'

test('commands run in order, each on the state that the last one left, and a refusal stores nothing', async () => {
  const engine = await engineWithCounter()
  const results = await Promise.all(
    [5, -6, -5, 2].map((add) => engine.streams.execute('c', { add })()),
  )
  assert.equal(
    results.map((it) => it.right?.total ?? it.left.kind),
    [5, 'conflict', 0, 2],
  )
  assert.equal(await storedTotals(engine), [0, 5, 0, 2])
  assert.equal(await valueOf(openEngine(engine.path).streams.read('c')), results[3].right)
})

test('an id can be taken only once, and an unknown one is not found', async () => {
  const { create, streams } = await engineWithCounter()
  assert.is((await create('c')()).left.kind, 'conflict')
  assert.equal((await streams.execute('x', { add: 1 })()).left, {
    kind: 'not_found',
    detail: 'There is no counter with the id "x".',
  })
  assert.is((await streams.read('error')()).left.kind, 'not_found')
})

test("while an append is held, a read answers with the state before it, and another stream's command runs", async () => {
  const engine = await engineWithCounter()
  await valueOf(engine.create('other'))
  let release
  engine.beforeAppend = () => (release ? null : new Promise((resolve) => (release = resolve)))
  const adding = engine.send({ add: 1 })
  await until(() => release)
  assert.is((await valueOf(engine.streams.read('c'))).total, 0)
  assert.is((await valueOf(engine.streams.execute('other', { add: 7 }))).total, 7)
  release()
  await adding
  assert.is((await valueOf(engine.streams.read('c'))).total, 1)
})

test('an append that fails gives its cause, changes nothing, and holds up no later command', async () => {
  const engine = await engineWithCounter()
  const cause = new Error('The disk is away')
  engine.beforeAppend = () => Promise.reject(cause)
  assert.is((await engine.streams.execute('c', { add: 1 })()).left.cause, cause)
  engine.beforeAppend = () => null
  assert.is((await engine.send({ add: 2 })).total, 2)
})

test('waitUntil gives the first state that holds, now or later, even one that does not last', async () => {
  const { reach, send } = await engineWithCounter()
  assert.is((await reach(({ total }) => total === 0)).seq, 1)
  const waiting = reach(({ total }) => total >= 2)
  await Promise.all([1, 1, 1, -3].map((add) => send({ add })))
  assert.is((await waiting).total, 2)
})

test('waitUntil ends when it is aborted, and when the stream is deleted', async () => {
  const { streams } = await engineWithCounter()
  const controller = new AbortController()
  const waits = [controller.signal, neverAborted].map((signal) =>
    streams.waitUntil('c', () => false, signal)(),
  )
  controller.abort()
  await valueOf(streams.remove('c', () => E.right(null)))
  assert.equal(
    (await Promise.all(waits)).map(({ left }) => left.kind),
    ['cancelled', 'not_found'],
  )
})

test('an effect starts when it becomes due, and only once while it stays due', async () => {
  const { schedule, send, runs, streams } = await engineWithCounter()
  schedule(runUntilAborted)
  await send({ add: 1 })
  assert.equal([runs, streams.busy.size], [[], 0])
  await send({ job: 'due' })
  await send({ add: 1 })
  assert.equal(
    runs.map(({ state, signal }) => [state.total, signal.aborted]),
    [[1, false]],
  )
  assert.equal([...streams.busy.keys()], ['c'])
})

test('an effect that must stop is aborted, and still delivers how it ended', async () => {
  const { schedule, send, reach, runs } = await engineWithCounter()
  schedule((run) => runUntilAborted(run).then(() => addOneAndEnd(run)))
  await send({ job: 'due' })
  await send({ job: 'stopping' })
  assert.is((await reach(jobIsOver)).total, 1)
  assert.equal(
    runs.map(({ signal }) => wasHandedOver(signal)),
    [false],
  )
})

test('an effect that is no longer due is aborted, and starts afresh when it is due again', async () => {
  const { schedule, send, runs } = await engineWithCounter()
  schedule(runUntilAborted)
  for (const job of ['due', 'none', 'due']) await send({ job })
  await until(() => runs.length === 2)
  assert.equal(
    runs.map(({ signal }) => signal.aborted),
    [true, false],
  )
})

test('a stop hands an effect over and waits for it, and it goes on in a new scheduler', async () => {
  const first = await engineWithCounter()
  const scheduler = first.schedule((run) => runUntilAborted(run).then(run.deliver({ add: 10 })))
  await first.send({ job: 'due' })
  await scheduler.stop()
  assert.equal(
    first.runs.map(({ signal }) => wasHandedOver(signal)),
    [true],
  )
  assert.equal(await storedTotals(first), [0, 0, 10])

  const second = openEngine(first.path)
  await second.schedule(addOneAndEnd).look('c')
  assert.equal([(await second.reach(jobIsOver)).total, second.runs.length], [11, 1])
})

test('an effect that had to stop before the restart begins already aborted', async () => {
  const engine = await engineWithCounter()
  await engine.send({ job: 'stopping' })
  await engine.schedule(addOneAndEnd).look('c')
  await engine.reach(jobIsOver)
  assert.equal(
    engine.runs.map(({ signal }) => signal.aborted),
    [true],
  )
})

test('while the store fails a result is delivered again, and its work is not done again', async () => {
  const engine = await engineWithCounter()
  await engine.send({ job: 'due' })
  engine.beforeAppend = () =>
    engine.reported.length === 0 && Promise.reject(new Error('The disk is away'))
  await engine.schedule(addOneAndEnd).look('c')
  await engine.reach(jobIsOver)
  assert.equal([engine.reported, engine.runs.length], [['The disk is away'], 1])
  assert.equal(await storedTotals(engine), [0, 0, 1])
})

test('a result that is refused is not delivered again', async () => {
  const { schedule, send, reach, reported } = await engineWithCounter()
  let result
  schedule(async (run) => {
    result = await run.deliver({ add: -1 })()
    return addOneAndEnd(run)
  })
  await send({ job: 'due' })
  await reach(jobIsOver)
  assert.equal([result.left.kind, reported], ['conflict', []])
})

test('an effect that throws is reported, and performed again', async () => {
  const { schedule, send, reach, runs, reported } = await engineWithCounter()
  schedule((run) => (runs.length === 1 ? Promise.reject(new Error('A bug')) : addOneAndEnd(run)))
  await send({ job: 'due' })
  assert.equal([(await reach(jobIsOver)).total, reported], [1, ['A bug']])
})

test('a command is decided again when another server has appended first', async () => {
  const [first, second] = await twoServers()
  first.beforeAppend = () => ((first.beforeAppend = () => null), second.send({ add: 10 }))
  assert.is((await first.send({ add: 1 })).total, 11)
  assert.equal(await storedTotals(first), [0, 10, 11])
})

test("a wait ends once this server hears of another one's change, or of its delete", async () => {
  const [first, second] = await twoServers()
  let waits = 0
  first.streams.watchWaits(() => waits++)
  const [reaching, endless] = [({ total }) => total === 3, () => false].map((holds) =>
    first.streams.waitUntil('c', holds, neverAborted)(),
  )
  await until(() => waits === 2)
  await valueOf(first.streams.catchUp('c', (await second.send({ add: 3 })).seq))
  assert.is((await reaching).right.total, 3)
  await valueOf(second.streams.remove('c', () => E.right(null)))
  await valueOf(first.streams.catchUp('c', 'deleted'))
  assert.is((await endless).left.kind, 'not_found')
})

test('a server performs an effect only while it owns the stream, and hands it over after', async () => {
  const { schedule, send, runs } = await engineWithCounter()
  const requested = []
  let isOwner = false
  const ownership = { owns: () => isOwner, request: (id) => requested.push(id), release: () => {} }
  const { look } = schedule(runUntilAborted, ownership)
  await send({ job: 'due' })
  assert.equal([requested, runs], [['c'], []])
  isOwner = true
  await look('c')
  assert.is(runs[0].signal.aborted, false)
  isOwner = false
  await look('c')
  assert.ok(wasHandedOver(runs[0].signal))
})

test.run()
