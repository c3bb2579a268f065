import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { makeRepo, read, until, writeFiles } from '@baton/testkit/scratch'
import { resolver } from '@baton/testkit/editing'
import { serverSuite, signalled, startServer } from '@baton/testkit/server'
import { addWorkflow, startWorkflow } from '@baton/testkit/workflows'

const test = serverSuite('agents in parallel')

/** Neither of `left` and `right` ends until both have begun, and `left` always ends last. */
const twin = async ({ fs, input, signal, waitFor, done }) => {
  const [, own, file] = /(left|right|after) to (\S+)/.exec(input)
  const seen = fs.readdirSync('.').filter((name) => name.endsWith('.txt'))
  signal(own)
  if (own !== 'after') await waitFor(own === 'left' ? 'right ended' : 'left')
  fs.appendFileSync(file, `${own} saw ${seen}\n`)
  await done()
  signal(`${own} ended`)
}

const fanOut = (server, file, more = '') =>
  addWorkflow(
    server,
    'fan',
    `({ agentNode, toolNode }) => ({
    parallel: true, ${more}
    nodes: [
      toolNode({ id: 'start', execute: ({ cwd }) => void tools.fs.writeFileSync(cwd + '/start.txt', '') }),
      ...['left', 'right', 'after'].map((id) => agentNode({ id, agent: 'twin', prompt: id + ' to ' + ${file} })),
    ],
    edges: ['left', 'right'].flatMap((id) => [{ from: 'start', to: id }, { from: id, to: 'after' }]),
  })`,
  )

const folders = (server) => readdirSync(join(server.dataDir, 'worktrees'))

test('branches run at once in worktrees of their own, and the join sees both', async () => {
  const server = await startServer({ agents: { twin } })
  fanOut(server, "id + '.txt'")
  const { id, worktree } = await server.reach(await startWorkflow(server, 'fan'), 'completed')
  assert.equal(
    ['left', 'right', 'after'].map((name) => read(worktree, `${name}.txt`)),
    ['left saw start.txt\n', 'right saw start.txt\n', 'after saw left.txt,right.txt,start.txt\n'],
  )
  assert.equal(
    (await server.ok('GET', `/tasks/${id}/diff?handoffIndex=1`)).files.map(({ path }) => path),
    ['right.txt'],
  )
  assert.is(folders(server).length, 1)

  const fork = await server.reach(
    (await server.post(id, 'fork', { handoffIndex: 1, input: 'right to other.txt' })).id,
    'completed',
  )
  assert.is(read(fork.worktree, 'after.txt'), 'after saw left.txt,other.txt,start.txt\n')
})

test('they merge in listed order whoever ends first, and the resolver gets the conflict', async () => {
  const server = await startServer({ agents: { twin, resolver } })
  fanOut(server, "'same.md'", "resolver: 'resolver',")
  const { worktree, agentChain } = await server.reach(
    await startWorkflow(server, 'fan'),
    'completed',
  )
  assert.match(read(worktree, 'same.md'), /^left .*\nright .*\nafter .*\n$/)
  assert.equal(
    agentChain.map((it) => it.agentName),
    ['twin', 'twin', 'resolver', 'twin'],
  )
})

test('with no resolver the user is asked, across a kill, until the markers are gone', async () => {
  const server = await startServer({ agents: { twin } })
  fanOut(server, "'same.md'")
  const { id, worktree, status } = await server.reach(
    await startWorkflow(server, 'fan'),
    'awaiting_input',
  )
  assert.match(status.questions[0], /"right" conflict.* same\.md/)
  await server.restart('SIGKILL')
  await server.post(id, 'answers', { answers: ['done'] })
  await server.reach(
    id,
    (task) => task.status.type === 'awaiting_input' && task.status.questionId !== status.questionId,
  )
  writeFiles(worktree, { 'same.md': 'settled\n' })
  await server.post(id, 'answers', { answers: ['done'] })
  assert.is((await server.reach(id, 'completed')).agentChain.length, 3)
  assert.match(read(worktree, 'same.md'), /^settled\nafter/)
})

test("Ralph's independent items run at once, and a resume does only the one that was blocked", async () => {
  const planner = ({ say }) =>
    say(
      JSON.stringify({
        tasks: [
          { id: 'b', title: 'blocked at first' },
          ...['left', 'right', 'after'].map((id) => ({
            id,
            title: `${id} to ${id}.txt`,
            blockedBy: id === 'after' ? ['left'] : [],
          })),
        ],
      }),
    )
  const blocked = `async (kit) => !kit.input.includes('Your task: blocked') ? (${twin})(kit)
    : kit.fs.existsSync(kit.env.SIGNALS + '/free') ? kit.done() : kit.tool('report_completion', { status: 'blocked', summary: 'No key' })`
  const developer = Object.assign(() => {}, { toString: () => blocked })
  const repo = makeRepo({ '.baton/config.json': '{"parallel": true}' })
  const server = await startServer({
    repo,
    agents: { planner, developer, reviewer: ({ say }) => say('{"findings": []}') },
  })
  const id = await startWorkflow(server, 'ralph')
  assert.match((await server.reach(id, 'failed')).status.message, 'No key')
  server.signal('free')
  await server.post(id, 'resume')
  const { worktree, agentChain } = await server.reach(id, 'completed')
  assert.equal(
    [read(worktree, 'after.txt'), agentChain.length],
    ['after saw left.txt,right.txt\n', 7],
  )
})

test("a parallel pipeline's TaskDefs run at once, and a delete keeps what was not merged", async () => {
  const server = await startServer({ agents: { developer: twin } })
  const team = (
    second,
  ) => `import { defineTask, TaskDef, TaskPipeline } from 'baton-orchestrator/tsx'
    export default () => <TaskPipeline parallel>{['left to l.txt', '${second}'].map((it) => <TaskDef task={defineTask(it)} prompt={it} />)}</TaskPipeline>`
  writeFiles(server.repo, {
    '.baton/workflows/stuck.tsx': team('after to a.txt'),
    '.baton/workflows/both.tsx': team('right to r.txt'),
  })
  const id = await startWorkflow(server, 'stuck')
  await signalled(server, 'left')
  await until(async () => (await server.task(id)).agentChain.some(({ outcome }) => outcome))
  await server.post(id, 'cancel')
  assert.is((await server.send('POST', `/tasks/${id}/merge`)).body.reason, 'unfinished')
  assert.match((await server.ok('DELETE', `/tasks/${id}`)).detail, `refs/baton/${id}/kept.2`)
  assert.equal(folders(server), [])
  const { worktree } = await server.reach(await startWorkflow(server, 'both'), 'completed')
  assert.equal([read(worktree, 'l.txt'), read(worktree, 'r.txt')], ['left saw \n', 'right saw \n'])
})

test.run()
