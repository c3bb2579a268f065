import * as assert from 'uvu/assert'
import { call, say } from '@baton/testkit/model'
import { makeRepo, read } from '@baton/testkit/scratch'
import { button, pageAt, screenshot, showsStatus } from '@baton/testkit/browser'
import { serveWithModel } from './support/conformance.js'
import { serverSuite, startServer } from '@baton/testkit/server'
import { addWorkflow, startWorkflow } from '@baton/testkit/workflows'

const test = serverSuite('phases in the browser')

const json = (value) => say(`\`\`\`json\n${JSON.stringify(value)}\n\`\`\``)
const write = (file_path, content) => call('Write', { file_path, content })

test('Ralph, with Claude Code, fails a real test in its first round and passes it in its second', async () => {
  const gate = {}
  gate.promise = new Promise((resolve) => (gate.open = resolve))
  const tasks = [
    { id: 'b', title: 'Write the notes', blockedBy: ['a'] },
    { id: 'a', title: 'Write add' },
  ]
  const repo = makeRepo({
    'add.test.js': "require('node:assert').equal(require('./add.js')(2, 3), 5)",
    '.baton/config.json': '{ "check": "node --test" }',
  })
  const { server } = await serveWithModel(
    {
      'Break this task': [say('Two tasks should do.')],
      'it holds no valid JSON': [json({ tasks })],
      'Your task: Write add': [
        write('add.js', 'module.exports = (a, b) => a - b'),
        say('Written.'),
      ],
      'Your task: Write the notes': [
        () => gate.promise.then(write('NOTES.md', 'Adds')),
        say('Noted.'),
      ],
      'Your task: Make the check pass': [
        call('Read', { file_path: 'add.js' }),
        write('add.js', 'module.exports = (a, b) => a + b'),
        say('Mended.'),
      ],
      'Review the changes': [json({ findings: [] })],
    },
    ['claude'],
    { critic: { description: 'Another reviewer' } },
    { repo },
  )
  const { id } = await server.create('Make add work')
  const page = await pageAt(server, `/tasks/${id}`)
  await page.getByLabel('Agent or workflow').selectOption({ label: 'ralph (workflow)' })
  await page.getByLabel('As reviewer').selectOption('critic')
  await screenshot(page, 'ralph-start')
  await button(page, 'Start').click()
  const phase = (index) => page.locator(`[data-phase-index="${index}"]`)
  await phase(1).locator('.todos .active', { hasText: 'Write the notes' }).waitFor()
  await page.locator('workflow-graph .active[data-node-id=taskLoop]').waitFor()
  await phase(0).getByRole('button').press('Enter')
  await screenshot(page, 'ralph-running')
  gate.open()
  await showsStatus(page, 'completed')

  const toggles = page.locator('[data-phase-index] > button')
  const expected = [
    /📋\s+\[Task Decomposition\] Decomposed into 2 tasks\.\s+[\d.]+ s · \d+ events/,
    /\[Implementation\] Completed 2 tasks\./,
    /\[Check\] node --test failed with code 1\./,
    /\[Implementation\] Completed 1 task\./,
    /\[Check\] node --test passed\./,
    /🔍\s+\[Code Review\] Review completed\./,
    /✓\s+\[Workflow\] Ralph workflow completed\./,
  ]
  const texts = await toggles.allInnerTexts()
  assert.is(texts.length, expected.length)
  expected.forEach((pattern, at) => assert.match(texts[at], pattern))
  assert.equal(await toggles.evaluateAll((all) => all.map((it) => it.ariaExpanded)), [
    'true',
    ...Array(6).fill('false'),
  ])
  const { items } = await server.ok('GET', `/tasks/${id}/phases`)
  assert.equal(
    texts.map((it) => Number(/(\d+) events?/.exec(it)[1])),
    items.map((it) => it.eventCount),
  )
  const task = await server.task(id)
  assert.equal(
    task.agentChain.map((it) => it.agentName),
    ['planner', 'planner', 'developer', 'developer', 'developer', 'critic'],
  )
  assert.match(task.agentChain[4].input, 'AssertionError')
  assert.match(read(task.worktree, 'add.js'), 'a + b')

  await button(page, 'Collapse all').click()
  await toggles.nth(3).click()
  await phase(3).getByText('Write add.js').waitFor()
  await screenshot(page, 'ralph-completed')
  await button(phase(3), '4. developer').click()
  await page.locator('[data-handoff-index="4"] pre', { hasText: 'Make the check pass' }).waitFor()
  await page.getByRole('link', { name: 'Workflows' }).click()
  await page.getByRole('region', { name: 'ralph' }).locator('[data-node-id=review]').waitFor()
  await screenshot(page, 'workflows')
  assert.equal(page.faults, [])
})

test('an open phase shows 50 events cut at 80 characters, loads the rest, and shows its error', async () => {
  const server = await startServer()
  addWorkflow(server, 'noisy', ({ waitFor }) => ({
    nodes: [
      {
        id: 'talk',
        phaseName: 'Talk',
        execute: async ({ emit }) => {
          await waitFor('go')
          for (let n = 0; n < 70; n++)
            emit({ type: 'text', content: `<i>${n}</i> ${'x'.repeat(2000)}` })
          throw new Error('Out of breath')
        },
      },
    ],
  }))
  const page = await pageAt(server, `/tasks/${await startWorkflow(server, 'noisy')}`)
  const phase = page.locator('[data-phase-index="0"]')
  await phase.getByText('0 events').waitFor()
  server.signal('go')
  await phase.getByText('The node "talk" failed: Out of breath').waitFor()
  for (const when of ['live', 'after a reload']) {
    await phase.getByText('70 events').waitFor()
    await button(page, 'Expand all').click()
    const rows = phase.locator('.tree > li')
    assert.equal(
      [await rows.count(), (await rows.first().locator('span').last().innerText()).length],
      [50, 80],
      when,
    )
    await rows.first().getByRole('button').click()
    await phase.locator('pre', { hasText: `<i>0</i> ${'x'.repeat(2000)}` }).waitFor()
    await button(phase, '...and 20 more events').click()
    await rows.nth(69).waitFor()
    await page.reload()
  }
})

test.run()
