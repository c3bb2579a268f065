import { execFileSync } from 'node:child_process'
import { mkdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import * as assert from 'uvu/assert'
import { isAlive, makeRepo, read, tempFolder, writeFiles } from '@baton/testkit/scratch'
import { serverSuite, signalled, startServer } from '@baton/testkit/server'
import { addWorkflow, phasesOf, startWorkflow } from '@baton/testkit/workflows'

const test = serverSuite('workflows in the server')

const root = fileURLToPath(new URL('../../..', import.meta.url))
const [fixExample, countExample] = [
  ...read(root, 'docs/workflows.md').matchAll(/^```ts\n([^]*?)^```/gm),
].map((it) => it[1])

test("the manual's workflow runs, saved with CRLF and a byte-order mark", async () => {
  const developer = ({ fs, say }) => {
    fs.writeFileSync('a.test.js', '')
    say('{"summary": "Mended."}')
  }
  const repo = makeRepo({
    'a.test.js': 'process.exit(1)',
    '.baton/workflows/fix.ts': `\ufeff${fixExample.replaceAll('\n', '\r\n')}`,
  })
  const server = await startServer({ repo, agents: { developer } })
  const id = await startWorkflow(server, 'fix')
  assert.equal((await server.reach(id, 'awaiting_input')).status.questions, [
    'The tests pass. Mended. Is that all?',
  ])
  await server.restart('SIGKILL')
  await server.post(id, 'messages', { text: 'yes' })
  await server.reach(id, 'completed')
  const phases = await phasesOf(server, id)
  assert.equal(
    phases.map((it) => it.message),
    ['[Test] node --test failed with code 1.', '[Fix] Mended.', '[Test] node --test passed.'],
  )
  assert.equal(
    [phases[1].events.map((it) => it.type), phases[1].handoffIndexes],
    [['agent_spawn', 'text', 'agent_complete'], [0]],
  )
})

test("the manual's library example runs under plain Node's resolution", () => {
  const cwd = writeFiles(tempFolder(), { 'count.mts': countExample })
  mkdirSync(join(cwd, 'node_modules'))
  symlinkSync(root, join(cwd, 'node_modules/baton-orchestrator'))
  execFileSync(
    join(root, 'node_modules/.bin/esbuild'),
    ['count.mts', '--outfile=count.mjs', '--log-level=error'],
    { cwd },
  )
  assert.is(
    execFileSync(process.execPath, ['count.mjs'], { cwd }).toString(),
    'running [One] Completed. One\ncompleted [Two] Completed. One,Two\n',
  )
})

test('every event lands in its own phase, and an unnamed node gets one only if it shows something', async () => {
  const server = await startServer({
    agents: { developer: ({ input, say }) => say(`Did ${input}`) },
  })
  addWorkflow(server, 'fan', ({ toolNode, agentNode }) => ({
    nodes: [
      toolNode({
        id: 'first',
        phaseName: 'First',
        execute: ({ emit }) => {
          for (let n = 0; n < 60; n++) emit({ type: 'progress', content: 'é'.repeat(900) })
          return { goto: ['a', 'b', 'quiet'], signals: ['halfway'] }
        },
      }),
      ...['a', 'b'].map((id) =>
        agentNode({ id, agent: 'developer', prompt: id, outputMapper: () => ({ goto: [] }) }),
      ),
      toolNode({ id: 'quiet', execute: () => console.log('printed') }),
    ],
  }))
  const { id } = await server.reach(await startWorkflow(server, 'fan'), 'completed')
  const [first, ...others] = await phasesOf(server, id)
  assert.equal(
    [first.eventCount, first.events.length, first.events[0].content.length],
    [60, 50, 500],
  )
  assert.is((await server.activity(id, '?phaseIndex=0'))[59].content.length, 900)
  assert.equal(
    others.map((it) => [it.phaseIndex, it.phaseName, it.events[1].content, it.eventCount]),
    [
      [1, 'a', 'Did a', 3],
      [2, 'b', 'Did b', 3],
    ],
  )
  assert.ok((await server.history(id)).some((it) => it.data.types === 'halfway'))
})

test('a broken workflow affects itself alone, and names its file or its node', async () => {
  const server = await startServer()
  writeFiles(server.repo, {
    '.baton/workflows/syntax.ts': 'export default {\n  name: ]',
    '.baton/workflows/none.ts': 'export const a = 1',
  })
  addWorkflow(server, 'twins', () => ({
    nodes: [
      { id: 'a', execute() {} },
      { id: 'a', execute() {} },
    ],
  }))
  addWorkflow(server, 'exits', () => ({
    nodes: [{ id: 'leaver', execute: () => process.exit(0) }],
  }))
  addWorkflow(server, 'spins', () => ({
    nodes: [
      {
        id: 'spinner',
        execute() {
          for (;;);
        },
      },
    ],
  }))
  addWorkflow(server, 'throws', () => ({
    nodes: [{ id: 'late', execute: () => new Promise(() => setTimeout(() => JSON.parse('{'))) }],
  }))
  const { items, skipped } = await server.ok('GET', '/workflows')
  assert.equal(
    items.map((it) => it.name),
    ['ralph', 'exits', 'spins', 'throws'],
  )
  ;[
    'no workflow as its default export',
    `${server.repo}/.baton/workflows/syntax.ts:2:9`,
    'two nodes have the id "a"',
  ].forEach((it, at) => assert.match(skipped[at].reason, it))
  const refused = await server.send('POST', `/tasks/${(await server.create()).id}/start`, {
    workflow: 'twins',
  })
  assert.match(refused.body.detail, /twins.ts did not load: .*two nodes/)
  const causes = {
    spins: /"spinner".*endless loop/,
    exits: /"leaver".*process exited/,
    throws: /"late".*JSON/,
  }
  for (const [name, cause] of Object.entries(causes)) {
    const { id, status } = await server.reach(await startWorkflow(server, name), 'failed')
    assert.match(status.message, cause)
    assert.equal(
      (await phasesOf(server, id)).map((it) => [it.status, it.error]),
      [['error', status.message]],
    )
  }
})

test('a run keeps its version and its handoff through a crash, and resumes from a failed step', async () => {
  const developer = async ({ turn, signal, waitFor, say }) => {
    signal(`turn ${turn}`)
    await waitFor(turn === 1 ? 'never' : 'turn 1')
    say('Built')
  }
  const server = await startServer({ agents: { developer } })
  addWorkflow(server, 'w', ({ agentNode, toolNode, isSet }) => ({
    nodes: [
      agentNode({
        id: 'build',
        phaseName: 'Build',
        agent: 'developer',
        prompt: 'Build',
        outputMapper: (message) => ({ message }),
      }),
      toolNode({
        id: 'ship',
        phaseName: 'Ship',
        execute: () => {
          if (!isSet('mended')) throw new Error('No boat')
        },
      }),
    ],
  }))
  const id = await startWorkflow(server, 'w')
  await signalled(server, 'turn 1')
  addWorkflow(server, 'w', () => ({ nodes: [] }))
  await server.restart('SIGKILL')
  assert.is((await server.reach(id, 'failed')).status.message, 'The node "ship" failed: No boat')
  server.signal('mended')
  await server.post(id, 'resume')
  const { agentChain } = await server.reach(id, 'completed')
  assert.equal(
    agentChain.map((it) => it.followUps.map(({ reason }) => reason)),
    [['restart']],
  )
  assert.equal(
    (await phasesOf(server, id)).map((it) => [it.message, it.error]),
    [
      ['[Build] Built', null],
      ['[Ship] Completed.', null],
    ],
  )
})

test('a cancel ends its process, a budget holds its handoffs, and a message reaches the next', async () => {
  const server = await startServer({ agents: { developer: ({ say }) => say('ok') } })
  addWorkflow(server, 'w', ({ agentNode, signal, waitFor }) => ({
    nodes: [
      {
        id: 'wait',
        phaseName: 'Wait',
        execute: () => (signal('pid', `${process.pid}`), waitFor('go')),
      },
      ...['a', 'b'].map((id) => agentNode({ id, agent: 'developer', prompt: id })),
    ],
  }))
  const id = await startWorkflow(server, 'w', { budget: { maxHandoffs: 1 } })
  await signalled(server, 'pid')
  await server.post(id, 'cancel')
  assert.equal(
    [isAlive(Number(read(server.signals, 'pid'))), (await phasesOf(server, id))[0].status],
    [false, 'error'],
  )
  server.signal('go')
  await server.post(id, 'messages', { text: 'Mind the gap' })
  assert.match((await server.reach(id, 'budget')).agentChain[0].instructions, /Mind the gap$/)
  await server.post(id, 'resume', { budget: { maxHandoffs: 2 } })
  assert.equal(
    (await server.reach(id, 'completed')).agentChain.map((it) => it.input),
    ['a', 'b'],
  )
})

test("an untrusted repository's workflows do not load, and a wrong config or role is refused", async () => {
  const server = await startServer()
  const repo = makeRepo()
  addWorkflow({ repo }, 'w', ({ signal }) => signal('loaded'))
  assert.match((await server.ok('GET', `/workflows?repo=${repo}`)).skipped[0].reason, 'not trusted')
  assert.throws(() => read(server.signals, 'loaded'))
  const { id } = await server.create()
  const refusal = async (body) =>
    (await server.send('POST', `/tasks/${id}/start`, { workflow: 'ralph', ...body })).body.detail
  assert.match(await refusal({ agents: { cook: 'developer' } }), 'no role "cook"')
  assert.match(await refusal({ agents: { reviewer: 'nobody' } }), 'no agent named "nobody"')
  writeFiles(server.repo, { '.baton/config.json': '\ufeff{ "check": 5 }\r\n' })
  assert.match(await refusal(), /config.json is not valid: check must be a command line/)
})

test.run()
