import { spawn } from 'node:child_process'
import * as assert from 'uvu/assert'
import { baton, hang, say, startModel } from '@baton/testkit/model'
import { cleanEnvironment } from '@baton/testkit/programs'
import { isAlive, read, until } from '@baton/testkit/scratch'
import { afterTest, serverSuite, signalled, startServer } from '@baton/testkit/server'

const test = serverSuite('recovery')

/** Leaves children that ignore SIGTERM: one with only its group, one with only its marker. */
const stubborn = async ({ fs, childProcess, turn, input, signal, waitFor, done }) => {
  if (turn > 1) return done()
  fs.writeFileSync('half.txt', 'half done')
  process.on('SIGTERM', () => {})
  const code = "process.on('SIGTERM', () => {}); process.send('up'); setInterval(() => {}, 1e6)"
  const pids = [process.pid]
  for (const options of [{ env: {} }, { detached: true }]) {
    const child = childProcess.spawn(process.execPath, ['-e', code], {
      ...options,
      stdio: ['ignore', 1, 2, 'ipc'],
    })
    await new Promise((resolve) => child.once('message', resolve))
    pids.push(child.pid)
  }
  signal('pids', JSON.stringify(pids))
  await waitFor('go')
  if (input === 'report') await done()
  process.exit(0)
}

const waiter = async ({ turn, signal, waitFor, done }) => {
  signal(`turn ${turn}`)
  await waitFor('go')
  await done()
}

const reasons = (task, index = 0) => task.agentChain[index].followUps.map(({ reason }) => reason)

const startStubborn = async (body) => {
  const server = await startServer({ agents: { stubborn } })
  const id = await server.start('stubborn', body)
  const pids = JSON.parse(await signalled(server, 'pids'))
  assert.equal(pids.map(isAlive), [true, true, true])
  return { server, id, pids }
}

test('after kill -9 the leftovers end, the files stay and the handoff goes on', async () => {
  const { server, id, pids } = await startStubborn()
  const bystander = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1e6)'])
  afterTest(() => bystander.kill())
  await server.restart('SIGKILL')
  assert.equal([pids.filter(isAlive), isAlive(bystander.pid)], [[], true])
  const task = await server.reach(id, 'completed')
  assert.equal([task.agentChain.length, reasons(task)], [1, ['restart']])
  assert.match(JSON.stringify(await server.activity(task.id)), 'This turn was cut off')
  assert.match(task.agentChain[0].followUps[0].input, 'A task')
  assert.is(read(task.worktree, 'half.txt'), 'half done')
})

test('leftovers end even when the program itself exited while the server was down', async () => {
  const { server, pids } = await startStubborn()
  await server.run.stop('SIGKILL')
  server.signal('go')
  await until(() => !isAlive(pids[0]))
  await server.boot()
  assert.equal(pids.filter(isAlive), [])
})

test('a cancel leaves no process, and answers with the closed handoff', async () => {
  const { server, id, pids } = await startStubborn()
  const task = await server.post(id, 'cancel')
  assert.equal(
    [task.status.type, task.agentChain[0].outcome, pids.filter(isAlive)],
    ['cancelled', 'cancelled', []],
  )
  assert.is.not(task.agentChain[0].snapshots.after, task.agentChain[0].snapshots.before)
})

test('a normal finish leaves no process, though its children hold the pipe', async () => {
  const { server, id, pids } = await startStubborn({ prompt: 'report' })
  server.signal('go')
  await server.reach(id, 'completed')
  assert.equal(pids.filter(isAlive), [])
})

test('a handoff call recorded just before the crash runs once', async () => {
  const lead = async ({ turn, handOff, signal, waitFor, done }) => {
    if (turn > 1) return done()
    await handOff('helper')
    signal('called')
    await waitFor('never')
  }
  const helper = ({ fs }) => fs.appendFileSync('runs.txt', 'ran\n')
  const server = await startServer({ agents: { lead, helper } })
  const id = await server.start('lead')
  await signalled(server, 'called')
  await server.restart('SIGKILL')
  const task = await server.reach(id, 'completed')
  assert.equal(
    [task.agentChain.length, reasons(task), read(task.worktree, 'runs.txt')],
    [2, ['handoff_result'], 'ran\n'],
  )
})

test('three crashes wait for the user, and Ctrl-C stops cleanly without counting', async () => {
  const server = await startServer({ agents: { waiter } })
  const id = await server.start('waiter')
  const { token } = server
  for (const [at, signal] of ['SIGKILL', 'SIGINT', 'SIGKILL', 'SIGINT', 'SIGKILL'].entries()) {
    await signalled(server, `turn ${at + 1}`)
    const { code } = await server.run.stop(signal)
    assert.is(code, signal === 'SIGINT' ? 0 : null)
    await server.boot()
  }
  assert.equal(reasons(await server.reach(id, 'interrupted')), Array(4).fill('restart'))
  server.signal('go')
  await server.post(id, 'resume')
  assert.equal([(await server.reach(id, 'completed')).agentChain.length, server.token], [1, token])
})

test('Claude Code continues its own conversation after a crash', async () => {
  const model = await startModel({
    'Remember the heron': [baton('ask_user', { questions: ['Sure?'] }), say('Asked.')],
    'The user has answered': [
      (request) =>
        server.crashed
          ? baton('report_completion', { status: 'complete', summary: 'ok' })(request)
          : hang()(),
      say('Done.'),
    ],
  })
  afterTest(model.stop)
  const server = await startServer({ env: cleanEnvironment(['claude'], model.url) })
  const id = await server.start('developer', { prompt: 'Remember the heron' })
  await server.reach(id, 'awaiting_input')
  await server.post(id, 'answers', { answers: ['Yes'] })
  await until(() => model.requests.at(-1).cue === 'The user has answered')
  server.crashed = true
  await server.restart('SIGKILL')
  const task = await server.reach(id, 'completed')
  assert.equal(reasons(task), ['answers', 'restart'])
  assert.not.match(task.agentChain[0].followUps[1].input, 'heron')
  assert.ok(model.requests.at(-1).messages.some(({ text }) => text.includes('Remember the heron')))
})

test.run()
