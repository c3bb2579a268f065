import * as assert from 'uvu/assert'
import { baton, call, say, startModel, TOKENS } from '@baton/testkit/model'
import { cleanEnvironment } from '@baton/testkit/programs'
import { git, makeRepo, read } from '@baton/testkit/scratch'
import { button, openPage, screenshot, showsStatus } from '@baton/testkit/browser'
import { afterTest, serverSuite, startServer } from '@baton/testkit/server'

const test = serverSuite('a task in the browser, with Claude Code')

const job = 'Write greeting.txt, holding <b>Bonjour</b> & nothing else. « é »'
const result = 'I wrote **greeting.txt**. <img src=x onerror="document.title=1">'

const script = {
  'Add a greeting': [baton('ask_user', { questions: ['Which language?'] }), say('I have asked.')],
  'The user has answered': [
    baton('submit_plan', {
      summary: 'Greet in French.',
      steps: ['Write the file'],
      assignedAgent: 'developer',
    }),
    say('The plan is in.'),
  ],
  'Greet in French.': [baton('handoff', { agentName: 'writer', prompt: job }), say('Handed off.')],
  'Write greeting.txt': [
    call('Write', { file_path: 'greeting.txt', content: 'Bonjour\n' }),
    baton('report_completion', { status: 'complete', summary: 'The greeting is written.' }),
    say(result),
  ],
  'writer has finished': [
    baton('report_completion', { status: 'complete', summary: 'Greeting added.' }),
    say('All done.'),
  ],
}

test('it is created, planned with a question, handed off, completed and open to inspect', async () => {
  const model = await startModel(script)
  afterTest(model.stop)
  const repo = makeRepo(undefined, 'café shop')
  const server = await startServer({
    repo,
    agents: { writer: { description: 'Writes files' } },
    env: cleanEnvironment(['claude'], model.url),
  })
  const page = await openPage(server.address)
  await page.getByText('Baton found Claude Code on this machine.').waitFor()
  assert.is(new URL(page.url()).hash, '')

  await page.getByRole('link', { name: 'New task' }).click()
  await page.getByLabel('Description').fill('Add a greeting to the project')
  await page.getByText('its own branch and worktree, from main').waitFor()
  await screenshot(page, 'new-task')
  await page.getByLabel('Plan first').check()
  await page.getByLabel('Description').press('Enter')
  await page.getByLabel('Which language?').fill('French')
  assert.match(await page.title(), /^\(1\) Add a greeting/)
  await screenshot(page, 'task-question')
  await button(page, 'Send answers').click()
  await page.getByRole('region', { name: 'Plan' }).getByText('Greet in French.').waitFor()
  await button(page, 'Start').click()
  await showsStatus(page, 'completed')

  const task = await server.task(page.url().split('/').at(-1))
  const [planner, developer, writer] = task.agentChain
  assert.equal(
    task.agentChain.map((it) => [it.agentName, it.provider, it.parentIndex, it.outcome]),
    [
      ['planner', 'claude-code', null, 'finished'],
      ['developer', 'claude-code', null, 'finished'],
      ['writer', 'claude-code', 1, 'finished'],
    ],
  )
  assert.equal([writer.input, writer.output], [job, result])
  assert.match(developer.input, 'Q: Which language?\nA: French')
  assert.is(read(task.worktree, 'greeting.txt'), 'Bonjour\n')
  assert.is(
    git(repo, 'diff', '--name-only', writer.snapshots.before, writer.snapshots.after),
    'greeting.txt',
  )
  assert.is(git(repo, 'status', '--porcelain'), '')

  const asJson = (text) => JSON.stringify(text).slice(1, -1)
  for (const record of task.agentChain)
    for (const sent of [
      record.instructions,
      record.input,
      ...record.followUps.map((it) => it.input),
    ])
      assert.ok(
        model.bodies.some((body) => body.includes(asJson(sent))),
        `the model received: ${sent}`,
      )
  const toolsFor = (cue) => model.requests.find((it) => it.cue === cue).tools
  const batonTools = (cue) =>
    toolsFor(cue)
      .flatMap((name) => /^mcp__baton__(.*)/.exec(name)?.[1] ?? [])
      .sort()
  assert.equal(batonTools('Add a greeting'), [
    'ask_user',
    'get_task',
    'list_agents',
    'search',
    'submit_plan',
    'why',
  ])
  assert.equal(batonTools('Greet in French.'), [
    'ask_user',
    'get_task',
    'handoff',
    'list_agents',
    'report_completion',
    'search',
    'why',
  ])
  assert.not(toolsFor('Add a greeting').includes('Write'))
  assert.equal(
    [planner, developer, writer].map((it) => it.usage.inputTokens / TOKENS.input),
    [4, 4, 3],
  )
  assert.is(task.usage.outputTokens, 11 * TOKENS.output)
  await page.getByText(/1,320 tokens · \$0\.\d+/).waitFor()

  const row = (type) =>
    page.locator(`[data-event-type=agent_handoff_${type}][data-handoff-index="2"]`)
  const toggle = (type) => row(type).locator('button[aria-expanded]')
  assert.is(await page.locator('[data-event-type] button[aria-expanded=false]').count(), 6)
  assert.is(await page.locator('[data-event-type] button').count(), 6)
  assert.match(await row('completed').innerText(), `output of ${result.length} characters`)
  await page.locator('markdown-text strong').waitFor()

  const requests = []
  page.on('request', (request) => requests.push(request.url()))
  await toggle('started').click()
  await toggle('completed').press('Enter')
  assert.equal(await row('started').locator('pre').allTextContents(), [job, writer.instructions])
  assert.equal(await row('completed').locator('pre').allTextContents(), [result])
  await row('completed').getByText('The greeting is written.').waitFor()
  await button(row('started'), 'Copy input').click()
  await button(row('started'), 'Copied').waitFor()
  assert.is(await page.evaluate(() => navigator.clipboard.readText()), job)
  await screenshot(page, 'task-completed')
  await toggle('started').press('Space')
  await toggle('completed').click()
  assert.is(await page.locator('[data-event-type] pre, main img, main b').count(), 0)
  assert.equal(requests, [])
  assert.equal(page.faults, [])
})

test.run()
