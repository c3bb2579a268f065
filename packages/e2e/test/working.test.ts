// The server's part in working with an agent, whatever its program.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { git, makeRepo, read, writeFiles } from '@baton/testkit/scratch'
import { serverSuite, signalled, startServer } from '@baton/testkit/server'

const test = serverSuite('working')

/** Writes and commits a file for each "make NAME" in its newest message, and echoes its prompt. */
const maker = ({ fs, childProcess, input, say }) => {
  const name = [...input.matchAll(/make (\w+)/g)].at(-1)?.[1]
  if (name) {
    fs.writeFileSync(`${name}.txt`, name)
    childProcess.execSync(
      `git add ${name}.txt && git -c user.name=A -c user.email=a@localhost commit -qm ${name}`,
    )
  }
  say(`Made ${name}.`)
}

const isAtRest = (task) => task.status.type === 'waiting' && !task.busy

const chatWith = async (server, agentName, prompt) => {
  const id = await server.start(agentName, { prompt })
  const { worktree } = await server.reach(id, isAtRest)
  const tell = async (text) => (
    await server.post(id, 'messages', { text }),
    server.reach(id, isAtRest)
  )
  const changed = async (query) =>
    (await server.ok('GET', `/tasks/${id}/diff${query}`)).files.map(({ path }) => path)
  return { id, worktree, tell, changed }
}

test('a rewind takes back files and commits, loses nothing, outlives a kill, and can be undone', async () => {
  const server = await startServer({ agents: { maker } })
  const { id, worktree, tell, changed } = await chatWith(server, 'maker', 'make a')
  const { seq } = await tell('make b')
  for (const [body, status] of [
    [{ handoffIndex: 2 }, 422],
    [{ handoffIndex: -1 }, 400],
  ])
    assert.is((await server.send('POST', `/tasks/${id}/rewind`, body)).status, status)
  assert.is((await server.send('DELETE', `/tasks/${id}/rewind`)).status, 409)
  assert.equal(
    (await server.history(id)).filter((it) => it.seq > seq),
    [],
  )

  writeFiles(worktree, { 'mine.txt': 'by hand' })
  await server.post(id, 'rewind', { handoffIndex: 1 })
  // The same request again changes nothing, so one undo takes both back.
  const { rewind } = await server.post(id, 'rewind', { handoffIndex: 1 })
  assert.equal(
    [git(worktree, 'log', '--format=%s'), git(worktree, 'status', '--short')],
    ['a\nBegin', ''],
  )
  assert.is(git(server.repo, 'show', `${rewind.kept}:mine.txt`), 'by hand')
  assert.ok(git(server.repo, 'for-each-ref', '--points-at', rewind.kept))

  await server.restart('SIGKILL')
  const { agentChain } = await tell('make c')
  assert.equal(
    [/make a/.test(agentChain[2].input), /make b|mine/.test(agentChain[2].input)],
    [true, false],
  )
  assert.equal(
    [await changed(''), await changed('?handoffIndex=1')],
    [['a.txt', 'c.txt'], ['b.txt']],
  )

  const undone = await server.ok('DELETE', `/tasks/${id}/rewind`)
  assert.equal(
    undone.agentChain.map((it) => it.rewound),
    [false, false, true],
  )
  assert.equal(await changed(''), ['a.txt', 'b.txt', 'mine.txt'])

  await server.post(id, 'rewind', { handoffIndex: 1 })
  await server.post(id, 'merge')
  assert.equal(git(server.repo, 'ls-files').split('\n'), ['README.md', 'a.txt'])
})

test('edits by hand go on record, the agent is told once, and no handoff gets the credit', async () => {
  const asker = async ({ fs, tool, turn, done }) => {
    fs.writeFileSync(`turn-${turn}.txt`, 'agent')
    await (turn === 1 ? tool('ask_user', { questions: ['Sure?'] }) : done())
  }
  const server = await startServer({ agents: { maker, asker } })
  const { id, worktree, tell, changed } = await chatWith(server, 'maker', 'make a')
  writeFiles(worktree, { 'mine.txt': 'by hand' })
  await server.ok('GET', `/tasks/${id}/export`)
  assert.match((await tell('make b')).agentChain[1].input, /by hand[^]*mine\.txt/)
  await tell('make c')
  const edits = (await server.history(id)).filter((it) => it.eventType === 'edited_by_hand')
  assert.equal(
    edits.map(({ data }) => data.files),
    ['mine.txt'],
  )
  assert.equal(
    [await changed('?handoffIndex=0'), await changed('?handoffIndex=1')],
    [['a.txt'], ['b.txt']],
  )

  // The same holds between two turns of one handoff.
  const other = await server.start('asker')
  writeFiles((await server.reach(other, 'awaiting_input')).worktree, { 'mine.txt': 'by hand' })
  await server.post(other, 'answers', { answers: ['Yes'] })
  const [handoff] = (await server.reach(other, 'completed')).agentChain
  const { files } = await server.ok('GET', `/tasks/${other}/diff?handoffIndex=0`)
  assert.equal(
    [files.map(({ path }) => path), handoff.changed.files.length],
    [['turn-1.txt', 'turn-2.txt'], 2],
  )
})

test('a nested agent that cannot be steered gets the message next, once, also after a kill', async () => {
  const lead = ({ turn, handOff, done }) => (turn === 1 ? handOff('slow') : done())
  const slow = async ({ turn, signal, waitFor, done }) => {
    if (turn > 1) return done()
    signal('began')
    await waitFor('never')
  }
  const server = await startServer({ agents: { lead, slow } })
  const id = await server.start('lead')
  await signalled(server, 'began')
  await server.post(id, 'messages', { text: 'Not that file, otter', when: 'now' })
  await server.restart('SIGKILL')
  const { agentChain } = await server.reach(id, 'completed')
  const told = agentChain.map(
    (it) => it.followUps.filter(({ input }) => input.includes('otter')).length,
  )
  assert.equal(told, [0, 1])
})

test('an interrupt keeps the files, sends what is queued at once, and is refused when nothing runs', async () => {
  const slow = async ({ fs, input, say, signal, waitFor }) => {
    if (input.includes('otter')) return say('Heard.')
    fs.writeFileSync('half.txt', 'half')
    signal('began')
    await waitFor('never')
  }
  const server = await startServer({ agents: { slow } })
  const id = await server.start('slow')
  await signalled(server, 'began')
  assert.is((await server.send('POST', `/tasks/${id}/rewind`, { handoffIndex: 0 })).status, 409)
  await server.post(id, 'messages', { text: 'Stop, otter' })
  await server.post(id, 'interrupt')
  const { worktree, agentChain } = await server.reach(id, 'no_report')
  assert.equal([agentChain.at(-1).output, read(worktree, 'half.txt')], ['Heard.', 'half'])
  assert.is((await server.send('POST', `/tasks/${id}/interrupt`, {})).status, 409)
})

test('files are offered from the folder of the task, and what a program lacks is refused by name', async () => {
  const repo = makeRepo({ 'shop/cart.ts': '', 'other/cart.ts': '', '.gitignore': '*.log\n' })
  const server = await startServer({ agents: { maker }, repo })
  const { id } = await server.create('A task', join(repo, 'shop'))
  const offered = async () => (await server.ok('GET', `/tasks/${id}/files?q=car`)).items
  assert.equal(await offered(), [{ path: 'cart.ts' }])

  const refusal = async (path, body) => {
    const reply = await server.send('POST', path, body)
    return `${reply.status} ${reply.body.detail}`
  }
  const start = (choice) => refusal(`/tasks/${id}/start`, { agentName: 'maker', ...choice })
  assert.match(await start({ provider: 'nobody' }), '422 "nobody" is not a provider')
  assert.match(await start({ provider: 'codex' }), '422 Codex is not installed')
  assert.match(await start({ provider: 'acp' }), '422 The provider acp needs a command')
  assert.match(await start({ effort: 'high' }), '422 command has no effort "high"')
  assert.match(
    await refusal('/tasks/adopt', { provider: 'command', sessionId: 'x' }),
    '422 Baton cannot read',
  )
  assert.is((await server.send('GET', '/providers/nobody/models')).status, 404)
  assert.is((await server.task(id)).handoffCount, 0)

  await server.post(id, 'start', { agentName: 'maker', prompt: 'make car', model: 'small' })
  const { worktree, agentChain } = await server.reach(id, isAtRest)
  writeFiles(worktree, { 'shop/car.log': '' })
  assert.equal(await offered(), [{ path: 'car.txt' }, { path: 'cart.ts' }])
  assert.not(existsSync(join(repo, 'shop/car.txt')))
  const { lastChoice } = await server.ok('GET', `/repo?path=${encodeURIComponent(repo)}`)
  assert.equal([agentChain[0].model, lastChoice.model], ['small', 'small'])
  assert.equal(await server.ok('GET', `/tasks/${id}/commands`), { items: [] })
  assert.match(await refusal(`/tasks/${id}/attach`, {}), '409')
})

test.run()
