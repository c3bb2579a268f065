import * as assert from 'uvu/assert'
import { until } from '@baton/testkit/scratch'
import { serverSuite, startServer } from '@baton/testkit/server'
import { streamAgent } from './support/stream-agent.js'

const test = serverSuite('the event-stream provider')

const serve = async (run, prompt = 'Hello') => {
  const server = await startServer({ agents: { team: streamAgent(run) } })
  const id = await server.start('team', { prompt })
  const conversation = () => server.ok('GET', `/tasks/${id}/conversation`)
  const shows = (status) => until(async () => (await conversation()).workflowStatus === status)
  return { server, id, conversation, shows }
}

const rows = ({ agentChain }) =>
  agentChain.slice(1).map((it) => [it.agentName, it.parentIndex, it.input, it.output, it.outcome])

test('parallel nodes and a node that runs twice get their own records, and untidy output loses nothing', async () => {
  const { server, id, conversation } = await serve(({ emit, write }) => {
    write(
      '\ufeff{"type":"node_start","node_id":"a","node_name":"Desk","handoff_prompt":"Greet"}\r\n',
    )
    write('a log line\r\n{"event_type":"mystery"}\n{"event_type":"node_stop"}\n{broken\n')
    emit('parallel_node_start', { node_ids: ['b', 'c'], node_names: ['B', 'C'], from_agent: 'a' })
    for (const [node_id, data] of [
      ['b', 'b1 '],
      ['c', 'c1'],
      ['b', 'b2'],
    ])
      emit('node_stream', { node_id, data })
    emit('parallel_node_stop', { node_id: 'c', status: 'failed', error: 'No stock' })
    emit('parallel_node_stop', { node_id: 'b', status: 'completed' })
    emit('node_start', { node_id: 'b', from_agent: 'Desk', handoff_prompt: 'Again' })
    emit('node_stop', { node_id: 'b', response: { total: 2 } })
    emit('node_stop', { node_id: 7, response: 'Never started' })
    write('{"event_type":"node_stop","node_id":"a","response":"Anything else?"}')
  })
  assert.equal(rows(await server.reach(id, 'no_report')), [
    ['Desk', 0, 'Greet', 'Anything else?', 'finished'],
    ['B', 1, '', 'b1 b2', 'finished'],
    ['C', 1, '', 'c1', 'failed'],
    ['B', 1, 'Again', '{"total":2}', 'finished'],
    ['7', 0, '', 'Never started', 'finished'],
  ])
  const kept = (await server.activity(id))
    .filter((it) => it.type === 'progress')
    .map((it) => it.content)
  assert.equal(kept, [
    'a log line',
    '{"event_type":"mystery"}',
    '{"event_type":"node_stop"}',
    '{broken',
  ])
  const { workflowStatus, entryAgent, messages } = await conversation()
  assert.equal([workflowStatus, entryAgent], ['partial', 'Desk'])
  assert.equal(
    messages.filter((it) => it.pane === 'conversation').map((it) => it.text),
    ['Hello', 'Anything else?'],
  )
})

test('the table applies at once, while the program is still running', async () => {
  const { server, id, conversation, shows } = await serve(async ({ emit, waitFor }) => {
    emit('graph_structure', { graph: { nodes: ['a', 'b', 'c'].map((id) => ({ id })), edges: [] } })
    for (const node_id of ['a', 'b']) emit('node_start', { node_id })
    emit('node_stop', { node_id: 'b', response: 'x' })
    await waitFor('stop')
    emit('node_stop', { node_id: 'a', response: 'y' })
    await waitFor('fail')
    emit('workflow_error', { error_message: 'It broke' })
    emit('workflow_complete')
    await waitFor('exit')
  })
  await server.reach(id, (task) => task.agentChain[2]?.state === 'closed')
  const { workflowStatus, pipeline } = await conversation()
  assert.equal(
    [workflowStatus, pipeline.map((it) => it.state)],
    ['running', ['active', 'completed', 'pending']],
  )
  server.signal('stop')
  await shows('partial')
  server.signal('fail')
  await shows('error')
  server.signal('exit')
  assert.is((await server.reach(id, 'failed')).status.message, 'It broke')
  const errors = (await conversation()).messages.filter((it) => it.kind === 'error')
  assert.equal(
    errors.map((it) => [it.pane, it.text]),
    [['conversation', 'It broke']],
  )
})

test('a crash is an error with the end of standard error, and keeps what was streamed', async () => {
  const { server, id, conversation } = await serve(({ emit }) => {
    emit('node_start', { node_id: 'a' })
    emit('node_stream', { node_id: 'a', data: 'Half a' })
    throw new Error('out of cheese')
  })
  assert.equal(rows(await server.reach(id, 'failed')), [['a', 0, '', 'Half a', 'failed']])
  const { workflowStatus, messages } = await conversation()
  assert.is(workflowStatus, 'error')
  assert.match(messages.at(-1).text, 'out of cheese')
})

const echo = async ({ emit, args, flag, prompt, waitFor }) => {
  emit('node_start', { node_id: 'a', node_name: 'Desk', handoff_prompt: JSON.stringify(args) })
  await waitFor('go')
  emit('node_stop', {
    node_id: 'a',
    response: `Re ${flag('--turn-number')}: ${prompt.slice(0, 9)}`,
  })
}

const runs = ({ agentChain }) =>
  agentChain.filter((it) => it.agentName === 'Desk').map((it) => JSON.parse(it.input))

test('each message is one run, with its number and the turns before it', async () => {
  const { server, id } = await serve(echo, '-x $(id)')
  await server.reach(id, (task) => task.agentChain.length === 2)
  for (const text of ['two', 'three']) await server.post(id, 'messages', { text })
  server.signal('go')
  const [first, second, third] = runs(await server.reach(id, 'no_report'))
  assert.equal(first, [
    '--prompt=-x $(id)',
    '--workflow-id',
    id,
    '--trace-id',
    first[4],
    '--turn-number',
    '1',
  ])
  assert.match(first[4], /^[0-9a-f]{32}$/)
  assert.equal(
    [second[0], third[0], third[6], third[7]],
    ['--prompt=two', '--prompt=three', '3', '--conversation-context'],
  )
  const turns = [
    { role: 'human', content: '-x $(id)' },
    { role: 'entry_agent', content: 'Re 1: -x $(id)' },
  ]
  assert.equal(JSON.parse(second[8]), { entry_agent: 'Desk', turns })
})

test('a prompt too long for an argument is refused, and a long context loses its oldest turns', async () => {
  const { server, id } = await serve(echo, 'a'.repeat(100_000))
  server.signal('go')
  const before = await server.reach(id, 'no_report')
  const refused = await server.send('POST', `/tasks/${id}/messages`, { text: 'é'.repeat(70_000) })
  assert.equal([refused.status, await server.task(id)], [413, before])
  assert.match(refused.body.detail, '120 KiB')
  for (const text of ['b'.repeat(100_000), 'last']) await server.post(id, 'messages', { text })
  const { turns } = JSON.parse(runs(await server.reach(id, 'no_report'))[2][8])
  assert.equal(
    turns.map(({ content }) => content.slice(0, 4)),
    ['Re 1', 'bbbb', 'Re 2'],
  )
  assert.ok(
    (await server.activity(id)).some((it) =>
      it.content.includes('its oldest 1 turn had to be left out'),
    ),
  )
})

test('a resume runs the same turn again, and a program with no events or a run-on log line is heard', async () => {
  const { server, id, conversation } = await serve(({ emit, write, args, prompt }) => {
    if (prompt === 'Plain') return write('hello')
    write('Loading 50%...')
    emit('node_start', { node_id: 'a', node_name: 'Desk', handoff_prompt: JSON.stringify(args) })
    emit('node_stop', { node_id: 'a', response: 'Oops' })
    process.exit(1)
  })
  await server.reach(id, 'failed')
  await server.post(id, 'resume')
  const [first, again] = runs(await server.reach(id, 'failed'))
  assert.equal([first[0], again], ['--prompt=Hello', first])
  await server.post(id, 'messages', { text: 'Plain' })
  await server.reach(id, 'no_report')
  assert.is((await conversation()).messages.at(-1).text, 'The program printed no event.\n\nhello')
})

test('after a crash of the server the same message runs again, and no node stays open', async () => {
  const { server, id } = await serve(echo)
  await server.reach(id, (task) => task.agentChain.length === 2)
  await server.restart('SIGKILL')
  server.signal('go')
  const task = await server.reach(id, 'no_report')
  assert.equal(
    task.agentChain.map((it) => it.outcome),
    ['finished', 'cancelled', 'finished'],
  )
  assert.equal(runs(task)[1], runs(task)[0])
})

test.run()
