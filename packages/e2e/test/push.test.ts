import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { git, tempFolder } from '@baton/testkit/scratch'
import { editingServer, filesOfTip } from '@baton/testkit/editing'
import { serverSuite, signalled } from '@baton/testkit/server'

const test = serverSuite('pushing')

test('a push commits the work to its branch, and hands gh a report', async () => {
  const server = await editingServer()
  const { id, branch, worktree } = await server.edit({ 'b.txt': 'b' })
  const push = (body) => server.send('POST', `/tasks/${id}/push`, body)
  assert.match((await push({})).body.detail, 'has no remote')
  const remote = tempFolder()
  git(remote, 'init', '-q', '--bare')
  git(server.repo, 'remote', 'add', 'origin', remote)
  assert.match((await push({ pullRequest: true })).body.detail, 'needs gh')
  // GitHub is out of reach, so this stands in for gh.
  const gh = join(server.env.PATH, 'gh')
  writeFileSync(
    gh,
    '#!/bin/sh\n(echo "$@"; cat) > "$SIGNALS/gh"; echo https://example.com/o/r/pull/7',
    { mode: 0o755 },
  )
  const { pushed } = (await push({ message: 'Add b', pullRequest: true })).body
  assert.equal(pushed, {
    remote: 'origin',
    commit: git(remote, 'rev-parse', branch),
    pullRequest: 'https://example.com/o/r/pull/7',
  })
  assert.equal(
    [filesOfTip(remote, branch), git(worktree, 'status', '--porcelain')],
    [['b.txt'], ''],
  )
  assert.match(
    await signalled(server, 'gh'),
    `pr create --base=main --head=${branch} --title=Add b --body-file=-\n# A task`,
  )
  rmSync(remote, { recursive: true })
  assert.match((await push({})).body.detail, 'could not push')
})

test.run()
