import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'
import { git, makeRepo } from '@baton/testkit/scratch'
import { startServer } from '@baton/testkit/server'
import { interleaved, manyFiles, row, timed, untilStopped } from '../measure.mjs'

export default async () => {
  const repo = makeRepo({ ...manyFiles(), '.baton/config.json': '{ "spare": false }' })
  const command = ['sh', '-c', 'echo line >> notes.txt']
  const server = await startServer({ repo, agents: { trivial: { provider: 'command', command } } })
  const start = (id) =>
    untilStopped(server, async () => (await server.post(id, 'start', { agentName: 'trivial' })).id)
  const { id } = await server.create()
  await start(id)
  // Git rereads every file that is not older than the index, for Baton and the baseline alike.
  await sleep(2000)
  git(repo, 'status')
  await start(id)
  const { baton, baseline } = await interleaved({
    baton: async () => {
      const time = await start(id)
      const [file] = (
        await server.ok(
          'GET',
          `/tasks/${id}/diff?handoffIndex=${(await server.task(id)).handoffCount - 1}`,
        )
      ).files
      assert.deepEqual([file.path, file.additions], ['notes.txt', 1])
      return time
    },
    baseline: () =>
      timed(
        () => (
          spawnSync(command[0], command.slice(1), { cwd: repo }),
          assert.equal(git(repo, 'status', '--porcelain'), '?? notes.txt')
        ),
      ),
  })
  row('A later handoff, on 20,000 files', baton.ms, {
    beside: 'spawn and git status',
    theirs: baseline.ms,
  })
}
