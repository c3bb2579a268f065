import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { git, makeRepo, read, until, writeFiles } from '@baton/testkit/scratch'
import { runBaton, serverSuite, startServer } from '@baton/testkit/server'

const test = serverSuite('spare worktrees')

const setup =
  'mkdir built; cat package-lock.json secrets/key > built/out; pwd > built/place; echo Built'
const configWith = (more) => JSON.stringify({ setup, copy: ['secrets'], ...more })
const developer = ({ fs, env, done }) => (fs.writeFileSync(env.BATON_TASK_ID, 'x'), done())

const serve = async (config) => {
  const repo = makeRepo({
    '.gitignore': 'built\nsecrets\n',
    'package-lock.json': 'lock 1\n',
    'app.txt': 'one\n',
    '.baton/config.json': configWith(config),
  })
  writeFiles(repo, { 'secrets/key': 'key 1\n' })
  const server = await startServer({ repo, agents: { developer } })
  const spares = async () => (await server.ok('POST', '/clean', { dryRun: true })).spares
  return {
    repo,
    server,
    spares,
    run: async (start) => server.reach(await server.start('developer', start), 'completed'),
    nextSpare: () => until(async () => (await spares())[0]),
    commit: (files) => (
      git(writeFiles(repo, files), 'add', '-A'),
      git(repo, 'commit', '-qm', 'More')
    ),
  }
}

for (const sandbox of [false, true])
  test(`a task gets the spare, moved to its commit and on its branch (sandbox: ${sandbox})`, async () => {
    const { repo, server, run, nextSpare, commit } = await serve()
    const first = await run({ sandbox })
    const spare = await nextSpare()
    commit({ 'app.txt': 'two\n', 'new.txt': 'new\n' })
    const { id, worktree, branch } = await run({ sandbox })
    assert.equal(
      [
        worktree,
        read(worktree, 'built/place'),
        read(worktree, 'app.txt'),
        existsSync(join(worktree, first.id)),
      ],
      [spare, `${spare}\n`, 'two\n', false],
    )
    assert.is(git(worktree, 'status', '--short', '--branch'), `## ${branch}\n?? ${id}`)
    assert.match(JSON.stringify(await server.activity(id)), /Copied secrets.*Built.*ahead of time/)
    assert.ok((await server.history(id)).some((it) => it.eventType === 'setup_finished'))
    await server.post(id, 'merge')
    assert.is(git(repo, 'show', '--format=', '--name-only'), id)

    // A crash takes away the next spare, and not the one that a task has.
    const next = await nextSpare()
    await server.restart('SIGKILL')
    await until(() => readdirSync(join(server.dataDir, 'spares')).length === 0)
    assert.equal(
      [existsSync(next), git(repo, 'worktree', 'list').includes(next), existsSync(worktree)],
      [false, false, true],
    )
    assert.is.not((await run({ sandbox })).worktree, next)
  })

test('a spare is not used after a change to a lock file, a copied file, the setup, the attributes or its own files', async () => {
  const { repo, run, nextSpare, commit } = await serve()
  await run()
  const changes = [
    [() => commit({ 'package-lock.json': 'lock 2\n' }), 'built/out', 'lock 2\nkey 1\n'],
    [() => writeFiles(repo, { 'secrets/key': 'key 2\n' }), 'built/out', 'lock 2\nkey 2\n'],
    [(spare) => writeFiles(spare, { 'app.txt': 'by hand\n' }), 'app.txt', 'one\n'],
    [() => commit({ '.gitattributes': '*.txt eol=crlf\n' }), 'app.txt', 'one\r\n'],
    [
      () =>
        writeFiles(repo, {
          '.baton/config.json': configWith({ setup: `${setup}; echo > built/out` }),
        }),
      'built/out',
      '\n',
    ],
  ]
  for (const [change, path, text] of changes) {
    const spare = await nextSpare()
    change(spare)
    const { worktree } = await run()
    assert.equal([worktree === spare, read(worktree, path)], [false, text])
    await until(() => !existsSync(spare))
  }
  const unconfined = await nextSpare()
  assert.is.not((await run({ sandbox: true })).worktree, unconfined)
})

test('clean and a stop remove it, and a repository can do without', async () => {
  const { repo, server, run, nextSpare } = await serve()
  await run()
  const spare = await nextSpare()
  const { stdout } = await runBaton(['clean', '--data-dir', server.dataDir], { env: server.env })
  assert.match(stdout, `${spare}\n  It was kept ready for the next task, and is removed.`)
  assert.not(existsSync(spare))
  await run()
  const second = await nextSpare()
  writeFiles(repo, { '.baton/config.json': configWith({ spare: false }) })
  assert.is.not((await run()).worktree, second)
  writeFiles(repo, { '.baton/config.json': configWith() })
  await run()
  const left = await nextSpare()
  await server.run.stop('SIGKILL')
  const alone = await runBaton(['clean', '--data-dir', server.dataDir], { env: server.env })
  assert.equal([alone.stdout.includes(left), existsSync(left)], [true, false])
  await server.restart()
  await run()
  const third = await nextSpare()
  await server.run.stop()
  assert.not(existsSync(third))
})

test.run()
