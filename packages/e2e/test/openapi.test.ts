import { createClient, routes } from '@baton/shared'
import { Validator } from '@seriousme/openapi-schema-validator'
import Ajv from 'ajv/dist/2020.js'
import addFormats from 'ajv-formats'
import * as assert from 'uvu/assert'
import { until, writeFiles } from '@baton/testkit/scratch'
import { editingServer } from '@baton/testkit/editing'
import { afterTest, serverSuite } from '@baton/testkit/server'
import { addWorkflow, startWorkflow } from '@baton/testkit/workflows'

const test = serverSuite('OpenAPI and the typed client')

const validatorFor = (document) => {
  const ajv = addFormats(new Ajv({ strict: false })).addSchema(document, 'doc')
  return (path, value) => {
    const validate = ajv.getSchema(
      `doc#/${path.map((part) => encodeURIComponent(String(part).replaceAll('/', '~1'))).join('/')}`,
    )
    return validate(value) || ajv.errorsText(validate.errors)
  }
}

test("the document is valid, and every route's real reply is as it says", async () => {
  const server = await editingServer()
  const document = await server.ok('GET', '/openapi.json')
  assert.equal(
    [document.openapi, await new Validator().validate(structuredClone(document))],
    ['3.1.0', { valid: true }],
  )
  const check = validatorFor(document)
  addWorkflow(server, 'one', ({ agentNode }) => ({
    nodes: [agentNode({ id: 'a', phaseName: 'A', agent: 'editor', prompt: '{"b": "b"}' })],
  }))
  const { id } = await server.reach(await startWorkflow(server, 'one'), 'completed')
  const bodies = {
    putSettings: {},
    createTask: { description: 'Another' },
    forkTask: { handoffIndex: 0 },
    importTask: await server.ok('GET', `/tasks/${id}/export`),
    putAgent: { command: ['true'] },
    trustRepo: { path: server.repo, trusted: true },
  }
  const queries = { inspectRepo: `path=${server.repo}`, listCommands: 'provider=command' }
  const entrants = [{ agentName: 'editor' }, { agentName: 'editor' }]
  const ids = { races: (await server.ok('POST', '/races', { description: '{}', entrants })).id }
  writeFiles(server.repo, { '.baton/config.json': '{ "check": "exit 0" }' })
  await server.post(id, 'merge', {})
  ids.replays = (await server.ok('POST', '/replays', { taskIds: [id], entrants })).id
  Object.assign(queries, { why: 'path=b&line=1', blame: 'path=b', search: 'q=b' })
  bodies.createSchedule = bodies.putSchedule = { cron: '0 0 1 1 *', task: { description: '{}' } }
  ids.schedules = (await server.ok('POST', '/schedules', bodies.createSchedule)).id
  queries.previewCron = 'cron=0 7 * * *'
  const statuses = {}
  const inOrder = Object.entries(routes).sort(
    ([a], [b]) => (a === 'deleteTask') - (b === 'deleteTask'),
  )
  for (const [name, { method, path }] of inOrder.filter(
    ([name]) => !['planTask', 'startTask', 'getAttachment'].includes(name),
  )) {
    const named = name === 'listModels' ? 'command' : 'editor'
    const filled = path
      .replace(':id', ids[path.split('/')[1]] ?? id)
      .replace(':name', named)
      .replace(/:\w+/, 'x')
    const address = `${filled}?${queries[name] ?? 'filename=x'}`
    const { status, body, headers } = await server.send(method, address, bodies[name])
    const operation = ['paths', path.replace(/:(\w+)/g, '{$1}'), method.toLowerCase()]
    const type = headers.get('content-type').split(';')[0]
    assert.is(
      check(
        [...operation, 'responses', status < 300 ? status : 'default', 'content', type, 'schema'],
        body,
      ),
      true,
      name,
    )
    if (bodies[name])
      assert.is(
        check([...operation, 'requestBody', 'content', 'application/json', 'schema'], bodies[name]),
        true,
        name,
      )
    statuses[name] = status
  }
  const refused = Object.keys(statuses).filter((name) => statuses[name] >= 300)
  // This repository has no forge.
  assert.equal(
    refused.filter((name) => routes[name].method === 'GET' || bodies[name]),
    ['listIssues'],
  )
  assert.ok(refused.includes('cancelTask'))
})

test('the JSON Schema takes real tasks and events, and refuses a wrong one', async () => {
  const server = await editingServer()
  const check = validatorFor(await server.ok('GET', '/schema.json'))
  const task = await server.edit({ b: 'b' })
  const [events, stop] = [[], new AbortController()]
  afterTest(() => stop.abort())
  void createClient({ baseUrl: server.url, token: server.token }).follow({
    after: 0,
    signal: stop.signal,
    onEvent: (it) => events.push(it),
  })
  await until(() => events.some(({ data }) => data.data?.to === 'completed'))
  assert.equal(
    [
      check(['$defs', 'Task'], task),
      ...new Set(events.map((it) => check(['$defs', 'StreamEvent'], it))),
    ],
    [true, true],
  )
  assert.match(
    check(['$defs', 'Task'], { ...task, agentChain: [{ ...task.agentChain[0], state: 'asleep' }] }),
    'agentChain/0/state',
  )
})

test('the client pages by itself, and ends with the failure', async () => {
  const server = await editingServer()
  for (const name of 'abcde') await server.create(name)
  const client = createClient({ baseUrl: server.url, token: server.token })
  assert.is(
    (await client.all('listTasks', { query: { limit: 2 } })).right
      .map(({ description }) => description)
      .join(''),
    'edcba',
  )
  assert.is((await client.all('history', { params: { id: 'none' } })).left.status, 404)
})

test.run()
