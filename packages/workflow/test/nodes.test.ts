import * as t from 'io-ts'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import {
  agentNode,
  askNode,
  checkNode,
  createExecutor,
  subgraphNode,
  taskLoopNode,
  toolNode,
} from '../src/index.js'
import { decisionIn } from '../src/ralph/decision.js'
import ralph from '../src/ralph/ralph.js'
import { collect, flow, logs, runOf, trail } from './support/flows.js'

const logged = (text) => ({ stateUpdate: { log: [text] } })

test('every factory passes on its phase name and icon', () => {
  for (const factory of [agentNode, askNode, checkNode, subgraphNode, taskLoopNode, toolNode]) {
    const { phaseName, phaseIcon } = factory({ id: 'a', phaseName: 'Name', phaseIcon: '★' })
    assert.equal([phaseName, phaseIcon], ['Name', '★'])
  }
})

test('a reply that does not decode goes back with the error, in the same conversation', async () => {
  const node = agentNode({
    id: 'a',
    agent: 'judge',
    prompt: 'Score it',
    output: t.type({ score: t.number }),
    outputMapper: ({ score }) => logged(score),
  })
  const play = async (...replies) => {
    const asked = []
    const runAgent = async (request) => ({ output: replies[asked.push(request) - 1] })
    return [await trail(flow([node], { roles: { judge: 'reviewer' } }), { runAgent }), asked]
  }
  const [result, [first, second]] = await play(
    '{"score": "high"}',
    'Sorry {so}:\r\n```json\r\n{"score": 7}\r\n```\r\nBye',
  )
  assert.equal([result, first.agent, second.continues], ['7', 'reviewer', 0])
  assert.match(first.prompt, /^Score it[^]*"required":\["score"\]/)
  assert.match(second.prompt, 'score must be a number, not "high"')
  assert.match((await play('a', 'b', 'c'))[0], 'no usable reply in 3 attempts')
})

test('a task loop goes in blockedBy order, names a circle, and never repeats a finished item', async () => {
  const done = []
  const loop = (items) =>
    flow([
      taskLoopNode({
        id: 'loop',
        items: () => items,
        run: ({ id }) => {
          if (done.push(id) === 2) throw new Error('Hiccup')
        },
      }),
    ])
  const executor = createExecutor(
    loop([{ id: 'c', blockedBy: ['b'] }, { id: 'a' }, { id: 'b', blockedBy: ['a'] }]),
  )
  for (const status of ['failed', 'completed'])
    assert.is((await collect(executor.stream({ runId: 'r' }))).at(-1).status, status)
  assert.equal(done, ['a', 'b', 'b', 'c'])
  assert.match(
    await trail(
      loop([
        { id: 'a', blockedBy: ['b'] },
        { id: 'b', blockedBy: ['a'] },
      ]),
    ),
    '"a", "b" block one another',
  )
  assert.match(
    await trail(loop([{ id: 'a', blockedBy: ['z'] }])),
    'blocked by "z", which does not exist',
  )
})

test('a check branches on its result, and one that hangs or is missing says so', async () => {
  const checking = (command, more = { onPass: 'good', onFail: 'bad' }) =>
    trail(
      flow([checkNode({ id: 'check', command, ...more }), logs('good', { goto: [] }), logs('bad')]),
    )
  assert.equal([await checking('exit 0'), await checking(['sh', '-c', 'exit 3'])], ['good', 'bad'])
  assert.match(await checking('exit 3', {}), 'exit 3 failed with code 3')
  assert.match(
    await checking('exit 3', { onPass: 'good', outputMapper: () => ({}) }),
    'failed with code 3',
  )
  assert.match(await checking(['no-such-program']), 'Could not run "no-such-program"')
  assert.match(
    await checking('sleep 1000', { timeoutMs: 1, outputMapper: ({ output }) => logged(output) }),
    'was stopped after',
  )
})

test("a question inside a subgraph pauses the run, and the subgraph's finished steps stay finished", async () => {
  let runs = 0
  const inner = flow([
    logs('x', () => void runs++),
    askNode({ id: 'ask', question: 'Which?', outputMapper: logged }),
  ])
  const outer = flow([
    subgraphNode({
      id: 'sub',
      workflow: inner,
      input: () => ({ log: ['in'] }),
      outputMapper: ({ log }) => logged(log.join('+')),
    }),
    logs('z'),
  ])
  const executor = createExecutor(outer)
  for (const answers of [undefined, undefined])
    assert.equal(
      (await collect(executor.stream({ runId: 'r', answers }))).map((it) => [
        it.status,
        it.questions,
      ]),
      [['paused', ['Which?']]],
    )
  assert.equal(
    [(await collect(executor.stream({ runId: 'r', answers: ['This'] }))).at(-1).state.log, runs],
    [['in+x+This', 'z'], 1],
  )
})

test("a subgraph's new try gets a new handoff, and a second subgraph in one step is refused", async () => {
  const inner = flow([agentNode({ id: 'x', agent: 'a', prompt: 'p' })])
  const keys = new Set()
  const runAgent = async ({ key }) =>
    keys.add(key).size > 1 ? { output: '' } : Promise.reject(new Error('No'))
  const retried = subgraphNode({
    id: 'sub',
    workflow: inner,
    retry: { maxAttempts: 2 },
    outputMapper: () => logged('ok'),
  })
  assert.is(await trail(flow([retried]), { runAgent }), 'ok')
  const each = taskLoopNode({
    id: 'loop',
    items: () => [{ id: 'a' }, { id: 'b' }],
    run: (_, { runSubgraph }) => runSubgraph(flow([logs('x')])),
  })
  assert.match(await trail(flow([each])), 'only one subgraph')
})

const ralphWith = (reviews, { changedFiles = true, ...config } = {}) => {
  const tasks = [
    { id: '2', title: 'Second', blockedBy: ['1'] },
    { id: '1', title: 'First' },
  ]
  const prompts = []
  const runAgent = async ({ agent, prompt }) => {
    if (agent === 'developer') prompts.push(prompt)
    const findings =
      agent === 'reviewer' && reviews.shift().map((severity) => ({ severity, title: 'A bug' }))
    return { output: JSON.stringify({ tasks, findings }), changedFiles }
  }
  return { prompts, executor: createExecutor(ralph, { runAgent, config }) }
}

test('Ralph turns serious findings into items, and approval in its last round is success', async () => {
  const { executor, prompts } = ralphWith([['minor', 'serious'], ['minor']], { maxRounds: 2 })
  const steps = await collect(executor.stream({ prompt: 'The job' }))
  assert.equal(
    steps.map((it) => it.nodeId),
    ['taskDecomposition', 'taskLoop', 'review', 'taskLoop', 'review', 'complete'],
  )
  assert.equal(
    [0, 2, 5].map((at) => `${steps[at].phaseIcon} ${steps[at].phaseMessage}`),
    [
      '📋 [Task Decomposition] Decomposed into 2 tasks.',
      '🔍 [Code Review] Review completed.',
      '✓ [Workflow] Ralph workflow completed.',
    ],
  )
  assert.equal(
    prompts.map((it) => it.split('\n')[0].slice(11)),
    ['First', 'Second', 'A bug'],
  )
})

test('Ralph asks at its round limit and after a round that changed nothing, and heeds the reply', async () => {
  const limited = ralphWith([['serious'], []], { maxRounds: 1 })
  assert.match(
    (await collect(limited.executor.stream({ runId: 'r' }))).at(-1).questions[0],
    'round limit (1)',
  )
  assert.is(
    (await collect(limited.executor.stream({ runId: 'r', answers: ['Use a map'] }))).at(-1).status,
    'completed',
  )
  assert.match(limited.prompts.at(-1), 'The user says: Use a map')
  const { executor } = ralphWith([], { changedFiles: false })
  assert.match(
    (await collect(executor.stream({ runId: 'r' }))).at(-1).questions[0],
    'Round 1 changed no file',
  )
  assert.equal(
    (await collect(executor.stream({ runId: 'r', answers: ['Done.'] }))).map((it) => it.nodeId),
    ['askUser', 'complete'],
  )
  assert.match((await runOf(ralph))[0].error, 'Give createExecutor a runAgent')
})

test('Ralph takes a reply for accepting, or for another round, only when it is clear', () => {
  const replies = {
    accept: ['Accept the work as it is', 'done, thanks', 'OK, accept it.'],
    go_on: [
      'Go another round',
      'continue',
      'No, use a map instead',
      'Continue: it is not done',
      'Finish the tests',
      '用地图',
    ],
    unsure: [
      'no',
      'No thanks',
      'yes',
      '',
      'stop',
      'looks good',
      "don't accept",
      'no more rounds',
      'Done, but mend the typo in the title first',
    ],
  }
  for (const [type, texts] of Object.entries(replies))
    for (const text of texts) assert.is(decisionIn(text).type, type, text)
  assert.equal(
    ['Go another round', 'Use a map'].map((it) => decisionIn(it).advice),
    [null, 'Use a map'],
  )
})

test('Ralph says that the check still fails, asks again when unsure, and warns of what was accepted', async () => {
  const { executor } = ralphWith([], { maxRounds: 1, check: 'exit 1' })
  const reply = (...answers) => collect(executor.stream({ runId: 'r', answers }))
  const [check, asked] = (await collect(executor.stream({ runId: 'r' }))).slice(-2)
  assert.is(check.result.warning, 'exit 1 failed with code 1.')
  assert.match(asked.questions[0], 'The check still fails: exit 1')
  assert.match((await reply('no')).at(-1).questions[0], 'could mean either')
  assert.match((await reply('done, thanks'))[0].result.warning, /accepted.*still fails/)
})

test('a question that offers choices takes any answer, and wrong choices fail its step', async () => {
  const node = logs('a', async ({ ask }) =>
    logged((await ask(['A?', 'B?'], [['Yes', { label: 'No' }]])).join('|')),
  )
  const executor = createExecutor(flow([node]))
  await collect(executor.stream({ runId: 'r' }))
  assert.equal(
    (await collect(executor.stream({ runId: 'r', answers: ['Yes', 'Maybe'] })))[0].state.log,
    ['Yes|Maybe'],
  )
  const wrong = askNode({ id: 'a', question: 'A?', options: [7] })
  assert.match(await trail(flow([wrong])), 'The list of options is not valid')
})

test.run()
