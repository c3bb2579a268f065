// The workspace in a real browser: what only its focus, pointer and storage can show.
import * as assert from 'uvu/assert'
import { button, fromMenu, lookAt, pageAt, showsStatus, showTab } from '@baton/testkit/browser'
import { editingServer } from '@baton/testkit/editing'
import { until, writeFiles } from '@baton/testkit/scratch'
import { serverSuite, signalled, startServer } from '@baton/testkit/server'
import { addWorkflow, startWorkflow } from '@baton/testkit/workflows'

const test = serverSuite('the workspace')

test('a question that arrives takes no typing, and each answer goes to its own', async () => {
  const server = await startServer()
  addWorkflow(server, 'deploy', ({ toolNode, waitFor, signal, END }) => {
    const asking = (id) =>
      toolNode({
        id,
        execute: async ({ ask }) => {
          if (id === 'production') await waitFor('second')
          signal(id, (await ask([`Deploy to ${id}?`]))[0])
          return { goto: END }
        },
      })
    const both = toolNode({ id: 'both', execute: () => ({ goto: ['staging', 'production'] }) })
    return { nodes: [both, asking('staging'), asking('production')] }
  })
  const page = await pageAt(server, `/tasks/${await startWorkflow(server, 'deploy')}`)
  const [staging, production] = ['staging', 'production'].map((it) =>
    page.getByLabel(`Deploy to ${it}?`),
  )
  await staging.pressSequentially('Yes, ')
  server.signal('second')
  await production.waitFor()
  await page.keyboard.type('go on')
  await production.fill('No')
  await page.reload()
  await production.press('Control+Enter')
  await production.waitFor({ state: 'detached' })
  await staging.press('Control+Enter')
  await showsStatus(page, 'completed')
  assert.equal(
    [await signalled(server, 'staging'), await signalled(server, 'production')],
    ['Yes, go on', 'No'],
  )
})

test('keys switch tasks, a lost reply sends nothing twice, and a comment and a shell keep their place', async () => {
  const asker = ({ tool }) => tool('ask_user', { questions: ['Which one?'] })
  const server = await editingServer({ 'a.js': 'let total = 1\n' }, { asker })
  const { id, worktree } = await server.edit({ 'a.js': 'let sum = 1\n' })
  await server.reach(await server.start('asker'), 'awaiting_input')
  const page = await pageAt(server, `/tasks/${id}/changes`)
  const box = page.getByLabel('Message', { exact: true })
  assert.equal(await page.locator('.added .word').first().innerText(), 'sum')
  assert.ok((await page.getByRole('region', { name: 'Transcript' }).boundingBox()).width >= 600)

  await fromMenu(page, 'Rename')
  await page.getByLabel('Title').fill('Rename the total')
  await page.keyboard.press('Enter')
  await page.locator(`nav [data-task-id="${id}"]`).getByText('Rename the total').waitFor()
  await box.fill('{}')
  await page.keyboard.press('Alt+Shift+ArrowDown')
  await page.getByLabel('Which one?').waitFor()
  await page.keyboard.press('Control+k')
  await page.keyboard.type('the total')
  await page
    .getByRole('dialog')
    .getByRole('option', { name: /Rename the total/, selected: true })
    .waitFor()
  await page.keyboard.press('Enter')
  await until(async () => (await box.inputValue()) === '{}')

  await button(page, 'Comment on line 1').click()
  await page.keyboard.type('Why th')
  writeFiles(worktree, { 'a.js': '// First.\nlet sum = 1\n' })
  await server.ok('PATCH', `/tasks/${id}`, { title: 'Moved' })
  const comment = page.getByLabel('Your comment on a.js, line 2')
  await comment.waitFor()
  await page.keyboard.type('is?')
  assert.is(await comment.inputValue(), 'Why this?')

  await page.route('**/messages', (route) => route.fetch().then(() => route.abort()), { times: 1 })
  await box.press('Enter')
  await page.getByText('Baton did not answer').waitFor()
  await box.press('Enter')
  await until(async () => (await box.inputValue()) === '')
  const { messages } = await server.ok('GET', `/tasks/${id}/conversation`)
  assert.is(messages.filter(({ text }) => text === '{}').length, 1)

  await showTab(page, 'Terminal')
  const shell = page.locator('task-shell')
  await shell.locator('.xterm-rows').getByText(/[$#]/).first().waitFor()
  await page.keyboard.type('cat a.js\n')
  await shell.getByText('// First.').first().waitFor()
  await page.reload()
  await shell.getByText('// First.').first().waitFor()
  await lookAt(page, 'workspace-terminal')
  assert.equal(page.faults, [])
})

test.run()
