import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { git, makeRepo, read, tempFolder, until, writeFiles } from '@baton/testkit/scratch'
import { button, openPage, pageAt, screenshot, showsStatus, showTab } from '@baton/testkit/browser'
import { addressOf, serverSuite, signalled, spawnBaton, startServer } from '@baton/testkit/server'

const test = serverSuite('the page')

const agents = {
  developer: async ({ say, signal, waitFor, done }) => {
    say('Working on it\n')
    signal('running')
    await waitFor('go')
    say('Finished <script>alert(1)</script>\n')
    await done()
  },
  asker: ({ tool }) => tool('ask_user', { questions: ['Tabs or spaces?'] }),
  broken: () => {
    console.error('Out of ink')
    process.exit(3)
  },
}

test('the demo says that it is scripts, and really fixes its failing test', async () => {
  const dataDir = tempFolder()
  const demo = await addressOf(
    spawnBaton(['demo', '--port', '0', '--no-open', '--data-dir', dataDir]),
  )
  const page = await openPage(demo.address)
  await page.getByText('Its agents are scripts, and no model is involved.').waitFor()
  const open = (name) =>
    page.getByRole('navigation', { name: 'Tasks' }).getByRole('link', { name }).click()
  await open(/splitBill loses cents/)
  await button(page, 'Plan it').click()
  await page.getByLabel(/Who should pay/).fill('The last ones')
  await button(page, 'Send answers').click()
  await page.getByRole('region', { name: 'Plan' }).getByText('to the last people.').waitFor()
  await button(page, 'Start').click()
  await showsStatus(page, 'completed')
  const activity = await page.getByRole('region', { name: 'Activity' }).innerText()
  assert.match(activity, /1 passed, 1 failed[^]*2 passed, 0 failed[^]*Approved/)
  const repo = join(dataDir, 'split-bill')
  const worktree = /^worktree (.*worktrees.splitbill.*)$/m.exec(
    git(repo, 'worktree', 'list', '--porcelain'),
  )[1]
  assert.match(read(worktree, 'split.js'), 'person >= people - leftover')
  await showTab(page, 'Preview')
  await button(page, 'Start the preview').click()
  await page.frameLocator('iframe').getByText('$3.33 + $3.33 + $3.34 = $10.00').waitFor()
  await screenshot(page, 'demo-preview')
  await showTab(page, 'Changes')
  await page.locator('.word, .hljs-comment').first().waitFor()
  await screenshot(page, 'demo')
  await open(/Where is my order/)
  await page.locator('.partial-execution-indicator').waitFor()
  await page.getByLabel('Message', { exact: true }).fill('It is 4711')
  await page.keyboard.press('Enter')
  await page.locator('[data-workflow-status=complete]').waitFor()
  await page.getByText('Order 4711 is paid for and packed.').waitFor()
  await screenshot(page, 'demo-chat')
  await open(/Ralph: keep going/)
  await showTab(page, 'Timeline')
  await page
    .getByRole('region', { name: 'Phases' })
    .getByText('[Workflow] Ralph workflow completed.')
    .waitFor()
  assert.match(
    await page.getByRole('region', { name: 'Phases' }).innerText(),
    /failed with code 1[^]*passed/,
  )
  await open(/Add a receipt/)
  await page.getByText('the receipt must follow').first().waitFor()
  await until(() => git(join(dataDir, 'shop'), 'log', '-1', '--format=%s') === 'Add a receipt')
  assert.match(read(join(dataDir, 'shop'), 'receipt.js'), 'formatCents(cents)')
  await screenshot(page, 'demo-landed')
  assert.equal(page.faults, [])
})

test('the board sorts tasks by status, searches them, and counts those that need the user', async () => {
  const server = await startServer({ agents, args: ['--max-agents', '1'] })
  const page = await openPage(server.address)
  await page.getByText('No agent program is installed.').waitFor()
  await page.getByText('baton demo').waitFor()
  await screenshot(page, 'board-empty')
  const begin = async (description, agentName, status) => {
    const { id } = await server.create(description)
    if (agentName) await server.post(id, 'start', { agentName })
    await server.reach(id, status)
  }
  await begin('Rename the Café module', null, 'pending')
  await begin('Choose a style', 'asker', 'awaiting_input')
  await begin('Print the report', 'broken', 'failed')
  await begin('Speed up the import', 'developer', (task) => task.agentChain[0].state === 'running')
  await begin('Tidy the logs', 'developer', 'active')
  const column = (name) => page.getByRole('region', { name })
  await column('Ready').getByText('Rename the Café module').waitFor()
  await column('Needs you').getByText('Tabs or spaces?').waitFor()
  await column('Finished').getByText('Out of ink').waitFor()
  await column('Working')
    .getByRole('link', { name: /Tidy the logs.*Queued/ })
    .waitFor()
  await page.getByRole('link', { name: '1 needs you' }).waitFor()
  await screenshot(page, 'board')
  await page.getByLabel('Search tasks').fill('CAFÉ rename')
  for (const name of ['Needs you', 'Working', 'Finished'])
    await column(name).getByText('No task here matches.').waitFor()
  assert.is(await page.locator('.task-card').count(), 1)
})

test('what is open and what is typed outlast live updates and a lost connection', async () => {
  const server = await startServer({ agents })
  const id = await server.start('developer')
  const page = await pageAt(server, `/tasks/${id}`)
  const started = page.locator('[data-event-type=agent_handoff_started]')
  await started.getByRole('button').click()
  await page.getByLabel('Message').fill('Half a thou')
  await page.getByText('Working on it').waitFor()
  await signalled(server, 'running')
  await server.run.stop('SIGKILL')
  await page.getByText('The connection to Baton is lost.').waitFor()
  await button(page, 'Send').click()
  await page.getByText('Baton did not answer').waitFor()
  await screenshot(page, 'task-lost')
  server.signal('go')
  await server.boot()
  await showsStatus(page, 'completed')
  await page.getByText('The connection to Baton is lost.').waitFor({ state: 'detached' })
  await started.getByText('Follow-up 1: restart').waitFor()
  assert.is(await page.getByText('Baton did not answer').count(), 0)
  await page.getByText('Finished <script>alert(1)</script>').waitFor()
  assert.is(await page.getByLabel('Message').inputValue(), 'Half a thou')
  assert.is(await page.locator('[data-event-type]').count(), (await server.history(id)).length)
  assert.equal(page.faults, [])
})

test('a task is made with the picker and a pasted image, planned by hand, and cancelled', async () => {
  const server = await startServer({ agents })
  const other = writeFiles(makeRepo(undefined, 'other'), { 'draft.txt': 'not committed' })
  const page = await pageAt(server, '/new')
  await page.getByLabel('Description').fill('Match the picture')
  await page.getByText('from main').waitFor()
  await page.getByLabel('Repository').fill(tempFolder())
  await button(page, 'Create task').click()
  await page.getByText('is not a git repository. Run "git init" there').first().waitFor()
  await page.getByLabel('Repository').fill(server.repo)
  await page.getByLabel('Repository').blur()
  await page.getByText('from main').waitFor()
  await button(page, 'Browse').click()
  await page.getByRole('button', { name: other.split('/').at(-1) }).waitFor()
  await screenshot(page, 'picker')
  await page.getByRole('button', { name: other.split('/').at(-1) }).click()
  await page
    .getByText('1 uncommitted change in your checkout will be left out: draft.txt')
    .waitFor()
  for (const content of ['one', 'two'])
    await page.getByLabel('Description').evaluate((field, text) => {
      const clipboardData = new DataTransfer()
      clipboardData.items.add(new File([text], 'image.png', { type: 'image/png' }))
      field.dispatchEvent(
        new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }),
      )
    }, content)
  await button(page, 'Create task').click()
  await button(page, 'image-2.png').waitFor()
  await screenshot(page, 'task-pending')
  await button(page, 'Write a plan').click()
  await page.getByLabel('Summary').fill('Copy the colours')
  await page.getByLabel('Steps').fill('1. Look\n\n- Paint')
  await screenshot(page, 'plan-editor')
  await button(page, 'Start').click()
  await page.getByText('Save or discard the plan that you are editing first.').waitFor()
  await button(page, 'Save plan').click()
  await showsStatus(page, 'planned')
  await page.getByRole('radio', { name: 'Ask' }).check()
  await button(page, 'Start').click()
  await page.getByText('was left out: draft.txt').waitFor()
  await signalled(server, 'running')
  await button(page, 'Cancel task').click()
  await showsStatus(page, 'cancelled')
  const task = await server.task(page.url().split('/').at(-1))
  assert.equal([task.repo, task.plan.steps], [other, ['Look', 'Paint']])
  assert.is(read(task.worktree, task.attachments[1].path), 'two')
})

test('a message starts the chosen agent, drafts outlast Back, and a double click deletes nothing', async () => {
  const server = await startServer({ agents })
  const { id } = await server.create()
  const page = await pageAt(server, `/tasks/${id}`)
  await page.getByLabel('Message').fill('Go on then')
  await page.getByRole('link', { name: 'Board' }).click()
  await page.goBack()
  await button(page, 'More').click()
  await button(page, 'Delete…').dblclick()
  await page
    .getByRole('form', { name: 'Start' })
    .getByLabel('Agent or workflow')
    .selectOption('asker')
  await page.getByRole('radio', { name: 'Ask' }).check()
  await button(page, 'Send').click()
  await page.getByLabel('Tabs or spaces?').waitFor()
  assert.match((await server.task(id)).agentChain[0].input, /Go on then$/)
  await server.post(id, 'cancel')
  await server.post(id, 'start', { agentName: 'developer' })
  await page.getByText('Working on it').waitFor()
  const { stderr } = await server.run.stop('SIGINT')
  assert.is(stderr, 'Stopping. Unfinished work goes on at the next start.\n')
})

test('without the token the page asks for it, and takes the printed address', async () => {
  const server = await startServer()
  const page = await openPage(`${server.url}/#token=wrong`)
  await page.getByText('Baton did not accept that token.').waitFor()
  await screenshot(page, 'sign-in')
  await page.getByLabel('Address or token').fill(server.address)
  await button(page, 'Sign in').click()
  await page.getByText('No task is ready.').waitFor()
  await page.goto(`${server.url}/tasks/nope`)
  await page.getByText('There is no task with the id "nope".').waitFor()
  assert.equal(await page.context().cookies(), [])
})

test.run()
