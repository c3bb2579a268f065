import AxeBuilder from '@axe-core/playwright'
import * as assert from 'uvu/assert'
import { button, pageAt, screenshot } from '@baton/testkit/browser'
import { editingServer } from '@baton/testkit/editing'
import { serverSuite } from '@baton/testkit/server'
import { addWorkflow, startWorkflow } from '@baton/testkit/workflows'

const test = serverSuite('accessibility')

test('axe finds nothing serious on any page, light or dark', async () => {
  const asker = ({ tool, say }) => (
    say('Looking.'),
    tool('ask_user', { questions: ['Which one?'] })
  )
  const server = await editingServer(
    { 'src/a.js': '// Old.\nconst a = "one"\nclass B {}\n' },
    { asker },
  )
  addWorkflow(server, 'one', ({ agentNode }) => ({
    nodes: [
      agentNode({
        id: 'a',
        phaseName: 'Edit',
        agent: 'editor',
        prompt: JSON.stringify({ 'src/a.js': '// New.\nconst a = f(2, "two")\nclass B {}\n' }),
      }),
    ],
  }))
  const done = await server.reach(await startWorkflow(server, 'one'), 'completed')
  const fork = await server.reach(
    (await server.post(done.id, 'fork', { handoffIndex: 0 })).id,
    'completed',
  )
  const asking = await server.reach(await server.start('asker'), 'awaiting_input')
  const pending = await server.create()
  const page = await pageAt(server, '/', { bypassCSP: true })
  const click = (name) => button(page, name).first().click()
  const sees = (text) => () => page.getByText(text).first().waitFor()
  const screens = [
    ['/', () => sees('Needs an answer')().then(() => click('Search (Ctrl+K)'))],
    ['/new', () => click('Browse')],
    ['/agents', () => click('New agent')],
    ['/workflows', () => page.locator('workflow-graph svg').first().waitFor()],
    [`/tasks/${pending.id}`, () => click('Options')],
    [`/tasks/${asking.id}`, sees('asker asks')],
    [`/tasks/${asking.id}/chat`, sees('awaiting your response')],
    [
      `/tasks/${done.id}/timeline`,
      () =>
        click('Expand all')
          .then(() => click('0. editor'))
          .then(() => click('Fork from here')),
    ],
    [
      `/tasks/${done.id}/changes`,
      () => click('Comment on line 2').then(() => page.locator('.hljs-number').waitFor()),
    ],
    [`/tasks/${done.id}/preview`, () => sees('A preview serves')().then(() => click('More'))],
    ['/rules', () => click('Keys')],
    [`/tasks/${fork.id}/compare`, () => page.locator('.hljs-number').last().waitFor()],
    ['/deleted', () => page.getByRole('heading', { name: 'Deleted tasks' }).waitFor()],
    ['/nowhere', sees('no such page')],
    ['/#token=wrong', sees('did not accept')],
  ]
  const findings = []
  for (const [at, [path, ready]] of screens.entries()) {
    await page.goto(server.url + path)
    await ready()
    await screenshot(page, `axe-${at}`)
    for (const colorScheme of ['light', 'dark']) {
      await page.emulateMedia({ colorScheme })
      const { violations, passes } = await new AxeBuilder({ page }).setLegacyMode().analyze()
      assert.ok(passes.some(({ id }) => id === 'color-contrast'))
      for (const { id, nodes } of violations.filter(
        ({ impact }) => impact === 'serious' || impact === 'critical',
      ))
        findings.push(`${path} ${colorScheme} ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)
    }
  }
  assert.equal(findings, [])
})

test.run()
