import { statSync } from 'node:fs'
import { join } from 'node:path'
import { setImmediate as tick } from 'node:timers/promises'
import fc from 'fast-check'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { tempFolder } from '@baton/testkit/scratch'
import { createExecutor, defineWorkflow, END, toolNode } from '../src/index.js'
import { collect, edges, flow, logs, runOf, trail } from './support/flows.js'

test('next is goto, else the edges, else the next node listed', async () => {
  assert.is(await trail(flow([logs('a'), logs('b')])), 'a b')
  assert.is(
    await trail(
      flow([logs('a', { goto: ['d', 'c'] }), logs('b'), logs('c', { goto: END }), logs('d')]),
    ),
    'a c d',
  )
  const chosen = [
    { from: 'a', to: 'b', when: ({ log }) => log.length === 0 },
    { from: 'a', to: 'c', when: ({ log }) => log.length === 1 },
  ]
  assert.is(
    await trail(
      flow(
        ['a', 'b', 'c', 'd'].map((id) => logs(id)),
        { edges: chosen },
      ),
    ),
    'a c',
  )
})

test('uneven branches meet once, in a loop too, and timing never changes the result', async () => {
  const holds = async (delays) => {
    const slow = (id, at) =>
      logs(id, async ({ state }) => {
        for (let n = 0; n < delays[at]; n++) await tick()
        return { stateUpdate: { log: [`${id}${state.log.length}`] } }
      })
    const back = { from: 'j', to: 's', when: ({ log }) => log.length < 10 }
    const graph = flow(['s', 'j', 'a', 'b', 'c'].map(slow), {
      edges: [...edges('s a', 's b', 'b c', 'a j', 'c j'), back],
    })
    assert.is(await trail(graph), 's0 a1 b1 c3 j4 s5 a6 b6 c8 j9')
  }
  await fc.assert(fc.asyncProperty(fc.array(fc.nat(4), { minLength: 5, maxLength: 5 }), holds), {
    seed: 5,
    numRuns: 40,
  })
})

test('a meeting node does not wait for a branch that was not taken', async () => {
  const fork = [{ from: 's', to: 'a', when: () => false }, ...edges('s b', 'a j', 'b j')]
  assert.is(
    await trail(
      flow(
        ['s', 'a', 'b', 'j'].map((id) => logs(id)),
        { edges: fork },
      ),
    ),
    's b j',
  )
})

test('a meeting node waits for a branch that is in its own repair loop', async () => {
  const repaired = ({ log }) => log.includes('f')
  const loop = [
    { from: 't', to: 'f', when: (state) => !repaired(state) },
    { from: 't', to: 'j', when: repaired },
  ]
  const nodes = ['s', 'a', 't', 'f', 'j'].map((id) => logs(id))
  assert.is(
    await trail(flow(nodes, { edges: [...edges('s a', 's t', 'a j', 'f t'), ...loop] })),
    's a t f t j',
  )
})

test('a step that runs again goes on at the try that it had reached', async () => {
  const tries = []
  const asking = logs('a', async ({ attempt, ask }) => {
    if (tries.push(attempt) === 1) throw new Error('Hiccup')
    return { stateUpdate: { log: await ask(['One?', 'Two?']) } }
  })
  const executor = createExecutor(flow([{ ...asking, retry: { maxAttempts: 2 } }]))
  await collect(executor.stream({ runId: 'r' }))
  const [{ state }] = await collect(executor.stream({ runId: 'r', answers: ['Both'] }))
  assert.equal(
    [tries, state.log],
    [
      [1, 2, 2],
      ['Both', 'Both'],
    ],
  )
})

test('announcements come with their prefix, once', async () => {
  const named = (id, message) => ({ ...logs(id, { message }), phaseName: 'Build' })
  const steps = await runOf(
    flow([
      named('a'),
      named('b', 'Done.'),
      named('c', '[Build] Done.'),
      logs('d', { message: 'Plain' }),
      logs('e'),
    ]),
  )
  assert.equal(
    steps.map((it) => it.phaseMessage),
    ['[Build] Completed.', '[Build] Done.', '[Build] Done.', 'Plain', undefined],
  )
  assert.equal(
    steps.map((it) => it.phaseIcon),
    ['●', '●', '●', undefined, undefined],
  )
  assert.equal(
    steps.map((it) => it.status),
    ['running', 'running', 'running', 'running', 'completed'],
  )
})

test('a fault names its node and its cause', async () => {
  const cases = [
    [{ goto: 'nowhere' }, /"a".*no node "nowhere"/],
    [
      { stateUpdate: { when: [new Date(0)] } },
      /"a".*stateUpdate.when\[0\] must be JSON, but it is a Date/,
    ],
    [{ stateUpdate: { n: NaN } }, /stateUpdate.n must be JSON/],
    [{ message: 5 }, /"a".*message must be text/],
    [({ state }) => state.log.push('x'), /"a".*not extensible/],
    [{ goto: 'a' }, /its limit of 3 steps before the node "a"/],
  ]
  for (const [result, error] of cases) {
    const last = (await runOf(flow([logs('a', result)], { maxSteps: 3 }))).at(-1)
    assert.equal([last.status, last.nodeId], ['failed', 'a'])
    assert.match(last.error, error)
  }
  assert.throws(() => flow([logs('a'), logs('a')]), /two nodes have the id "a"/)
  assert.throws(
    () => flow([logs('a')], { edges: edges('a z') }),
    /to "z" names a node that does not exist/,
  )
  assert.throws(() => flow([{ id: 'a' }]), /nodes\[0\].execute is missing/)
  assert.throws(
    () => flow([logs('a')], { initialState: { f: () => 1 } }),
    /initialState.f must be JSON/,
  )
})

test('a node is retried, and a failed run resumes from its failed step alone', async () => {
  const runs = []
  const counted = (id, failures) => ({
    ...logs(id, () => {
      runs.push(id)
      if (runs.filter((it) => it === id).length <= failures) throw new Error('not yet')
    }),
    retry: { maxAttempts: 2 },
  })
  const executor = createExecutor(
    flow([counted('s', 1), counted('a', 2), counted('b', 0)], { edges: edges('s a', 's b') }),
  )
  const first = await collect(executor.stream({ runId: 'r' }))
  assert.equal(
    first.map((it) => `${it.nodeId} ${it.status}`),
    ['s running', 'b running', 'a failed'],
  )
  const { status, state } = (await collect(executor.stream({ runId: 'r' }))).at(-1)
  assert.equal([status, state.log, runs.sort().join('')], ['completed', ['s', 'a', 'b'], 'aaabss'])
})

test('human_input_required pauses after its step, and the reply reaches the next', async () => {
  const signals = [{ type: 'human_input_required', message: 'Go on?' }]
  const executor = createExecutor(
    flow([
      logs('a', { signals }),
      logs('b', ({ humanInput }) => ({ stateUpdate: { log: [humanInput] } })),
    ]),
  )
  const [paused, ...rest] = await collect(executor.stream())
  assert.equal(
    [paused.status, paused.questions, paused.state.log, rest],
    ['paused', ['Go on?'], ['a'], []],
  )
  assert.equal(
    (await collect(executor.stream({ runId: paused.runId, answers: ['Yes'] })))[0].state.log,
    ['a', 'Yes'],
  )
})

test('an abort cancels even a node that ignores its signal', async () => {
  const controller = new AbortController()
  const stuck = logs('b', () => new Promise(() => controller.abort()))
  const steps = await runOf(flow([logs('a'), stuck, logs('c')]), { abortSignal: controller.signal })
  assert.equal(
    steps.map((it) => `${it.nodeId} ${it.status}`),
    ['a running', 'b cancelled'],
  )
})

test('on SQLite another executor goes on where one stopped, and a changed graph is refused', async () => {
  const database = join(tempFolder(), 'runs.db')
  const graph = flow([logs('a'), logs('b'), logs('c')])
  const first = createExecutor(graph, { database })
  await first.stream({ runId: 'r', initialState: { log: ['given'] } }).next()
  await first.close()
  const changed = createExecutor(flow([logs('a', {}), logs('b'), logs('c')].reverse()), {
    database,
  })
  assert.match(
    (await collect(changed.stream({ runId: 'r' })).catch((it) => it)).message,
    'has changed since this run began',
  )
  const steps = await collect(createExecutor(graph, { database }).stream({ runId: 'r' }))
  assert.equal(
    [steps.map((it) => it.nodeId), steps.at(-1).state.log],
    [
      ['b', 'c'],
      ['given', 'a', 'b', 'c'],
    ],
  )
})

test('1,000 steps that each append 2 KB store under 3 times their payload', async () => {
  const database = join(tempFolder(), 'runs.db')
  const execute = ({ state }) => ({
    stateUpdate: { log: ['x'.repeat(2048)] },
    goto: state.log.length < 999 ? 'a' : END,
  })
  const executor = createExecutor(
    defineWorkflow(flow([toolNode({ id: 'a', phaseName: 'Append', execute })])),
    { database },
  )
  const last = (await collect(executor.stream())).at(-1)
  await executor.close()
  assert.equal([last.status, last.state.log.length], ['completed', 1000])
  assert.ok(statSync(database).size < 3 * 1000 * 2048, `${statSync(database).size} bytes`)
})

test.run()
