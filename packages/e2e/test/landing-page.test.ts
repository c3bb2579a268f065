// Checks, the merge queue, splits and races in the page.
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { serveLanding } from '@baton/testkit/landing'
import { git, read, writeFiles } from '@baton/testkit/scratch'
import { serverSuite } from '@baton/testkit/server'
import { button, lookAt, pageAt, showTab } from '@baton/testkit/browser'

const test = serverSuite('landing in the page')

const shows = (page, text) => page.locator('main').getByText(text).first().waitFor()

test('a task is checked, updated and landed, and one that cannot land says why', async () => {
  const { server, repo, finish } = await serveLanding({ config: { autoCheck: true } })
  const [first, second] = [
    await finish({ 'a.claim': '1', 'shared.txt': 'a\n' }),
    await finish({ 'b.claim': '1' }),
  ]
  await finish({ 'shared.txt': 'c\n' })
  git(repo, 'commit', '-q', '--allow-empty', '-m', 'Later')
  const page = await pageAt(server, `/tasks/${first}`)
  await shows(page, 'Check passed')
  await shows(page, 'It would conflict with')
  await lookAt(page, 'ready-to-land')
  await button(page, 'Update').click()
  await page.getByText('behind main').waitFor({ state: 'hidden' })
  await showTab(page, 'Changes')
  await page.getByRole('region', { name: 'Diff' }).getByText('a.claim').waitFor()
  await lookAt(page, 'land-panel')

  server.signal('hold-a.claim')
  writeFiles(repo, { 'new.txt': 'new' })
  git(repo, 'add', '-A')
  git(repo, 'commit', '-q', '-m', 'Newer')
  await button(page, 'Land').dblclick()
  await server.reach(first, ({ landing }) => landing?.state === 'checking')
  await server.post(second, 'land', { repairs: 1 })
  await page.getByRole('link', { name: 'See the queue' }).click()
  await shows(page, 'It is checked on top of the tasks ahead.')
  await lookAt(page, 'queue')
  rmSync(join(server.signals, 'hold-a.claim'))
  await shows(page, 'Not landed')
  await page.goto(`${server.url}/tasks/${second}/timeline`)
  await shows(page, 'It cannot land without you')
  await shows(page, 'claimed twice: 1')
  await lookAt(page, 'not-landed')
  await button(page, 'Dismiss').click()
  await shows(page, 'Completed')
  assert.equal([git(repo, 'log', '--format=%s', '-2').split('\n')[1], page.faults], ['Newer', []])
})

test('a job is split and drawn as a graph, and a race is run and one entrant kept', async () => {
  const planner = ({ tool }) =>
    tool('submit_plan', {
      summary: 'In two',
      tasks: [
        { description: 'First {"a.txt": "a", "WAIT": "go"}' },
        { description: 'Second {"b.txt": "b"}', after: [0] },
      ],
    })
  const writes = (text) => ({
    provider: 'command',
    command: ['sh', '-c', `echo ${text} > answer.txt`],
  })
  const { server, repo } = await serveLanding({
    agents: { planner, good: writes('fine'), bad: writes('BAD') },
  })
  const { id } = await server.ok('POST', '/tasks', {
    description: 'A big job',
    agentName: 'builder',
  })
  const page = await pageAt(server, `/tasks/${id}`)
  await button(page, 'Split').click()
  await button(page, 'Add a task').click()
  await page.getByRole('textbox', { name: 'Task 3' }).fill('Third {"c.txt": "c"}')
  await page.getByRole('group', { name: 'Task 3 begins after' }).getByLabel('Task 1').check()
  await page.getByRole('radio', { name: 'Ask' }).click()
  await server.reach(id, ({ sandbox }) => !sandbox)
  await page.reload()
  await button(page, 'Make them and start').waitFor()
  await lookAt(page, 'split')
  await button(page, 'Make them and start').click()
  await page.locator('workflow-graph path.edge').nth(1).waitFor({ state: 'attached' })
  await lookAt(page, 'parts')
  server.signal('go')
  await server.reach(id, 'completed')
  assert.is(read(repo, 'c.txt'), 'c')

  await page.getByRole('link', { name: 'Races' }).click()
  await page.getByRole('textbox', { name: 'Description' }).fill('Write the answer')
  for (const [at, name] of ['bad', 'good'].entries())
    await page
      .getByRole('group', { name: `Entrant ${at + 1}` })
      .getByLabel(/^Agent/)
      .selectOption(name)
  await lookAt(page, 'new-race')
  await button(page, 'Start 2 entrants').click()
  await page.getByRole('heading', { name: '1. good' }).waitFor()
  await shows(page, 'fine')
  await lookAt(page, 'race')
  await page.getByRole('button', { name: 'Keep this one: good' }).click()
  await button(page, 'Keep it').click()
  await shows(page, 'Its task is deleted')
  await page.getByRole('link', { name: 'Review and land' }).click()
  await page.getByText('answer.txt').first().waitFor()
  assert.equal(page.faults, [])
})

test.run()
