import { spawn } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { fileURLToPath } from 'node:url'
import { Ajv2020 } from 'ajv/dist/2020.js'
import * as assert from 'uvu/assert'
import { say, startModel } from '@baton/testkit/model'
import { cleanEnvironment } from '@baton/testkit/programs'
import { makeRepo, read, writeFiles } from '@baton/testkit/scratch'
import { callsIn, compile } from '@baton/testkit/compile'
import { button, pageAt, screenshot, showsStatus } from '@baton/testkit/browser'
import { serveWithModel } from './support/conformance.js'
import { afterTest, runBaton, serverSuite, startServer } from '@baton/testkit/server'
import { phasesOf } from '@baton/testkit/workflows'

const test = serverSuite('teams in TSX')

const examples = fileURLToPath(new URL('../../../docs/examples/teams', import.meta.url))

test("Claude Code lists the compiled commands, and every call fits its own tools' schemas", async () => {
  const model = await startModel({ Hello: [say('Hi.')] })
  afterTest(model.stop)
  const cwd = makeRepo()
  assert.is((await runBaton(['build', examples], { cwd })).code, 0)
  const teams = {
    CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: '1',
    CLAUDE_CODE_ENABLE_TODO_TOOLS: '1',
    ENABLE_TOOL_SEARCH: 'false',
  }
  const env = { ...cleanEnvironment(['claude'], model.url), ...teams }
  const claude = spawn('claude', ['-p', '--verbose', '--output-format=stream-json'], { cwd, env })
  claude.stdin.end('Hello')
  const lines = (await text(claude.stdout))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  const listed = lines.find((line) => line.subtype === 'init').slash_commands
  assert.equal(
    ['migrate', 'research', 'review-pr'].filter((name) => !listed.includes(name)),
    [],
  )

  const { tools } = JSON.parse(model.bodies.find((body) => body.includes('"input_schema"')))
  const schemaOf = (tool) => tools.find(({ name }) => name === tool).input_schema
  const { model: models, mode: modes } = schemaOf('Agent').properties
  const member = (props) =>
    compile(`<Teammate worker={licences} description="d" prompt="p" ${props} />`, 'claude-code')
  const choices = [
    ...models.enum.map((it) => member(`model="${it}"`)),
    ...modes.enum.map((it) => member(`mode="${it}"`)),
  ]
  const built = readdirSync(join(cwd, '.claude/commands')).map((name) =>
    read(cwd, '.claude/commands', name),
  )
  const calls = [...built, ...choices].flatMap(callsIn)
  const ajv = new Ajv2020({ strict: false })
  for (const [tool, input] of calls)
    assert.ok(
      ajv.validate(schemaOf(tool), input),
      `${tool}: ${ajv.errorsText()} in ${JSON.stringify(input)}`,
    )
  assert.equal([...new Set(calls.map(([tool]) => tool))].sort(), [
    'Agent',
    'SendMessage',
    'TaskCreate',
    'TaskUpdate',
  ])
  assert.not(ajv.validate(schemaOf('Agent'), { name: 'no prompt' }))
})

test('the research example runs to its end in the browser', async () => {
  const repo = makeRepo({ '.baton/workflows/research.tsx': read(examples, 'research.tsx') })
  const script = {
    'Describe the code': [say('It polls.')],
    'Find what was tried': [say('It once pushed.')],
    'Give two or three': [say('Push again.')],
  }
  const { server, model } = await serveWithModel(script, ['claude'], {}, { repo })
  const page = await pageAt(server, '/workflows')
  const card = page.getByRole('region', { name: 'research' })
  await card.locator('[data-node-id=task-3]').waitFor()
  await button(card, 'Copy the Markdown').click()
  await button(card, 'Copied').waitFor()
  await screenshot(page, 'team')
  const { stdout } = await runBaton(['build', '.baton/workflows/research.tsx', '--dry-run'], {
    cwd: repo,
  })
  assert.is(await page.evaluate(() => navigator.clipboard.readText()), stdout)

  const { id } = await server.create('Poll or push, for $& money?')
  await page.goto(`${server.url}/tasks/${id}`)
  await page.getByLabel('Agent or workflow').selectOption({ label: 'research (workflow)' })
  await button(page, 'Start').click()
  await showsStatus(page, 'completed')
  await page
    .getByRole('region', { name: 'Phases' })
    .getByText('[Shutdown] Shutdown requested')
    .waitFor()
  await screenshot(page, 'team-run')
  assert.equal(
    (await phasesOf(server, id)).map((it) => it.phaseName),
    ['How it works today', 'How it came to be', 'Recommend', 'Shutdown'],
  )
  const { agentChain } = await server.task(id)
  assert.equal(
    agentChain.map((it) => it.agentName),
    ['explorer', 'explorer', 'planner'],
  )
  assert.match(
    agentChain[2].input,
    /^You weigh evidence[^]*recommend one: Poll or push, for \$& money\?[^]*It polls\.[^]*It once pushed\.$/,
  )
  assert.equal(
    model.requests.map((it) => [/haiku|opus/.exec(it.model)[0], it.tools.includes('Write')]),
    [
      ['haiku', false],
      ['haiku', false],
      ['opus', false],
    ],
  )
})

test('a member with no task runs once, an unowned task goes to the default, and an unknown type stops the start', async () => {
  const echo = ({ input, say: print }) => print(input)
  const server = await startServer({ agents: { developer: echo, poet: echo } })
  const source = (
    type,
  ) => `import { defineTask, defineWorker, ShutdownSequence, TaskDef, Teammate } from 'baton-orchestrator/tsx'
    const [a, b, c] = ['A', 'B', 'C'].map((it) => defineTask(it))
    export default () => <><ShutdownSequence workers={[]} /><TaskDef task={c} blockedBy={[a, b]} prompt="c" /><TaskDef task={b} blockedBy={[a]} prompt="b" />
      <TaskDef task={a} prompt="a" /><Teammate worker={defineWorker('w', '${type}')} description="d" prompt="alone" /></>`
  writeFiles(server.repo, {
    '.baton/workflows/good.tsx': source('poet'),
    '.baton/workflows/bad.tsx': source('nobody'),
  })
  const { id } = await server.create()
  const refused = await server.send('POST', `/tasks/${id}/start`, { workflow: 'bad' })
  assert.equal([refused.status, /no agent named "nobody"/.test(refused.body.detail)], [422, true])
  await server.post(id, 'start', { workflow: 'good', prompt: 'In verse' })
  const { agentChain } = await server.reach(id, 'completed')
  assert.equal(
    agentChain.map((it) => `${it.agentName} ${it.input.split('\n')[0]}`),
    ['poet alone', 'developer a', 'developer b', 'developer c'],
  )
  assert.ok(agentChain.every((it) => it.input.includes('In verse')))
  assert.is((await phasesOf(server, id)).at(-1).phaseName, 'Shutdown')
})

test.run()
