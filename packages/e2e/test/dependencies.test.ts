// Tasks that wait for other tasks, splits, and races.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { serveLanding } from '@baton/testkit/landing'
import { git, read, tempFolder, until, writeFiles } from '@baton/testkit/scratch'
import { runBaton, serverSuite } from '@baton/testkit/server'

const test = serverSuite('dependencies and races')

const planner = ({ tool, input }) => {
  const tasks = [{ description: '{"a.txt": "a"}' }, { description: '{"b.txt": "b"}', after: [0] }]
  return tool('submit_plan', {
    summary: 'In two',
    tasks: input.includes('Split this job') ? tasks : [],
  })
}

test('a task begins from a base that has the work it needs, also after planning and a crash', async () => {
  const { server, begin, finish, describe } = await serveLanding({ agents: { planner } })
  const first = await finish({ 'a.txt': 'a' })
  const plain = await begin({ 'b.txt': 'b' }, { after: [first] })
  const { id: planned } = await server.ok('POST', '/tasks', {
    description: describe({ 'c.txt': 'c' }),
    after: [first],
  })
  await server.post(planned, 'plan')
  await server.reach(planned, 'planned')
  await server.post(planned, 'start', { agentName: 'builder' })
  const waiting = await server.reach(
    plain,
    ({ dependencies }) => dependencies[0].state === 'unlanded',
  )
  assert.equal([waiting.status.reason, waiting.base], ['dependency', null])

  const circle = await server.ok('POST', '/tasks', { description: 'Third', after: [plain] })
  const refused = await server.send('PUT', `/tasks/${plain}/after`, { after: [circle.id] })
  assert.equal([refused.status, /circle/.test(refused.body.detail)], [422, true])
  assert.is(
    (await server.send('POST', '/tasks', { description: 'x', after: ['nobody'] })).status,
    422,
  )

  await server.restart('SIGKILL')
  await server.post(first, 'merge')
  for (const [id, own] of [
    [plain, 'b.txt'],
    [planned, 'c.txt'],
  ]) {
    const { worktree } = await server.reach(id, 'completed')
    const { files } = await server.ok('GET', `/tasks/${id}/diff`)
    assert.equal([read(worktree, 'a.txt'), files.map(({ path }) => path)], ['a', [own]])
  }
})

test('a task that has landed still counts once it is deleted', async () => {
  const { server, finish, describe } = await serveLanding()
  const first = await finish({ 'a.txt': 'a' })
  const { id } = await server.ok('POST', '/tasks', { description: describe({}), after: [first] })
  await server.post(first, 'merge')
  await server.ok('DELETE', `/tasks/${first}`)
  await server.post(id, 'start', { agentName: 'builder' })
  assert.is(read((await server.reach(id, 'completed')).worktree, 'a.txt'), 'a')
})

test('when a task that it needs fails or is deleted, the user chooses', async () => {
  const { server, begin, finish } = await serveLanding()
  const [failing, doomed] = [
    await begin({ WAIT: 'go', FAIL: 'No' }),
    await finish({ 'a.txt': 'a' }),
  ]
  const id = await begin({ 'b.txt': 'b' }, { after: [failing, doomed] })
  assert.is((await server.send('POST', `/tasks/${id}/resume`, {})).status, 409)
  server.signal('go')
  await server.ok('DELETE', `/tasks/${doomed}`)
  await server.reach(id, ({ status }) => /has failed.*was deleted/.test(status.detail))
  assert.equal(
    (await server.all('/tasks?lane=attention')).map((it) => it.id),
    [id],
  )
  await server.post(id, 'resume')
  await server.reach(id, 'completed')
})

test("the planner's split, as the user has edited it, runs and lands in order", async () => {
  const { server, repo, trees } = await serveLanding({ agents: { planner } })
  const { id } = await server.ok('POST', '/tasks', {
    description: 'A big job',
    agentName: 'builder',
  })
  const cli = (...args) => runBaton(['split', id, ...args, '--data-dir', server.dataDir])
  const proposed = JSON.parse((await cli('--json')).stdout)
  const circle = await server.send('POST', `/tasks/${id}/split`, {
    tasks: [
      { description: 'a', after: [1] },
      { description: 'b', after: [0] },
    ],
  })
  assert.equal([circle.status, (await server.all('/tasks')).length], [422, 1])

  const edited = [...proposed, { description: '{"c.txt": "c"}', after: [0, 1] }]
  const file = join(
    writeFiles(tempFolder(), { 'parts.json': `\ufeff${JSON.stringify(edited)}\r\n` }),
    'parts.json',
  )
  assert.is((await cli('--file', file, '--land')).code, 0)
  const { parts } = await server.reach(id, 'completed')
  const last = await server.task(parts[2])
  assert.equal(
    [trees().length, last.base.commit, last.after],
    [3, git(repo, 'rev-parse', 'main~'), parts.slice(0, 2)],
  )
  assert.is((await server.ok('GET', `/tasks/${parts[0]}/related`)).items.length, 4)
})

const writes = (text) => ({
  provider: 'command',
  command: ['sh', '-c', `printf ${text} > answer.txt`],
})

test('a race ranks by the check and then by a blind judge, survives a crash, and keeps one', async () => {
  const judge = async ({ input, say, signal, waitFor, env, done }) => {
    signal('judged', input + env.BATON_INSTRUCTIONS)
    await waitFor('verdict')
    const letterOf = (text) =>
      input.split('## Solution ').find((part) => part.includes(`+${text}`))[0]
    say(
      `**1. ${letterOf('thorough')}**: It covers all.\n2. Solution ${letterOf('quick')} - It is thin.`,
    )
    await done()
  }
  const agents = {
    idler: { provider: 'command', command: ['sh', '-c', ':'] },
    breaker: writes('BAD'),
    hare: writes('quick'),
    tortoise: writes('thorough'),
    judge,
  }
  const { server, repo } = await serveLanding({ agents })
  const entrants = ['idler', 'breaker', 'hare', 'tortoise'].map((agentName) => ({ agentName }))
  const create = (body) =>
    server.send(
      'POST',
      '/races',
      { description: 'Answer', entrants, ...body },
      { 'idempotency-key': JSON.stringify(body) },
    )
  assert.is((await create({ entrants: [entrants[0], { agentName: 'nobody' }] })).status, 422)
  const { body: begun } = await create({ judge: 'judge' })
  git(repo, 'commit', '-q', '--allow-empty', '-m', 'Later')
  assert.is((await create({ judge: 'judge' })).body.id, begun.id)

  await until(() => existsSync(join(server.signals, 'judged')))
  assert.not.match(read(server.signals, 'judged'), /hare|tortoise|BAD/)
  await server.restart('SIGKILL')
  server.signal('verdict')
  const race = await until(async () => {
    const now = await server.ok('GET', `/races/${begun.id}`)
    return now.state === 'decided' && now
  })
  assert.equal(
    race.entrants.map(({ check, rank, reason }) => [check, rank, reason]),
    [
      ['passed', 3, 'It changed nothing.'],
      ['failed', 4, 'Its work fails the check.'],
      ['passed', 2, 'It is thin.'],
      ['passed', 1, 'It covers all.'],
    ],
  )
  const tasks = await server.all('/tasks')
  assert.equal(
    [tasks.length, [...new Set(tasks.map(({ base }) => base.commit))]],
    [5, [git(repo, 'rev-parse', 'main~')]],
  )

  const winner = race.entrants[3].taskId
  assert.is((await runBaton(['keep', winner, '--data-dir', server.dataDir])).code, 0)
  assert.equal(
    (await server.all('/tasks')).map(({ id }) => id),
    [winner],
  )
  assert.is(git(repo, 'show', `refs/baton/${race.entrants[2].taskId}/kept:answer.txt`), 'quick')
  assert.is((await server.send('GET', `/tasks/${race.id}`)).status, 404)

  const { code, stdout } = await runBaton([
    'race',
    'Again',
    '--entrant',
    'breaker',
    '--entrant',
    'hare',
    '--repo',
    repo,
    '--data-dir',
    server.dataDir,
  ])
  assert.equal(
    [
      code,
      stdout
        .split('\n')
        .slice(2, 4)
        .map((line) => line.split(/\s+/)[2]),
    ],
    [0, ['hare', 'breaker']],
  )
})

test('a race ranks its entrants as they stand when the last has finished', async () => {
  const slow = async ({ fs, done, waitFor }) => {
    await waitFor('go')
    fs.writeFileSync('a.txt', 'slow')
    await done()
  }
  const { server, describe } = await serveLanding({ agents: { slow } })
  const entrants = ['builder', 'builder', 'slow'].map((agentName) => ({ agentName }))
  const { id } = await server.ok('POST', '/races', {
    description: describe({ 'a.txt': 'a' }),
    entrants,
  })
  const when = (holds) =>
    until(() => server.ok('GET', `/races/${id}`).then((race) => holds(race) && race))
  const [gone, spoilt] = (
    await when((race) => race.entrants[0].finished && race.entrants[1].finished)
  ).entrants
  await server.ok('DELETE', `/tasks/${gone.taskId}`)
  await server.post(spoilt.taskId, 'messages', { text: '{"a.txt": "BAD"}' })
  server.signal('go')
  assert.equal(
    (await when(({ state }) => state === 'decided')).entrants.map(({ rank }) => rank),
    [3, 2, 1],
  )
})

test.run()
