import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { cleanEnvironment } from '@baton/testkit/programs'
import { makeRepo, read, tempFolder, until, writeFiles } from '@baton/testkit/scratch'
import { button, pageAt, screenshot, showsStatus } from '@baton/testkit/browser'
import { runBaton, serverSuite, signalled, startServer } from '@baton/testkit/server'

const test = serverSuite('managing agents')

const files = {
  '.claude/agents/team/cook.md':
    '---\r\nname: Head Cook\r\ndescription: Use when: hungry\r\ncolor: red\r\ntools: Read, Bash\r\nmodel: sonnet\r\n---\r\nCook.\r\n',
  '.claude/agents/README.md': '# About these agents\n',
}

test('the Agents page lists, edits, duplicates, creates and deletes, and sees edits on disk', async () => {
  const repo = makeRepo(files)
  const server = await startServer({ repo, env: cleanEnvironment(['codex']) })
  const page = await pageAt(server, '/agents')
  const row = (name) =>
    page.getByRole('listitem').filter({ has: page.getByRole('heading', { name, exact: true }) })
  await row('Head Cook').getByText("codex cannot enforce this agent's tools").waitFor()
  await row('Codex').getByText('Found', { exact: true }).waitFor()
  await row('Claude Code').getByText('npm install -g @anthropic-ai/claude-code').waitFor()
  await page.getByText('does not begin with front matter').waitFor()
  await screenshot(page, 'agents')

  await button(page, 'Edit Head Cook').click()
  await page.getByLabel('Instructions').fill('Cook <well>.')
  await screenshot(page, 'agent-form')
  await button(page, 'Save agent').click()
  await button(page, 'Duplicate Head Cook').click()
  assert.match(
    read(repo, '.claude/agents/team/cook.md'),
    /^description: "Use when: hungry"\n[^]*color: red\n---\n\nCook <well>\.\n$/m,
  )
  await page.getByLabel('Name').fill('head cook')
  await button(page, 'Save agent').click()
  await page.getByText('There is already an agent named').waitFor()
  await page.getByLabel('Name').fill('../Sous Chef')
  await button(page, 'Save agent').click()
  await row('../Sous Chef').getByText("Baton's data folder").waitFor()

  assert.match(read(server.dataDir, 'agents/sous-chef.md'), 'color: red')
  await button(page, 'New agent').click()
  await page.getByLabel('Name').fill('echo')
  await page.getByRole('form', { name: 'New agent' }).getByLabel('Provider').selectOption('command')
  await page.getByRole('textbox', { name: 'Command', exact: true }).fill('echo\ntwo words')
  await button(page, 'Save agent').click()
  await row('echo').waitFor()
  assert.is(
    (await server.reach(await server.start('echo'), 'no_report')).agentChain[0].output,
    'two words\n',
  )
  assert.equal(readdirSync(join(server.dataDir, 'agents')), ['echo.md', 'sous-chef.md'])

  await button(page, 'Delete echo').click()
  await button(page, 'Delete the file').click()
  await row('echo').waitFor({ state: 'detached' })
  assert.not(existsSync(join(server.dataDir, 'agents/echo.md')))
  assert.is((await server.send('DELETE', '/agents/planner')).status, 409)
  writeFiles(repo, { '.baton/agents/new.md': '---\nname: newcomer\n---\n' })
  await row('newcomer').waitFor()
  assert.equal(page.faults, [])
})

test('default budgets stop a new task, the page raises them, and the user is notified', async () => {
  const ping = ({ turn, handOff, done }) => (turn > 2 ? done() : handOff('pong'))
  const server = await startServer({ agents: { ping, pong: ({ done }) => done() } })
  const page = await pageAt(server, '/agents', { permissions: ['notifications'] })
  await page.evaluate(() => {
    window.shown = []
    const construct = (target, args) => window.shown.push(args[0]) && new target(...args)
    window.Notification = new Proxy(Notification, { construct })
  })
  await page.getByLabel('Handoffs').fill('2')
  await button(page, 'Save defaults').click()
  await page.getByText('Saved.').waitFor()
  await button(page, 'Notifications off').click()
  await page.getByRole('button', { name: 'Notifications', pressed: true }).waitFor()
  await server.start('ping')
  await page.getByRole('link', { name: '1 needs you' }).click()
  await page
    .getByRole('main')
    .getByRole('link', { name: /Budget reached/ })
    .click()
  await page.getByRole('textbox', { name: 'Handoffs' }).fill('3')
  await screenshot(page, 'budget')
  await button(page, 'Raise and resume').click()
  await showsStatus(page, 'completed')
  await page.getByText('tokens unknown · cost unknown').waitFor()
  assert.equal(await page.evaluate(() => window.shown), ['Budget reached', 'Completed'])
})

test('a silent program is flagged, and can be restarted; minutes stop one that never ends', async () => {
  const mute = async ({ turn, signal, waitFor, done }) => {
    signal(`turn ${turn}`)
    await (turn === 2 ? done() : waitFor('never'))
  }
  const server = await startServer({ agents: { mute } })
  await server.ok('PUT', '/settings', { silenceSeconds: 0.5 })
  const page = await pageAt(server, `/tasks/${await server.start('mute')}`)
  await signalled(server, 'turn 1')
  await page.getByText('mute is silent').waitFor()
  await screenshot(page, 'silent')
  await button(page, 'Restart it').click()
  await showsStatus(page, 'completed')
  const timed = await server.start('mute', { budget: { maxMinutes: 0.01 } })
  await until(async () =>
    (await server.task(timed)).status.detail?.includes('budget of 0.01 minutes'),
  )
})

test('baton agents lists the agents and the skipped files', async () => {
  const repo = makeRepo(files)
  const { agents, skipped } = JSON.parse(
    (await runBaton(['agents', '--repo', repo, '--json'])).stdout,
  )
  assert.equal(
    [agents.at(-1).description, agents.at(-1).tools],
    ['Use when: hungry', ['Read', 'Bash']],
  )
  assert.equal(
    skipped.map(({ path }) => path),
    [join(repo, '.claude/agents/README.md')],
  )
  const { stdout, code } = await runBaton(['agents'], { cwd: repo })
  assert.is(code, 0)
  assert.match(
    stdout,
    /Head Cook +claude-code \(not found\) +repo-claude +Use when: hungry\n\nSkipped .*README/,
  )
})

test('baton doctor gives versions, says how to get what is absent, and fails on a problem', async () => {
  const healthy = await runBaton(['doctor'], { env: cleanEnvironment(['claude', 'codex']) })
  assert.is(healthy.code, 0)
  assert.match(
    healthy.stdout,
    /ok +git +git version[^]*ok +Claude Code +2\.\d[^]*ok +Codex +codex-cli 0\.[^]*absent +Gemini CLI +To install it[^]*ok +Data folder/,
  )
  const dataDir = writeFiles(tempFolder(), {
    'baton.db': 'Not a store, but long enough to be read as one.',
  })
  const broken = await runBaton(['doctor', '--json', '--data-dir', dataDir], {
    env: { ...cleanEnvironment(), PATH: '' },
  })
  const problems = JSON.parse(broken.stdout).checks.filter(({ status }) => status === 'problem')
  assert.equal([broken.code, problems.map(({ name }) => name)], [1, ['git', 'Data folder']])

  const withSettings = (text) =>
    runBaton(['doctor'], { cwd: makeRepo({ '.baton/config.json': text }) })
  assert.match(
    (await withSettings('{ "check": "a", "setpu": "b" }')).stdout,
    /^ok +Settings.*: setpu\.$/m,
  )
  const invalid = await withSettings('{ "check": "a", }')
  assert.equal([invalid.code, /^problem +Settings.*not valid/m.test(invalid.stdout)], [1, true])
})

test('each command is in a group of the help, and a word that is none gets advice', async () => {
  const ungrouped = (await runBaton(['--help'])).stdout.split('\nCommands:\n')[1]
  assert.equal(ungrouped.match(/^ {2}\w+/gm), ['  help'])
  for (const [args, advice] of [
    [['lst'], "unknown command 'lst'. Did you mean list?"],
    [['Fix the login form'], 'use baton run'],
    [['serve', '.'], 'use --repo'],
  ]) {
    const { code, stderr } = await runBaton(args)
    assert.equal([code, stderr.includes(advice)], [2, true], stderr)
  }
})

test.run()
