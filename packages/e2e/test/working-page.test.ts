// A day's work in the page, with real Claude Code and a scripted model.
import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { gzipSync } from 'node:zlib'
import * as assert from 'uvu/assert'
import { button, lookAt, pageAt, screenshot } from '@baton/testkit/browser'
import { call, hang, say } from '@baton/testkit/model'
import { makeRepo, read, until, writeFiles } from '@baton/testkit/scratch'
import { serverSuite } from '@baton/testkit/server'
import { serveWithModel } from './support/conformance.js'
import { claude } from './support/programs/claude.js'

const test = serverSuite('working in the page')
const { run, write, think, todo } = claude

const FIRST_PAGE_BYTES = 60_000
const PLAN = '# Two coats\n\n1. Sand the wall\n2. Paint it with `a roller`\n'
const PICTURE =
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=='

const serve = async (script) => {
  const tools = ['Write', 'Bash(node:*)', 'Agent', 'TaskCreate', 'AskUserQuestion']
  const agents = { developer: { tools: [...tools, 'EnterPlanMode', 'ExitPlanMode'] } }
  const { server, model } = await serveWithModel(script, ['claude'], agents)
  const lastSent = () => model.bodies.findLast((body) => body.includes('report_completion'))
  return { server, model, lastSent }
}

const look = (page, name) => lookAt(page, `working-${name}`)

const pastePicture = (box) =>
  box.evaluate((field, base64) => {
    const clipboardData = new DataTransfer()
    const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))
    clipboardData.items.add(new File([bytes], 'image.png', { type: 'image/png' }))
    field.dispatchEvent(
      new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }),
    )
  }, PICTURE)

const tab = (page, name) => page.getByRole('link', { name, exact: true }).click()
const field = (within, name) => within.getByRole('combobox', { name })

test('the user picks a model, steers, answers, interrupts, rewinds and runs a command', async () => {
  const options = ['Red', 'Blue', 'Green'].map((label) => ({
    label,
    description: `${label} paint`,
  }))
  const questions = [
    { question: 'Which **colours**?', header: 'Colour', multiSelect: true, options },
  ]
  const { server, model, lastSent } = await serve({
    'Paint the wall': [
      ...todo('Mix the paint'),
      think('Which wall is it?', write('src/wall.txt', 'primer\n')),
      run('node fail.cjs'),
      call('Agent', {
        description: 'Measure',
        prompt: 'Inner job',
        subagent_type: 'general-purpose',
      }),
      run('node wait.cjs'),
    ],
    'Inner job': [say('It is four metres.')],
    'Not that wall': [
      call('AskUserQuestion', { questions }),
      call('EnterPlanMode', {}),
      () => write(/\/[^\s"]*\/plans\/[\w-]+\.md/.exec(lastSent())[0], PLAN)(),
      call('ExitPlanMode', {}),
      say('Painted.'),
    ],
    'Then the trim': [say('Trimmed.')],
    'Then the door': [write('door.txt', 'door\n'), hang()],
    'Greet the pelican': [say('Greeted.')],
  })
  // The server's own repository is trusted from the start, and this one is not.
  const repo = makeRepo({
    'my notes.md': 'words-of-the-notes\n',
    '.gitignore': '*.signal\n',
    '.claude/settings.json': '{}',
    ...claude.command.files,
    'fail.cjs': "console.log('out of' + ' brushes'); process.exit(3)\n",
    'wait.cjs': "setInterval(() => require('fs').existsSync('go.signal') && process.exit(), 20)\n",
  })
  const { id } = await server.ok('POST', '/tasks', { description: 'New', isChat: true, repo })
  const page = await pageAt(server, `/tasks/${id}/chat`, { bypassCSP: true })
  const box = page.getByLabel('Message', { exact: true })
  const left = page.getByRole('region', { name: 'Conversation' })
  const send = (text, key = 'Enter') =>
    box
      .fill(text)
      .then(() => box.press(key))
      .then(() => until(async () => (await box.inputValue()) === ''))
  await page.getByText('Held back: .claude').waitFor()
  await button(page, 'Trust it').click()
  await button(page, 'Trust it').waitFor({ state: 'detached' })

  await field(page, 'Model').selectOption('sonnet')
  await field(page, 'Effort').selectOption('low')
  await pastePicture(box)
  await button(page, 'image.png').waitFor()
  await box.pressSequentially('Paint the wall, see @not')
  await page.getByRole('option', { name: 'my notes.md' }).waitFor()
  await box.press('Tab')
  assert.is(await box.inputValue(), 'Paint the wall, see @"my notes.md" ')
  await box.press('Enter')

  await left.getByText('node wait.cjs').waitFor()
  for (const sent of [...claude.pick.sent, /words-of-the-notes/, /image\/png/])
    assert.match(lastSent(), sent)
  for (const text of ['+primer', 'src/wall.txt', 'exit 3', 'out of brushes', /Context \d+% full/])
    await left.getByText(text).first().waitFor()
  await left.locator('[data-activity-type=todo]').getByText('Mix the paint').waitFor()
  assert.is(await left.getByText('Which wall is it?').count(), 0)
  await button(left, 'Thinking').click()
  await left.getByText('Which wall is it?').waitFor()
  await button(left, 'Sub-agent, 1 step').click()
  await left.locator('.sub-agent').getByText('It is four metres.').waitFor()

  await send('Then the floor', 'Alt+Enter')
  await send('Then the roof', 'Alt+Enter')
  await send('Not that wall')
  const waiting = (text) => left.getByRole('listitem').filter({ hasText: text })
  await waiting('Not that wall').getByText('On its way to developer').waitFor()
  await button(waiting('roof'), 'Take back').click()
  await button(waiting('floor'), 'Edit').click()
  await page.getByLabel('Queued text').fill('Then the trim')
  await button(page, 'Save').click()
  await waiting('Then the trim').getByText('Queued').waitFor()
  await box.fill('/gre')
  await page.getByRole('option', { name: '/greet' }).waitFor()
  await look(page, 'running')
  await box.press('Escape')
  await page.getByRole('listbox').waitFor({ state: 'detached' })
  await box.fill('')
  await field(page, 'Effort').click()
  await page.keyboard.press('Escape')

  const { worktree } = await server.task(id)
  writeFiles(worktree, { 'go.signal': '' })
  await left.getByText('Joined the running turn').waitFor()
  await page.getByRole('checkbox', { name: 'Green' }).check()
  await page.getByRole('checkbox', { name: 'Red' }).check()
  await left.locator('strong', { hasText: 'colours' }).waitFor()
  await button(page, 'Send answers').click()
  await left.getByRole('heading', { name: 'Two coats' }).first().waitFor()
  await look(page, 'plan')
  await button(page, 'Approve').click()

  await left.getByText('Trimmed.').waitFor()
  await server.reach(id, 'no_report')
  await send('Then the door')
  await until(() => model.requests.some(({ cue, step }) => cue === 'Then the door' && step === 1))
  assert.match(lastSent(), /Red, Green[^]*approved your plan/)
  assert.not.match(lastSent(), /Then the (roof|floor)/)
  const rewindButtons = button(left, 'Rewind to before this')
  await rewindButtons.last().click()
  await left.getByRole('alert').getByText('Interrupt it, and then rewind.').waitFor()
  await page.keyboard.press('Escape')
  await left.getByText('Interrupted', { exact: true }).waitFor()
  await page.locator('[data-stage]').getByText('interrupted').waitFor()
  const { agentChain } = await server.reach(id, 'stopped')
  assert.equal(
    [agentChain.map((it) => it.interrupted), read(worktree, 'door.txt')],
    [[false, true], 'door\n'],
  )

  await box.fill('A draft')
  await rewindButtons.last().click()
  await page.getByRole('button', { name: /^Rewound, / }).waitFor()
  await until(async () => (await box.inputValue()) === 'Then the door\n\nA draft')
  assert.not(existsSync(join(worktree, 'door.txt')))
  await screenshot(page, 'working-rewound')
  await button(page, 'Undo').click()
  await until(async () => (await box.inputValue()) === 'A draft')
  assert.is(read(worktree, 'door.txt'), 'door\n')

  await tab(page, 'Timeline')
  const row = (type, index) =>
    page.locator(`[data-event-type=agent_handoff_${type}][data-handoff-index="${index}"]`)
  assert.match(
    await row('started', 1).innerText(),
    /1\. developer started\s+claude-code · sonnet · low effort/,
  )
  await row('completed', 1).getByRole('button', { name: 'interrupted' }).click()
  await button(page, 'Rewind to before this').click()
  await row('started', 1).getByText('Rewound').waitFor()
  await until(async () => (await box.inputValue()) === 'Then the door\n\nA draft')
  writeFiles(worktree, { 'src/wall.txt': 'by hand\n' })
  await box.fill('/gre')
  await page.getByRole('option', { name: '/greet' }).click()
  await box.press('Enter')
  await page.getByRole('region', { name: 'Activity' }).getByText('Greeted.').waitFor()
  await page.getByText('1 file edited by hand: src/wall.txt').waitFor()
  await look(page, 'overview')

  await page.goto(`${server.url}/tasks/${(await server.create('Next', repo)).id}`)
  await until(async () => (await field(page, 'Model').inputValue()) === 'sonnet')
  await screenshot(page, 'working-start')
  assert.equal(page.faults, [])
})

test('a conversation is adopted from the terminal, and taken back from it', async () => {
  const { server } = await serve({ 'Outside, heron': [say('Said outside.')] })
  const [program, ...args] = claude.headless(null, 'Outside, heron')
  const outside = promisify(execFile)(program, args, { cwd: server.repo, env: server.env })
  outside.child.stdin.end()
  await outside

  const page = await pageAt(server, '/', { bypassCSP: true })
  await page.getByText('No task is ready.').waitFor()
  const loaded = await page.evaluate(() =>
    performance.getEntriesByType('resource').map(({ name }) => name),
  )
  const scripts = loaded.filter((url) => url.endsWith('.js'))
  const bodies = await Promise.all(scripts.map((url) => fetch(url).then((it) => it.arrayBuffer())))
  const bytes = bodies.reduce((sum, body) => sum + gzipSync(body).length, 0)
  assert.ok(bytes > 0 && bytes <= FIRST_PAGE_BYTES, `The first page has ${bytes} bytes of script.`)

  await tab(page, 'Terminal conversations')
  await button(page, 'Adopt').waitFor()
  await look(page, 'sessions')
  await button(page, 'Adopt').click()
  await page.getByText('Said outside.').waitFor()
  await page.getByText('In the terminal').waitFor()
  const id = page.url().split('/').at(-2)
  await button(page, 'More').click()
  await page.getByText(`baton attach ${id.slice(0, 8)}`).waitFor()
  await page.keyboard.press('Escape')
  await server.post(id, 'attach')
  await button(page, 'Take the conversation back').waitFor()
  await screenshot(page, 'working-attached')
  await button(page, 'Take the conversation back').click()
  await server.reach(id, 'no_report')
  assert.equal(page.faults, [])
})

test.run()
