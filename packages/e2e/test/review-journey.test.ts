import * as assert from 'uvu/assert'
import { git, makeRepo, read, writeFiles } from '@baton/testkit/scratch'
import { baton, call, say } from '@baton/testkit/model'
import { button, fromMenu, pageAt, screenshot, showsStatus, showTab } from '@baton/testkit/browser'
import { serveWithModel } from './support/conformance.js'
import { editingServer } from '@baton/testkit/editing'
import { serverSuite } from '@baton/testkit/server'

const test = serverSuite('reviewing in the browser')

const coder = ({ fs, input, say, done }) => {
  const word = input.includes('Address each') ? 'Hello' : '<img src=x>'
  fs.writeFileSync(
    'src/greet.js',
    `// Greets by name.\nexport const greet = (name) => \`${word}, \${name}\`\n`,
  )
  say(`It now says ${word}.`)
  return done()
}

test('run, comment on a line, follow up, fork to another provider, compare and merge', async () => {
  const repo = makeRepo({ 'src/greet.js': '// Greets by name.\nexport const greet = () => null\n' })
  const script = {
    'Greet in French': [
      call('Bash', { command: 'echo "export const greet = () => 42" > src/greet.js' }),
      baton('report_completion', { status: 'complete', summary: 'Bonjour' }),
      say('It is French now.'),
    ],
  }
  const { server } = await serveWithModel(
    script,
    ['claude'],
    { developer: coder, claude: { provider: 'claude-code', tools: 'Bash' } },
    { repo },
  )
  const page = await pageAt(server, '/new')
  await page.getByLabel('Description').fill('Add a greeting')
  await page.keyboard.press('Enter')
  await page.getByRole('link', { name: 'Review the changes and merge' }).click()
  await page.locator('diff-lines .hljs-keyword').first().waitFor()
  assert.equal(
    [await page.locator('td.code.added').innerText(), await page.locator('main img').count()],
    ['export const greet = (name) => `<img src=x>, ${name}`', 0],
  )

  await button(page, 'Comment on line 2').click()
  await page.keyboard.type('Say hello instead')
  await button(page, 'Side by side').click()
  await page.reload()
  assert.is(
    await page.getByLabel('Your comment on src/greet.js, line 2').inputValue(),
    'Say hello instead',
  )
  await screenshot(page, 'changes')
  await button(page, 'Send 1 comment').click()
  await page.locator('td.code.added', { hasText: 'Hello, ' }).waitFor()
  const [{ id }] = await server.all('/tasks')
  const original = await server.reach(id, 'completed')
  assert.match(
    original.agentChain[1].input,
    /## src\/greet.js, line 2\n\n```\nexport const greet .*img.*\n```\n\nSay hello instead$/,
  )

  await showTab(page, 'Timeline')
  const row = page.locator('[data-event-type=agent_handoff_started][data-handoff-index="1"]')
  await row.getByRole('button').click()
  await row.getByRole('link', { name: '1 file changed' }).waitFor()
  await button(row, 'Fork from here').click()
  await row.getByLabel('Prompt').fill('Greet in French')
  await row.getByLabel('Agent').selectOption('claude')
  await screenshot(page, 'fork')
  await button(row, 'Run the fork').click()
  await page.getByRole('link', { name: 'Compare the two' }).click()
  await page
    .getByRole('article', { name: 'Fork, handoff 1' })
    .getByText('It is French now.')
    .waitFor()
  await page
    .getByRole('article', { name: 'Original, handoff 1' })
    .getByText('It now says Hello.')
    .waitFor()
  await page.getByRole('region', { name: 'Changes of the fork' }).getByText('42').waitFor()
  await page
    .getByRole('region', { name: 'Fork', exact: true })
    .getByText(/From the fork on:\s+1 handoff[^]*\$0/)
    .waitFor()
  await screenshot(page, 'compare')

  await page
    .getByRole('region', { name: 'Fork', exact: true })
    .getByRole('link', { name: 'Review and merge' })
    .click()
  await page.getByLabel('Commit message').fill('Greet with a number')
  await button(page, 'Merge into main').click()
  await page.getByText('Merged into main as').waitFor()
  assert.equal(
    [git(repo, 'log', '-1', '--format=%s'), read(repo, 'src/greet.js')],
    ['Greet with a number', 'export const greet = () => 42\n'],
  )
  assert.equal([await server.task(id), page.faults], [original, []])

  await page.goto(`${server.url}/tasks/${id}/changes`)
  await button(page, 'Merge into main').click()
  await page.getByRole('alert').getByText('Files: src/greet.js').waitFor()
  await screenshot(page, 'conflict')
  await button(page, 'Have developer resolve it').click()
  assert.match(
    (await server.reach(id, (task) => task.agentChain.length === 3)).agentChain[2].input,
    '- src/greet.js',
  )
})

test('the page merges only what it has shown, and a deleted task can be restored after a reload', async () => {
  const server = await editingServer()
  const { repo } = server
  const { id, worktree } = await server.edit({ 'b.txt': 'b\n' })
  const page = await pageAt(server, `/tasks/${id}/changes/0`)
  await page.getByRole('link', { name: 'Show the whole task' }).click()
  await page.locator('[data-path="b.txt"]').waitFor()
  await button(page, 'Merge into main').waitFor()
  writeFiles(worktree, { '.env.local': 'secret' })
  await button(page, 'Merge into main').click()
  await page.getByRole('alert').getByText('changed since you looked').waitFor()
  await page.locator('[data-path=".env.local"]').waitFor()
  await screenshot(page, 'merge-changed')
  assert.is(git(repo, 'rev-list', '--count', 'main'), '1')
  await button(page, 'Merge into main').click()
  await page.getByText('Merged into main as').waitFor()

  await server.followUp(id, { 'b.txt': null })
  await page.locator('[data-path="b.txt"]').getByText('deleted').waitFor()
  await page.getByText('The task has work that main lacks.').waitFor()
  await screenshot(page, 'merge-preview')
  assert.is(await page.getByText('Merged into main as').count(), 0)

  await server.ok('DELETE', `/tasks/${id}`)
  await page.goto(server.url)
  await page.getByRole('link', { name: 'Deleted tasks' }).click()
  await button(page, 'Restore').click()
  const branch = await page.getByRole('status').locator('code').innerText()
  await screenshot(page, 'deleted-tasks')
  assert.equal([git(repo, 'show', `${branch}:.env.local`), page.faults], ['secret', []])
})

test('1,000 changed files draw a bounded page, on which any file and a huge one can be opened', async () => {
  const server = await editingServer()
  const { id, worktree } = await server.edit({})
  const lines = (count) =>
    Array.from({ length: count }, (_, at) => `const n${at} = ${at}\n`).join('')
  writeFiles(
    worktree,
    Object.fromEntries(
      Array.from({ length: 999 }, (_, at) => [`d${at % 10}/f${at}.js`, lines(30)]),
    ),
  )
  writeFiles(worktree, { 'a-huge.js': lines(20_000) })
  const page = await pageAt(server, `/tasks/${id}/changes`)
  const huge = page.locator('[data-path="a-huge.js"]')
  await huge.getByText('large').waitFor()
  await screenshot(page, 'changes-many')
  await huge.getByRole('button').click()
  await button(huge, 'Show more (19,000 lines left)').waitFor()
  await page
    .getByRole('navigation', { name: 'Changed files' })
    .getByRole('button', { name: 'f989.js' })
    .click()
  await page.locator('[data-path="d9/f989.js"] diff-lines').getByText('n29').waitFor()
  assert.ok((await page.locator('.file').count()) <= 50)
})

test('a task goes out through Export and comes back through Import', async () => {
  const server = await editingServer()
  const { id } = await server.edit({ 'b.txt': 'b' })
  const page = await pageAt(server, `/tasks/${id}`)
  const [download] = await Promise.all([page.waitForEvent('download'), fromMenu(page, 'Export')])
  await page.getByRole('link', { name: 'Board' }).click()
  await page.getByLabel('Import').setInputFiles(await download.path())
  await showsStatus(page, 'completed')
  assert.equal([page.url().includes(id), (await server.all('/tasks')).length], [false, 2])
})

test.run()
