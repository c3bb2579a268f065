import { once } from 'node:events'
import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'
import * as assert from 'uvu/assert'
import { baton, say, startModel, TOKENS } from '@baton/testkit/model'
import { cleanEnvironment } from '@baton/testkit/programs'
import { afterTest, serverSuite, startServer } from '@baton/testkit/server'
import { addWorkflow, startWorkflow } from '@baton/testkit/workflows'

const test = serverSuite('traces')

/** Runs a workflow whose agent hands off to another, and gives what a collector got. */
const collected = async (
  variables,
  helper = ({ say }) => say('secret reply'),
  base = cleanEnvironment(),
) => {
  const requests = []
  const collector = createServer(async (request, response) => {
    requests.push({
      url: request.url,
      type: request.headers['content-type'],
      body: (await buffer(request)).toString(),
    })
    response.end()
  }).listen(0, '127.0.0.1')
  await once(collector, 'listening')
  afterTest(() => collector.close())
  const env = {
    ...base,
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}`,
    ...variables,
  }
  const lead = ({ turn, handOff, tool, done }) =>
    turn === 1
      ? handOff('helper', 'secret job')
      : turn === 2
        ? tool('ask_user', { questions: ['Well?'] })
        : done()
  const server = await startServer({ env, agents: { lead, helper } })
  addWorkflow(server, 'one', ({ agentNode }) => ({
    nodes: [agentNode({ id: 'a', phaseName: 'Build', agent: 'lead', prompt: 'secret plan' })],
  }))
  const { id } = await server.reach(await startWorkflow(server, 'one'), 'awaiting_input')
  await server.restart()
  await server.post(id, 'answers', { answers: ['Yes'] })
  await server.reach(id, 'completed')
  await server.run.stop()
  return requests
}

test('a task, its phase and its handoffs make one trace across a restart, with tokens and no prompts', async () => {
  const model = await startModel({
    'secret job': [
      baton('report_completion', { status: 'complete', summary: 'secret' }),
      say('secret reply'),
    ],
  })
  afterTest(model.stop)
  const requests = await collected(
    { OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' },
    { provider: 'claude-code', model: 'haiku' },
    cleanEnvironment(['claude'], model.url),
  )
  const spans = requests.flatMap(({ body }) =>
    JSON.parse(body).resourceSpans.flatMap((it) => it.scopeSpans.flatMap(({ spans }) => spans)),
  )
  assert.equal(
    spans.map(({ name, parentSpanId }) => [
      name,
      spans.find(({ spanId }) => spanId === parentSpanId)?.name,
    ]),
    [
      ['invoke_agent helper', 'invoke_agent lead'],
      ['invoke_agent lead', 'phase Build'],
      ['phase Build', 'invoke_workflow one'],
      ['invoke_workflow one', undefined],
    ],
  )
  const attributes = Object.fromEntries(
    spans[0].attributes.map(({ key, value }) => [key, Object.values(value)[0]]),
  )
  assert.equal(
    ['provider.name', 'request.model', 'usage.output_tokens'].map(
      (name) => attributes[`gen_ai.${name}`],
    ),
    ['anthropic', 'haiku', 2 * TOKENS.output],
  )
  assert.equal(
    [
      new Set(spans.map(({ traceId }) => traceId)).size,
      requests.some(({ body }) => /secret|A task/.test(body)),
    ],
    [1, false],
  )
})

test('prompts are sent when asked for, as protobuf by default', async () => {
  const [{ url, type, body }] = await collected({
    OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'true',
  })
  assert.equal(
    [url, type, body.includes('secret job'), body.includes('secret reply')],
    ['/v1/traces', 'application/x-protobuf', true, true],
  )
})

test('turned off, nothing is sent', async () => {
  assert.equal(await collected({ OTEL_SDK_DISABLED: 'true' }), [])
})

test.run()
