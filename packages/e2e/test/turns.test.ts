import { createClient, Task } from '@baton/shared'
import * as assert from 'uvu/assert'
import { makeRepo, until, writeFiles } from '@baton/testkit/scratch'
import { afterTest, agentFile, serverSuite, signalled, startServer } from '@baton/testkit/server'

const test = serverSuite('turns and their record')

test('input and instructions are what the program received, byte for byte', async () => {
  const echo = ({ fs, env, bytes, signal, turn, handOff }) => {
    const name = `${env.BATON_HANDOFF_INDEX}.${turn}`
    signal(name, bytes)
    signal(`${name}.instructions`, fs.readFileSync(env.BATON_INSTRUCTIONS_FILE))
    return name === '0.1' && handOff('echo', ` ${bytes}`)
  }
  const server = await startServer({ agents: { echo } })
  const prompt = `\ufeff$(touch x) "quotes" \\ \r\n\0 😀 é\u2028${'long '.repeat(60_000)}\n\n`
  const task = await server.reach(await server.start('echo', { prompt }), 'no_report')
  const [caller, callee] = task.agentChain
  assert.ok(Task.is(task))
  assert.ok(caller.input === prompt && callee.input === ` ${prompt}`)
  assert.ok((await signalled(server, '0.1')) === caller.input)
  assert.ok((await signalled(server, '1.1')) === callee.input)
  assert.ok((await signalled(server, '0.2')) === caller.followUps[0].input)
  assert.is(await signalled(server, '1.1.instructions'), callee.instructions)
  const events = (await server.history(task.id)).filter((it) =>
    it.eventType.startsWith('agent_handoff'),
  )
  assert.equal(
    events.map((it) => `${it.eventType.slice(14)} ${it.data.handoffIndex}`),
    ['started 0', 'started 1', 'completed 1', 'completed 0'],
  )
})

test('a wrong tool call gets an error that says how to correct it', async () => {
  const clumsy = async ({ tool, say }) => {
    const calls = [
      ['handoff', { agentName: 'nobody', prompt: 'x' }],
      ['ask_user', { questions: [] }],
      ['report_completion', { status: 'done', summary: 'x' }],
      ['fly', {}],
      ['list_agents'],
      ['get_task'],
    ]
    for (const call of calls) say(`${JSON.stringify(await tool(...call))}\n`)
  }
  const server = await startServer({ agents: { clumsy } })
  const { agentChain, id } = await server.reach(await server.start('clumsy'), 'no_report')
  const replies = agentChain[0].output
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  assert.equal(
    replies.map((it) => it.isError),
    [true, true, true, true, false, false],
  )
  const hints = [
    'The agents are: planner',
    'at least one question',
    'one of complete, blocked, failed',
    'The tools are: handoff',
    '"reviewer"',
    id,
  ]
  hints.forEach((hint, at) => assert.match(replies[at].text, hint))
})

test('at most --max-agents turns run at once, and the rest queue in order', async () => {
  const slow = async ({ env, waitFor, done }) => {
    await waitFor(env.BATON_TASK_ID)
    await done()
  }
  const server = await startServer({ agents: { slow }, args: ['--max-agents', '2'] })
  const ids = []
  for (let count = 0; count < 5; count++) ids.push(await server.start('slow'))
  const states = async () =>
    (await Promise.all(ids.map(server.task))).map((it) => it.agentChain[0].state).join(' ')
  await until(async () => (await states()) === 'running running queued queued queued')
  await server.post(ids[2], 'cancel')
  server.signal(ids[0])
  await until(async () => (await states()) === 'closed running closed running queued')
})

test('a huge output is cut on the record and whole in the activity', async () => {
  const loud = ({ say }) => say(`${'é'.repeat(500)}\n`.repeat(5000) + 'last')
  const server = await startServer({ agents: { loud } })
  const { agentChain, id } = await server.reach(await server.start('loud'), 'no_report')
  assert.ok(Buffer.byteLength(agentChain[0].output) <= 4 * 1024 * 1024)
  assert.match(agentChain[0].output.slice(-100), 'Baton cut this output at 4 MiB')
  const activity = await server.activity(id)
  assert.equal([activity.length, activity.at(-1).content], [5001, 'last'])
})

test('a follower that resumes from any event misses nothing and sees nothing twice', async () => {
  const talker = ({ say, done }) => say('one\ntwo\n') && done()
  const server = await startServer({ agents: { talker } })
  const follow = (options) => {
    const [events, controller] = [[], new AbortController()]
    afterTest(() => controller.abort())
    const client = createClient({ baseUrl: server.url, token: server.token })
    void client.follow({ ...options, signal: controller.signal, onEvent: (it) => events.push(it) })
    return events
  }
  const live = follow({ after: 0 })
  const id = await server.start('talker')
  await server.reach(id, 'completed')
  await server.restart('SIGKILL')
  const last = await server.create('The last')
  const ids = async (events) => {
    await until(() => events.some((it) => it.taskId === last.id && it.kind === 'task'))
    return events.map((it) => it.id)
  }
  const all = await ids(live)
  assert.equal(
    all,
    [...new Set(all)].sort((a, b) => a - b),
  )
  const ofKind = (kind) =>
    live.filter((it) => it.taskId === id && it.kind === kind).map((it) => it.data)
  assert.equal(ofKind('history'), await server.history(id))
  assert.equal(ofKind('activity'), await server.activity(id))
  assert.equal(ofKind('handoff').at(-1).record, (await server.task(id)).agentChain[0])
  for (const at of all.slice(0, -1).keys())
    assert.equal(await ids(follow({ after: all[at] })), all.slice(at + 1))
  assert.equal(await ids(follow({ after: 0, query: { taskId: last.id } })), all.slice(-2))
})

test('a repeated Idempotency-Key acts once, across a restart too', async () => {
  const server = await startServer()
  const post = (description) =>
    server.send('POST', '/tasks', { description }, { 'idempotency-key': 'k' })
  const replies = await Promise.all([post('Once'), post('Once')])
  await server.restart('SIGKILL')
  replies.push(await post('Once'))
  const [{ id }, ...others] = await server.all('/tasks')
  assert.equal(
    [replies.map((it) => [it.status, it.body.id]), others],
    [Array(3).fill([201, id]), []],
  )
  assert.is((await post('Another')).status, 422)
})

test("a repository's command agents run only once it is trusted, and never from the worktree", async () => {
  const server = await startServer()
  const local = ({ fs, say }) => {
    fs.writeFileSync('.baton/agents/planted.md', '---\nname: planted\ncommand: [echo]\n---\n')
    say('ran')
  }
  const repo = writeFiles(makeRepo({ '.baton/agents/keep': '' }), {
    '.baton/agents/local.md': agentFile('local', local),
  })
  const { id } = await server.create('x', repo)
  const start = (agentName) => server.send('POST', `/tasks/${id}/start`, { agentName })
  assert.match((await start('local')).body.detail, 'this repository is not trusted yet')
  await server.ok('POST', '/repo/trust', { path: repo, trusted: true })
  await start('local')
  assert.is((await server.reach(id, 'no_report')).agentChain[0].output, 'ran')
  assert.is((await start('planted')).status, 422)
})

test.run()
