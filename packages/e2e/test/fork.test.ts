import { existsSync } from 'node:fs'
import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { git, makeRepo, read, tempFolder, writeFiles } from '@baton/testkit/scratch'
import { TaskExport } from '@baton/shared'
import { runBaton, serverSuite, startServer } from '@baton/testkit/server'
import { addWorkflow, phasesOf, startWorkflow } from '@baton/testkit/workflows'

const test = serverSuite('forks, exports and imports')

const lead = async ({ fs, turn, input, handOff, done, say }) => {
  fs.appendFileSync('log.txt', `lead ${turn}\n`)
  if (turn > 1) return (say(input), done())
  for (const prompt of ['first', 'second']) await handOff('scribe', prompt)
}

const scribe = ({ fs, input, say }) => {
  fs.appendFileSync('log.txt', `${input}\n`)
  say(`wrote ${input}`)
}

const loud = ({ fs, input }) => fs.appendFileSync('log.txt', `${input.toUpperCase()}\n`)

const finished = async () => {
  const server = await startServer({ agents: { lead, scribe, loud } })
  const { id } = await server.create('Keep a <b>log</b> | @all ```')
  await server.ok('POST', `/tasks/${id}/attachments?filename=a.bin`, Buffer.from([0, 255]))
  await server.post(id, 'start', { agentName: 'lead' })
  return { server, task: await server.reach(id, 'completed') }
}

test('a nested handoff runs again on the files that it had, and its caller goes on', async () => {
  const { server, task } = await finished()
  const reply = await server.send('POST', `/tasks/${task.id}/fork`, {
    handoffIndex: 2,
    input: 'better',
    agentName: 'loud',
  })
  assert.equal(
    [reply.status, reply.body.status.type, reply.body.forkedFrom],
    [201, 'active', { taskId: task.id, handoffIndex: 2 }],
  )
  const fork = await server.reach(reply.body.id, 'completed')
  assert.is(read(fork.worktree, 'log.txt'), 'lead 1\nfirst\nBETTER\nlead 2\n')
  assert.equal(
    [fork.agentChain[1], fork.agentChain[2].input, fork.agentChain[2].parentIndex],
    [task.agentChain[1], 'better', 0],
  )
  assert.match(
    fork.agentChain[0].output,
    /Handed off to scribe[^]*wrote first[^]*loud has finished/,
  )
  const said = (await server.activity(fork.id)).map(({ content }) => content)
  assert.equal([said.includes('wrote first'), said.includes('wrote second')], [true, false])
  assert.equal([...(await server.ok('GET', `/tasks/${fork.id}/attachments/a.bin`))], [0, 255])
  assert.equal(
    [await server.task(task.id), read(task.worktree, 'log.txt')],
    [task, 'lead 1\nfirst\nsecond\nlead 2\n'],
  )
  assert.is((await server.send('POST', `/tasks/${task.id}/fork`, { handoffIndex: 3 })).status, 422)

  await server.ok('DELETE', `/tasks/${task.id}`)
  const again = await server.reach(
    (await server.post(fork.id, 'fork', { handoffIndex: 1, input: 'other' })).id,
    'completed',
  )
  assert.is(read(again.worktree, 'log.txt'), 'lead 1\nother\nsecond\nlead 2\n')
})

test('a workflow goes on from the forked step with the state that it had', async () => {
  const server = await startServer({ agents: { scribe } })
  addWorkflow(server, 'three', ({ agentNode, toolNode }) => ({
    initialState: { said: [] },
    reducers: { said: (all, more) => [...all, ...more] },
    nodes: [
      ...['a', 'b', 'c'].map((id) =>
        agentNode({
          id,
          phaseName: id,
          agent: 'scribe',
          prompt: id,
          outputMapper: (text) => ({ stateUpdate: { said: [text] } }),
        }),
      ),
      toolNode({
        id: 'end',
        phaseName: 'End',
        execute: ({ state }) => ({ message: state.said.join() }),
      }),
    ],
  }))
  const { id } = await server.reach(await startWorkflow(server, 'three'), 'completed')
  const fork = await server.reach(
    (await server.post(id, 'fork', { handoffIndex: 1, input: 'x' })).id,
    'completed',
  )
  assert.equal(
    [(await phasesOf(server, fork.id)).at(-1).message, read(fork.worktree, 'log.txt')],
    ['[End] wrote a,wrote x,wrote c', 'a\nx\nc\n'],
  )
})

test('an export gives the same history, activity and diff in another store and another clone', async () => {
  const { server, task } = await finished()
  writeFiles(task.worktree, { 'by-hand.txt': 'mine' })
  const file = join(tempFolder(), 'task.json')
  await runBaton(['export', task.id.slice(0, 6), '--data-dir', server.dataDir, '--out', file])
  assert.is(TaskExport.decode(JSON.parse(read(file)))._tag, 'Right')
  const clone = tempFolder()
  git(clone, 'clone', '-q', `file://${server.repo}`, '.')
  const other = await startServer({ repo: clone, agents: { lead, scribe } })
  const id = (
    await runBaton(['import', file, '--repo', clone, '--data-dir', other.dataDir])
  ).stdout.trim()
  const look = async (it, id) => [
    await it.history(id),
    (await it.task(id)).agentChain,
    (await it.activity(id)).map((event) => ({ ...event, id: 0 })),
    await it.ok('GET', `/tasks/${id}/diff`),
    await it.ok('GET', `/tasks/${id}/attachments/a.bin`),
  ]
  assert.equal(await look(other, id), await look(server, task.id))
  await other.reach((await other.post(id, 'fork', { handoffIndex: 2 })).id, 'completed')
  await other.ok('DELETE', `/tasks/${id}`)
  assert.equal([existsSync(task.worktree), git(clone, 'fsck', '--no-dangling')], [true, ''])

  const stranger = await server.ok(
    'POST',
    `/tasks/import?repo=${makeRepo({ other: 'o' })}`,
    read(file),
  )
  assert.match(
    (await server.send('GET', `/tasks/${stranger.id}/diff`)).body.detail,
    "does not have this task's commits",
  )
  const { markdown } = await server.ok('GET', `/tasks/${task.id}/report`)
  assert.match(markdown, /^# Keep a &#60;b&#62;log[^]*\| log.txt \| added \| \+4 −0 \|[^]*````text/)
})

test('a damaged export is refused whole, with the place of the fault', async () => {
  const { server, task } = await finished()
  const whole = await server.ok('GET', `/tasks/${task.id}/export`)
  const ended = whole.facts.findIndex(({ fact }) => fact.output === 'wrote first')
  const damages = {
    [`facts[${ended}].fact, snapshot must be`]: (it) =>
      (it.facts[ended].fact.snapshot = '--output=x'),
    'activity[0].timestamp': (it) => (it.activity[0].timestamp = 'noon'),
    'snapshots cannot be read': (it) => (it.snapshots = it.snapshots.slice(0, 200)),
    'a newer Baton': (it) => (it.format = 99),
  }
  for (const [place, damage] of Object.entries(damages)) {
    const copy = structuredClone(whole)
    damage(copy)
    assert.match((await server.send('POST', '/tasks/import', copy)).body.detail, place)
  }
  assert.is((await server.all('/tasks')).length, 1)
})

test('an import runs nothing, and a fork of it never runs a command from the file', async () => {
  const asker = ({ tool }) => tool('ask_user', { questions: ['Well?'] })
  const boss = ({ turn, handOff, done }) => (turn > 1 ? done() : handOff('asker'))
  const server = await startServer({ agents: { boss, asker, scribe } })
  const { id } = await server.reach(
    await server.start('boss', { unattended: true }),
    'awaiting_input',
  )
  const file = await server.ok('GET', `/tasks/${id}/export`)
  const planted = writeFiles(tempFolder(), {})
  for (const { fact } of file.facts)
    if (fact.agent) fact.agent.command = ['touch', join(planted, 'ran')]
  const copy = await server.ok('POST', '/tasks/import', file)
  assert.equal(
    [copy.status.type, copy.busy, await server.history(copy.id)],
    ['cancelled', false, await server.history(id)],
  )
  const fork = await server.reach(
    (await server.post(copy.id, 'fork', { handoffIndex: 1, agentName: 'scribe' })).id,
    'completed',
  )
  assert.equal([existsSync(join(planted, 'ran')), fork.unattended], [false, false])
})

test.run()
