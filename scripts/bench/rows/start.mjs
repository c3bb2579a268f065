import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { statSync } from 'node:fs'
import { join } from 'node:path'
import { git, makeRepo, read, tempFolder, until, writeFiles } from '@baton/testkit/scratch'
import { startServer } from '@baton/testkit/server'
import { interleaved, manyFiles, row, timed, untilStopped } from '../measure.mjs'

const SETUP = 'sleep 10; echo done > installed'

/** The agent's first instruction makes a file, whose time then tells when that was. */
const startsIn = async (repo, check) => {
  const command = ['sh', '-c', ': > began']
  const server = await startServer({ repo, agents: { trivial: { provider: 'command', command } } })
  const start = async () => {
    const { id } = await server.create()
    let askedAt
    await untilStopped(server, async () => {
      askedAt = Date.now()
      return (await server.post(id, 'start', { agentName: 'trivial' })).id
    })
    const { worktree } = await server.task(id)
    check(worktree)
    await until(async () => (await server.ok('POST', '/clean', { dryRun: true })).spares.length)
    return { ms: statSync(join(worktree, 'began')).mtimeMs - askedAt }
  }
  return { first: await start(), start, stop: () => server.run.stop() }
}

export default async () => {
  const repo = makeRepo({ ...manyFiles(), '.gitignore': 'installed\n' })
  let commits = 0
  const plain = await startsIn(repo, (path) =>
    assert.equal(read(path, 'd0/f0.txt'), `${commits}\n`),
  )
  const { baton, checkout } = await interleaved({
    baton: () => {
      git(writeFiles(repo, { 'd0/f0.txt': `${++commits}\n` }), 'commit', '-qam', 'Next')
      return plain.start()
    },
    checkout: () => timed(() => git(repo, 'worktree', 'add', '-q', '--detach', tempFolder())),
  })
  const beside = { beside: 'git worktree add', theirs: checkout.ms }
  row("From Start to the agent's first instruction, on 20,000 files", baton.ms, beside)
  row("A server's first, which has no spare (one run)", plain.first.ms, beside)
  await plain.stop()

  writeFiles(repo, { '.baton/config.json': JSON.stringify({ setup: SETUP }) })
  const slow = await startsIn(repo, (path) => assert.equal(read(path, 'installed'), 'done\n'))
  const setup = await timed(() => spawnSync('sh', ['-c', SETUP], { cwd: tempFolder() }))
  row('From Start, with a setup that takes 10 s', (await interleaved({ it: slow.start })).it.ms, {
    beside: 'that setup',
    theirs: setup.ms,
  })
}
