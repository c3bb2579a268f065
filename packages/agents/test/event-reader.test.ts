import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { eventStream } from '../src/providers/event-stream/event-stream.js'
import { runScripted } from './scripted-turn.js'

const run = async (lines, more = {}) => {
  const turn = await runScripted(eventStream, { lines, ...more })
  const all = (kind) => turn.calls.filter(([it]) => it === kind).map(([, value]) => value)
  return { ...turn, starts: all('start'), stops: all('stop') }
}
const start = (node_id, more) => ({ event_type: 'node_start', node_id, ...more })
const stream = (node_id, data) => ({ event_type: 'node_stream', node_id, data })
const stop = (node_id, more) => ({ event_type: 'node_stop', node_id, ...more })

test('a node is a handoff from the node that its event names, by id or by name', async () => {
  const { starts } = await run([
    { type: 'graph_structure', graph: { nodes: [{ id: 1, name: 'Desk' }] } },
    start(1),
    { type: 'parallel_node_start', node_ids: ['a', 'b'], from_agent: 'Desk' },
    start('c', { from_agent: 'b' }),
  ])
  assert.equal(
    starts.map(({ node, parentIndex, canBeEntry }) => [node.name, parentIndex, canBeEntry]),
    [
      ['Desk', null, true],
      ['a', 1, false],
      ['b', 1, false],
      ['c', 3, true],
    ],
  )
})

test('a response is shown once if it was streamed, and as a second message if it differs', async () => {
  const responding = (response) => run([start('a'), stream('a', 'Hel'), stop('a', { response })])
  assert.equal((await responding('Hello')).shown, ['text: Hello'])
  const { shown, output, activity } = await responding({ ok: true })
  assert.equal([shown, output], [['text: Hel', 'text: {"ok":true}'], '{"ok":true}'])
  assert.equal(
    activity.map((it) => it.handoffIndex),
    [1, 1],
  )
})

test('two runs of a node stop in the order they began, and a stop needs no start', async () => {
  const { stops } = await run([
    start('a'),
    start('a'),
    stop('a'),
    stop('b', { status: 'failed' }),
    stop('a'),
  ])
  assert.equal(
    stops.map(({ nodeIndex, error }) => [nodeIndex, error]),
    [
      [1, null],
      [3, 'It stopped with the status "failed".'],
      [2, null],
    ],
  )
})

test('a crash stops the nodes that were running, and keeps what they had said', async () => {
  const { stops, ending } = await run([start('a'), stream('a', 'Half')], { exitCode: 1 })
  const error = 'The program ended while it was running.'
  assert.equal(stops, [{ nodeIndex: 1, output: 'Half', error, reportedByProgram: false }])
  assert.is(ending.type, 'failed')
})

test('a log line is progress, even where an event follows it on the same line', async () => {
  const { shown, calls } = await run(['Loading {"type":"workflow_error","error":"No key"}'])
  assert.equal(shown, ['progress: Loading ', 'error: No key'])
  assert.equal(calls, [['completion', 'failed', 'No key']])
})

test('a program that prints no event has its log for an output', async () => {
  assert.is((await run(['usage: p'])).output, 'The program printed no event.\n\nusage: p')
})

test.run()
