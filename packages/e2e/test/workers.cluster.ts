import AxeBuilder from '@axe-core/playwright'
import * as assert from 'uvu/assert'
import { cleanEnvironment } from '@baton/testkit/programs'
import { git, isAlive, until } from '@baton/testkit/scratch'
import { baton, call, say, startModel } from '@baton/testkit/model'
import { pageAt, screenshot } from '@baton/testkit/browser'
import { afterTest, serverSuite, signalled } from '@baton/testkit/server'
import { startCluster } from '@baton/testkit/cluster'

const test = serverSuite('workers')

test('Claude Code waits for a worker that has it, asks a permission, and goes on from the record on another', async () => {
  const model = await startModel({
    'Count the herons': [
      call('Bash', {
        command:
          'echo seven > herons.txt && git add . && git -c user.name=A -c user.email=a@localhost commit -qm Seven',
      }),
      baton('ask_user', { questions: ['Egrets too?'] }),
      say('Asked.'),
    ],
    'The user has answered': [
      call('Bash', { command: 'git log -1 --format=%s > subject.txt' }),
      baton('report_completion', { status: 'complete', summary: 'Counted' }),
      say('Done.'),
    ],
  })
  afterTest(model.stop)
  const {
    servers: [a, b],
    addWorker,
    origin,
    temporal,
  } = await startCluster({ agents: { claude: { provider: 'claude-code' } } })
  await addWorker('plain')
  const id = await a.start('claude', { prompt: 'Count the herons' })
  assert.match((await b.reach(id, 'no_worker')).status.detail, 'provider claude-code')
  const page = await pageAt(b, '/workers', { bypassCSP: true })
  await page.getByText('1 turn in the queue').waitFor()

  const first = await addWorker('first', [], cleanEnvironment(['claude'], model.url))
  const allow = async () =>
    b.post(id, `permissions/${(await b.reach(id, 'permission')).status.permissionId}`, {
      decision: 'once',
    })
  await allow()
  await b.reach(id, 'awaiting_input')
  await page.getByText('claude-code').waitFor()
  await screenshot(page, 'workers')
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme })
    assert.equal(
      (await new AxeBuilder({ page }).setLegacyMode().analyze()).violations.filter(({ impact }) =>
        /serious|critical/.test(impact),
      ),
      [],
    )
  }
  assert.is((await first.run.stop()).code, 0)
  await addWorker('second', [], cleanEnvironment(['claude'], model.url))
  await a.post(id, 'answers', { answers: ['No'] })
  await allow()
  const [record] = (await a.reach(id, 'completed')).agentChain
  assert.equal(
    [record.turns[0].ranOn, record.ranOn, record.followUps.at(-1).reason],
    ['first', 'second', 'rebuilt'],
  )
  assert.ok(
    model.requests
      .at(-1)
      .messages.some(({ text }) => /conversation so far[^]*Count the herons[^]*A: No/.test(text)),
  )
  await b.post(id, 'merge')
  assert.is(git(origin, 'show', 'main:herons.txt', 'main:subject.txt'), 'seven\nSeven')

  const { history } = await temporal.connection.workflowService.getWorkflowExecutionHistory({
    namespace: 'default',
    execution: { workflowId: `baton-${id}-0-1` },
  })
  const payloads = history.events[0].workflowExecutionStartedEventAttributes.input.payloads.map(
    ({ data }) => JSON.parse(Buffer.from(data)),
  )
  assert.equal(payloads[0], { taskId: id, handoffIndex: 0, attempt: 1 })
})

test('a worker sets up, honours a cancel, outlasts Temporal, and drains', async () => {
  const slow = async ({ fs, env, input, signal, waitFor, say, done }) => {
    signal(
      input,
      JSON.stringify({
        pid: process.pid,
        token: env.BATON_MCP_TOKEN,
        secret: env.BATON_TOKEN,
        set: fs.existsSync('set.up'),
      }),
    )
    await waitFor(`${input} may end`)
    say('Ended')
    return done()
  }
  const files = { '.baton/config.json': '{"setup": "touch set.up", "copy": [".env"]}' }
  const {
    servers: [server],
    addWorker,
    temporal,
  } = await startCluster({
    agents: { slow },
    files,
    servers: 1,
    args: ['--heartbeat-seconds', '3600'],
  })
  const worker = await addWorker('only', ['--drain-seconds', '600'])
  const cancelled = await server.start('slow', { prompt: 'one' })
  const { pid, token, secret, set } = JSON.parse(await signalled(server, 'one'))
  const asTurn = (path) =>
    fetch(server.url + path, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}` },
      body: '"notes.txt"',
    }).then(({ status }) => status)
  assert.equal(
    [
      secret,
      set,
      await asTurn('/worker/attachment'),
      await asTurn('/worker/claim'),
      await asTurn('/api/tasks'),
    ],
    [undefined, true, 200, 401, 401],
  )
  await server.post(cancelled, 'cancel')
  await until(() => !isAlive(pid))
  await server.reach(cancelled, ({ busy }) => !busy)
  assert.is(await asTurn('/worker/attachment'), 409)
  const late = await fetch(`${server.url}/worker/activity`, {
    method: 'POST',
    headers: { authorization: `Bearer ${server.token}` },
    body: JSON.stringify([{ token, number: 99, events: [{ type: 'text', content: 'late' }] }]),
  })
  const told = (await server.activity(cancelled)).map(({ content }) => content)
  assert.equal([late.status, told.includes('late')], [200, false])
  assert.ok(told.includes('Did not copy .env, because a worker has no checkout to copy from.'))

  await temporal.crash()
  const id = await server.start('slow', { prompt: 'two' })
  assert.equal(
    [
      (await fetch(`${server.url}/api/ready`)).status,
      (await fetch(`${server.url}/api/health`)).status,
    ],
    [503, 200],
  )
  await until(() => server.run.stderr.includes('Temporal does not answer'))
  await temporal.start()
  await signalled(server, 'two')
  worker.child.kill('SIGTERM')
  await until(async () => (await server.all('/workers'))[0].draining)
  server.signal('two may end')
  const [record] = (await server.reach(id, 'completed')).agentChain
  assert.equal(
    [record.output, record.turns.length, (await worker.ended).code, await server.all('/workers')],
    ['Ended', 1, 0, []],
  )

  const last = await addWorker('last')
  await temporal.crash()
  last.child.kill('SIGTERM')
  await until(() => last.run.code === 0)
})

test('a report comes after its files, so both outlast the worker, and a second signal hands turns back', async () => {
  const lingerer = async ({ fs, input, done, signal, waitFor }) => {
    fs.writeFileSync('work.txt', 'work')
    if (input === 'reports') await done()
    signal(input, String(process.pid))
    await waitFor('never')
  }
  const {
    servers: [server],
    addWorker,
  } = await startCluster({ agents: { lingerer }, servers: 1, args: ['--heartbeat-seconds', '4'] })
  const [killed, changed] = [
    await addWorker('killed'),
    async (id) => (await server.ok('GET', `/tasks/${id}/diff`)).files.map(({ path }) => path),
  ]
  const reported = await server.start('lingerer', { prompt: 'reports' })
  const pid = Number(await signalled(server, 'reports'))
  await killed.run.stop('SIGKILL')
  process.kill(pid)
  await server.reach(reported, 'completed')
  assert.equal(await changed(reported), ['work.txt'])

  const hurried = await addWorker('hurried', ['--drain-seconds', '600'])
  const id = await server.start('lingerer', { prompt: 'works' })
  const working = Number(await signalled(server, 'works'))
  // Signals that come close together count as one.
  await until(() => (hurried.child.kill('SIGINT'), !isAlive(working)))
  await hurried.ended
  await server.reach(id, 'no_worker')
  assert.equal(await changed(id), ['work.txt'])
})

test.run()
