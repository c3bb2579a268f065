import * as assert from 'uvu/assert'
import { baton, call, refuse, say } from '@baton/testkit/model'
import { until } from '@baton/testkit/scratch'
import { button, openPage, pageAt, screenshot } from '@baton/testkit/browser'
import { complete, serveWithModel } from './support/conformance.js'
import { serverSuite, startServer } from '@baton/testkit/server'
import { streamAgent } from './support/stream-agent.js'

const test = serverSuite('the chat')

const parts = (page) => ({
  left: page.getByRole('region', { name: 'Conversation' }),
  right: page.getByRole('region', { name: 'Agent Collaboration' }),
  box: page.getByLabel('Message', { exact: true }),
  indicator: page.locator('.partial-execution-indicator'),
  shows: (status) => page.locator(`[data-workflow-status=${status}]`).waitFor(),
})

const question =
  'Which **city**? ![map](http://127.0.0.1:1/map.png) <b>raw</b> [x](javascript:alert(1))'

/** Running, partial, a restart, a reply and complete; then an error and New Conversation. */
const journey = async (server, agentName, name) => {
  const page = await openPage(server.address)
  const { left, right, box, indicator, shows } = parts(page)
  const write = (text) => box.fill(text).then(() => box.press('Enter'))
  await button(page, 'New chat').click()
  await left.getByLabel('Agent').selectOption(agentName)
  // The script's signals are files that a sandbox would hide.
  if (name === 'stream') await page.getByLabel('Permissions').selectOption('ask')
  await write('Plan my trip')
  await right.getByText('Look up trains').waitFor()
  await shows('running')
  assert.is(await indicator.count(), 0)
  await screenshot(page, `${name}-running`)

  server.signal('go')
  await shows('partial')
  await left.locator('strong', { hasText: 'city' }).waitFor()
  await right.getByText('Trains run hourly.').waitFor()
  assert.is(await indicator.innerText(), '...awaiting your response')
  assert.is(await indicator.evaluate((it) => getComputedStyle(it).fontStyle), 'italic')
  assert.is(await left.locator('img, b, a[href^=javascript]').count(), 0)
  await screenshot(page, `${name}-partial`)
  const id = page.url().split('/').at(-2)
  await server.reach(id, 'no_report')
  const before = [await left.innerText(), await right.innerText()]

  await server.restart('SIGKILL')
  await page.reload()
  await indicator.waitFor()
  await until(
    async () => (await left.innerText()) === before[0] && (await right.innerText()) === before[1],
  )
  await write('To Lyon')
  await shows('complete')
  await left.getByText('Booked for Lyon.').waitFor()
  await page.getByText('Turn 2').waitFor()
  assert.is(await indicator.count(), 0)
  await screenshot(page, `${name}-complete`)

  await write('Now fail')
  await shows('error')
  await left.getByText(/no such line/).waitFor()
  assert.is(await indicator.count(), 0)
  await server.reach(id, 'failed')
  const { messages } = await server.ok('GET', `/tasks/${id}/conversation`)
  assert.is(messages.filter((it) => it.kind === 'error').length, 1)
  await screenshot(page, `${name}-error`)
  await button(page, 'New Conversation').click()
  await page.getByText('Choose an agent and write the first message.').waitFor()
  await shows('running')
  await until(async () => (await left.getByLabel('Agent').inputValue()) === agentName)
  assert.equal((await server.all('/tasks')).map((it) => it.description).sort(), [
    'New conversation',
    'Plan my trip',
  ])
  assert.equal(page.faults, [])
}

test('with Claude Code it goes through every status', async () => {
  const gate = {}
  gate.promise = new Promise((resolve) => (gate.resolve = resolve))
  const { server, model } = await serveWithModel(
    {
      'Plan my trip': [
        baton('handoff', { agentName: 'reviewer', prompt: 'Look up trains' }),
        say('I will ask.'),
      ],
      'Look up trains': [
        call('Read', { file_path: 'README.md' }),
        () => gate.promise.then(say('Trains run hourly.')),
      ],
      'reviewer has finished': [say(question)],
      'To Lyon': [complete, say('Booked for Lyon.')],
      'Now fail': [refuse(400, 'no such line', 'invalid_request_error')],
    },
    ['claude'],
    {},
    { repo: null },
  )
  await journey({ ...server, signal: gate.resolve }, 'developer', 'claude')
  const reply = model.requests.find((it) => it.cue === 'To Lyon')
  assert.ok(
    reply.messages.some((it) => it.role === 'assistant' && it.text === question),
    'the context was kept',
  )
})

test('with an event-stream program it goes through every status', async () => {
  const team = streamAgent(`async ({ emit, prompt, waitFor }) => {
    emit('graph_structure', { graph: { nodes: [{ id: 'a', name: 'Guide' }, { id: 'b', name: 'Rail' }, { id: 'c', name: 'Hotel' }] } })
    emit('node_start', { node_id: 'a' })
    if (prompt === 'Now fail') return emit('workflow_error', { error: 'There is no such line' })
    if (prompt === 'To Lyon') return [emit('node_stop', { node_id: 'a', response: 'Booked for Lyon.' }), emit('workflow_complete')]
    emit('node_start', { node_id: 'b', from_agent: 'a', handoff_prompt: 'Look up trains' })
    emit('node_stream', { node_id: 'b', data: 'Trains run' })
    await waitFor('go')
    emit('node_stop', { node_id: 'b', response: 'Trains run hourly.' })
    emit('node_stop', { node_id: 'a', response: ${JSON.stringify(question)} })
  }`)
  await journey(await startServer({ agents: { team }, repo: null }), 'team', 'stream')
})

test('keys, queued messages, scrolling and reduced motion behave', async () => {
  const talker = async ({ turn, say, waitFor, tool }) => {
    if (turn > 1) return tool('ask_user', { questions: ['Size?', 'Colour?'] })
    say('early\n'.repeat(80))
    await waitFor('more')
    say('late\n'.repeat(80))
    await waitFor('go')
  }
  const server = await startServer({ agents: { talker } })
  const id = await server.start('talker')
  const page = await pageAt(server, `/tasks/${id}/chat`, { reducedMotion: 'reduce' })
  const { left, box, indicator } = parts(page)
  const feed = left.locator('follow-scroll')
  const fromEnd = () => feed.evaluate((it) => it.scrollHeight - it.scrollTop - it.clientHeight)
  await left.getByText('early').waitFor()
  await until(async () => (await fromEnd()) < 2)
  await feed.evaluate(
    (it) => new Promise((done) => it.addEventListener('scroll', done) ?? it.scrollTo(0, 50)),
  )
  server.signal('more')
  await left.getByText('late').waitFor()
  assert.is(await feed.evaluate((it) => it.scrollTop), 50)

  await box.fill('one')
  await box.press('Shift+Enter')
  await box.pressSequentially('two')
  await box.dispatchEvent('keydown', { key: 'Enter', isComposing: true })
  await box.pressSequentially('!')
  await box.press('Enter')
  await left.getByText('Queued').waitFor()
  assert.equal((await server.task(id)).queuedMessages, ['one\ntwo!'])
  server.signal('go')
  await left.getByLabel('Size?').fill('Large')
  await left.getByText('Queued').waitFor({ state: 'detached' })
  assert.is(
    await indicator
      .locator('span')
      .first()
      .evaluate((it) => getComputedStyle(it).animationName),
    'none',
  )
  assert.is(await left.getByText('one\ntwo!').count(), 1)
})

test.run()
