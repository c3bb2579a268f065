import * as assert from 'uvu/assert'
import { baton, call, refuse, say, TOKENS } from '@baton/testkit/model'
import { git, read } from '@baton/testkit/scratch'
import { button, pageAt, screenshot, showsStatus } from '@baton/testkit/browser'
import { complete, programs, serveWithModel } from './support/conformance.js'
import { serverSuite } from '@baton/testkit/server'

const test = serverSuite('several vendors')
const { codex, gemini, 'claude-code': claude } = programs

test('one task goes through Claude Code, Codex and an ACP program, in one worktree', async () => {
  const { server, model } = await serveWithModel(
    {
      'Step one': [
        claude.write('one.txt', '1'),
        baton('handoff', { agentName: 'second', prompt: 'Step two' }),
        say('Passed on.'),
      ],
      'Step two': [
        codex.write('two.txt', '2'),
        baton('handoff', { agentName: 'third', prompt: 'Step three' }),
        say('Passed on.'),
      ],
      'Step three': [
        call('read_file', { file_path: 'two.txt' }),
        gemini.write('three.txt', '3'),
        complete,
        say('From Gemini.'),
      ],
      'third has finished': [complete, say('From Codex.')],
      'second has finished': [complete, say('From Claude.')],
    },
    ['claude', 'codex', 'gemini'],
    { second: { provider: 'codex' }, third: { provider: 'acp', command: ['gemini', '--acp'] } },
  )
  const task = await server.reach(
    await server.start('developer', { prompt: 'Step one' }),
    'completed',
  )
  const { agentChain } = task
  assert.equal(
    agentChain.map(({ provider, input, output, usage }) => [
      provider,
      input,
      output,
      usage.inputTokens / TOKENS.input,
      usage.outputTokens / TOKENS.output,
      usage.costUsd !== null,
    ]),
    [
      ['claude-code', 'Step one', 'From Claude.', 5, 5, true],
      ['codex', 'Step two', 'From Codex.', 5, 5, false],
      ['acp', 'Step three', 'From Gemini.', 4, 4, false],
    ],
  )
  assert.equal(
    [task.usage.inputTokens, task.usage.costUsd, task.costIncomplete],
    [14 * TOKENS.input, agentChain[0].usage.costUsd, true],
  )
  assert.match(agentChain[0].followUps[0].input, 'From Codex.')
  assert.is(
    model.requests
      .find((it) => it.cue === 'Step three' && it.step === 1)
      .messages.at(-1)
      .text.includes('2'),
    true,
  )
  assert.is(git(task.worktree, 'status', '--porcelain'), '?? one.txt\n?? three.txt\n?? two.txt')
})

const limited = (request) =>
  request.tools.includes('Bash')
    ? refuse(429, 'slow down', 'rate_limit_error')()
    : complete(request)

test('at a limit, a fallback takes over by itself, and any other agent by one click', async () => {
  const { server } = await serveWithModel(
    { 'A task': [limited, say('Codex did it.')] },
    ['claude', 'codex'],
    {
      careful: { fallback: 'spare' },
      spare: { provider: 'codex' },
    },
  )
  const outcomes = (task) => task.agentChain.map((it) => [it.agentName, it.outcome, it.output])
  const automatic = await server.reach(await server.start('careful'), 'completed')
  assert.equal(outcomes(automatic), [
    ['careful', 'cancelled', ''],
    ['spare', 'finished', 'Codex did it.'],
  ])
  const retries = (await server.activity(automatic.id)).filter((it) => it.type === 'progress')
  assert.match(retries[0].content, /is retrying \(1 of 10\): 429/)

  const id = await server.start('developer')
  const page = await pageAt(server, `/tasks/${id}`)
  await page.getByText('Baton tries again at').waitFor()
  await screenshot(page, 'quota')
  await button(page, 'Continue with another agent').click()
  await showsStatus(page, 'completed')
  assert.equal(outcomes(await server.task(id))[1], ['spare', 'finished', 'Codex did it.'])
})

test('a pause for a limit ends by itself, across a restart', async () => {
  const { server } = await serveWithModel(
    {
      'A task': [
        (request) => (server.isOver ? complete(request) : refuse(429, 'slow down')()),
        say('At last.'),
      ],
    },
    ['codex'],
    {},
  )
  const id = await server.start('developer')
  const { status } = await server.reach(id, 'quota')
  server.isOver = true
  await server.restart('SIGKILL')
  const [record] = (await server.reach(id, 'completed')).agentChain
  assert.equal([record.output, record.followUps.map((it) => it.reason)], ['At last.', ['quota']])
  assert.ok(record.followUps[0].at >= status.until)
})

test('a permission prompt shows the exact command, frees its place, and is voided by a restart', async () => {
  const command = `node -e "fs.writeFileSync('<b>.txt', 'ran')"`
  const { server } = await serveWithModel(
    { 'A task': [claude.run(command), complete, say('Ran it.')] },
    ['claude'],
    {},
    { args: ['--max-agents', '1'] },
  )
  const id = await server.start('developer')
  const first = (await server.reach(id, 'permission')).status.permissionId
  const unattended = await server.reach(
    await server.start('developer', { unattended: true }),
    'completed',
  )
  assert.is(read(unattended.worktree, '<b>.txt'), 'ran')
  await server.restart('SIGKILL')
  await server.reach(id, ({ status }) => status.permissionId && status.permissionId !== first)
  assert.is(
    (await server.send('POST', `/tasks/${id}/permissions/${first}`, { decision: 'once' })).status,
    409,
  )
  const page = await pageAt(server, `/tasks/${id}`)
  assert.is(
    await page
      .getByRole('form', { name: 'developer wants to use Bash' })
      .locator('pre')
      .textContent(),
    command,
  )
  await screenshot(page, 'permission')
  await button(page, 'Allow once').click()
  await showsStatus(page, 'completed')
  assert.is(read((await server.task(id)).worktree, '<b>.txt'), 'ran')
})

for (const [agentName, key, small, large] of [
  ['developer', 'maxTokens', 300, 1e6],
  ['developer', 'maxCostUsd', 0.002, 5],
  ['spare', 'maxTokens', 300, 1e6],
])
  test(`${key} stops ${agentName} in a turn that would never end, and raising it resumes`, async () => {
    const { server, model } = await serveWithModel(
      {
        'Go round': [
          (request) => (server.isOver ? say('Stopped.')() : baton('get_task', {})(request)),
        ],
      },
      ['claude', 'codex'],
      { spare: { provider: 'codex' } },
    )
    const id = await server.start(agentName, { prompt: 'Go round', budget: { [key]: small } })
    const { usage } = await server.reach(id, 'budget')
    assert.ok(
      key === 'maxTokens'
        ? usage.inputTokens + usage.outputTokens >= small
        : usage.costUsd >= small,
    )
    const calls = model.requests.length
    await server.post(id, 'resume', {
      budget: {
        [key]:
          (key === 'maxTokens' ? usage.inputTokens + usage.outputTokens : usage.costUsd) +
          small * 0.8,
      },
    })
    await server.reach(id, 'budget')
    assert.ok(model.requests.length >= calls + 2, 'it worked on, within what was added')
    server.isOver = true
    await server.post(id, 'resume', { budget: { [key]: large } })
    assert.is((await server.reach(id, 'no_report')).agentChain[0].output, 'Stopped.')
  })

test.run()
