// What a task says of its merge and its push follows the files and the repository.
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { editingServer } from '@baton/testkit/editing'
import { git, read, tempFolder, until, writeFiles } from '@baton/testkit/scratch'
import { serverSuite } from '@baton/testkit/server'
import * as assert from 'uvu/assert'

const test = serverSuite('standing')

test('merged and pushed hold only until a follow-up, an edit by hand, a reset or a revert', async () => {
  const server = await editingServer()
  const { repo } = server
  git(repo, 'remote', 'add', 'origin', tempFolder('origin'))
  git(git(repo, 'remote', 'get-url', 'origin'), 'init', '-q', '--bare')
  const { id, worktree } = await server.edit({ 'b.txt': 'b' })
  const onBoard = async () => (await server.ok('GET', '/tasks')).items[0]
  const becomes = (read, expected) =>
    until(async () => {
      const task = await read()
      return ['unmerged', 'unpushed'].filter((it) => task[it]).join(' ') === expected
    }, expected)
  const task = () => server.task(id)

  await server.post(id, 'push')
  assert.not((await server.post(id, 'merge')).unmerged)
  await server.followUp(id, { 'c.txt': 'c' })
  await becomes(onBoard, 'unmerged unpushed')
  rmSync(join(worktree, 'c.txt'))
  await becomes(task, '')
  for (const undo of [
    ['reset', '--hard', 'HEAD~'],
    ['revert', '--no-edit', 'HEAD'],
  ]) {
    git(repo, ...undo)
    await becomes(onBoard, 'unmerged')
    await server.post(id, 'merge')
    assert.equal([read(repo, 'b.txt'), (await task()).unmerged], ['b', false])
  }
  writeFiles(worktree, { 'by-hand.txt': 'x' })
  await becomes(task, 'unmerged unpushed')
})

test('an import is merged in a clone that has the merge, and not in one from before it', async () => {
  const server = await editingServer()
  const cloneNow = (path = tempFolder()) => (
    git(path, 'clone', '-q', `file://${server.repo}`, '.'),
    path
  )
  const before = cloneNow()
  const { id } = await server.edit({ 'b.txt': 'b' })
  await server.post(id, 'merge')
  const file = await server.ok('GET', `/tasks/${id}/export`)
  const importInto = (repo) =>
    server.ok('POST', `/tasks/import?repo=${encodeURIComponent(repo)}`, file)
  await server.reach((await importInto(cloneNow())).id, (task) => !task.unmerged)
  const imported = await importInto(before)
  assert.ok(imported.unmerged)
  await server.post(imported.id, 'merge')
  assert.is(read(before, 'b.txt'), 'b')
})

test("a task made for a subfolder works there with its attachments, and its diff has the repository's paths", async () => {
  const reader = ({ fs, done }) => (
    fs.copyFileSync('.baton-attachments/files/note.txt', 'index.js'),
    done()
  )
  const server = await editingServer({ 'apps/shop/index.js': '' }, { reader })
  const { id, folder, repo } = await server.create('Mend index.js', join(server.repo, 'apps/shop'))
  assert.equal([repo, folder], [server.repo, 'apps/shop'])
  await server.ok('POST', `/tasks/${id}/attachments?filename=note.txt`, Buffer.from('mended'))
  await server.post(id, 'start', { agentName: 'reader' })
  await server.reach(id, 'completed')
  assert.equal(
    (await server.diff(id)).map(({ path }) => path),
    ['apps/shop/index.js'],
  )
})

test.run()
