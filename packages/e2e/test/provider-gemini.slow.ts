import { existsSync } from 'node:fs'
import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { call, hang, say, TOKENS } from '@baton/testkit/model'
import { makeRepo, until } from '@baton/testkit/scratch'
import { conformance, serveWithModel } from './support/conformance.js'
import { gemini } from './support/programs/gemini.js'
import { birdServer, spotBird } from './support/bird-server.js'

const test = conformance('gemini')

test("its plan is a question, and the repository's hook, MCP server and skill work", async () => {
  const hook = { type: 'command', command: 'touch hooked.txt' }
  const settings = {
    hooks: { BeforeAgent: [{ hooks: [hook] }] },
    mcpServers: { birds: { command: 'node', args: ['birds.cjs'] } },
  }
  const repo = makeRepo({
    'birds.cjs': birdServer,
    '.gemini/settings.json': JSON.stringify(settings),
    '.agents/skills/survey/SKILL.md': '---\nname: survey\ndescription: Counts\n---\nCount twice.\n',
  })
  const { model, server } = await serveWithModel(
    {
      'the marsh': [
        call('activate_skill', { name: 'survey' }),
        call('enter_plan_mode', {}),
        gemini.write('plan.md', 'Walk the dyke.'),
        call('exit_plan_mode', { plan_filename: 'plan.md' }),
        spotBird,
        say('Surveyed.'),
      ],
    },
    ['gemini'],
    { worker: { provider: 'gemini', model: gemini.pick.model } },
    { repo },
  )
  const id = await server.start('worker', { prompt: '/survey the marsh', expand: true })
  assert.match((await server.reach(id, 'awaiting_input')).status.questions[0], 'Walk the dyke')
  await server.post(id, 'answers', { answers: ['Approve'] })

  // Approving a plan allows nothing else.
  const { permissions } = await server.reach(id, 'permission')
  assert.match(permissions[0].tool, 'spot')
  await server.post(id, `permissions/${permissions[0].permissionId}`, { decision: 'once' })
  const { worktree } = await server.reach(id, 'no_report')
  assert.match(model.bodies.at(-1), /Count twice[^]*a bittern/)
  assert.is(model.requests[0].model, gemini.pick.model)
  assert.ok(existsSync(join(worktree, 'hooked.txt')))
  const said = (await server.activity(id)).filter(({ type }) => type === 'text')
  assert.is(said.map(({ content }) => content).join(''), 'Surveyed.')

  const calls = model.requests.length
  await server.post(id, 'messages', { text: '/about', expand: true })
  const { agentChain } = await server.reach(id, (task) => task.agentChain[1]?.outcome)
  assert.match(agentChain[1].output, 'Version')
  assert.is(model.requests.length, calls)
})

test('an interrupt during a model call keeps the prompt, the instructions and the tool calls', async () => {
  const { model, server } = await serveWithModel(
    {
      'Begin, heron': [gemini.write('a.txt', 'only-in-a-call'), hang()],
      'Go on': [say('Going on.')],
    },
    ['gemini'],
    { worker: { provider: 'gemini' } },
  )
  const id = await server.start('worker', { prompt: 'Begin, heron' })
  await until(() => model.requests.length === 2)
  const { usage } = await server.post(id, 'interrupt')
  assert.is(usage.inputTokens, TOKENS.input)
  await server.post(id, 'messages', { text: 'Go on' })
  await server.reach(id, 'no_report')
  assert.match(model.bodies.at(-1), /You are worker[^]*heron[^]*only-in-a-call[^]*Go on/)
})

test.run()
