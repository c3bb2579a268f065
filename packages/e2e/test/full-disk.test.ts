import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { createWorktree, repositoriesIn } from '@baton/git'
import { keyedQueue } from '@baton/process'
import { openSqliteStore } from '@baton/store'
import { git, makeRepo, tempFolder, writeFiles } from '@baton/testkit/scratch'
import { send, story } from '@baton/testkit/story'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { neverAborted } from '../../orchestrator/src/engine/waiting.js'
import { deleteTask } from '../../orchestrator/src/features/review/free.js'
import { createOccupants } from '../../orchestrator/src/ports/occupants.js'
import { createTasks } from '../../orchestrator/src/ports/tasks.js'

test('on a full disk, a delete keeps the files and removes the worktree to make room', async () => {
  const [dataDir, repo] = [tempFolder(), makeRepo()]
  const [path, commit] = [join(dataDir, 'worktree'), git(repo, 'rev-parse', 'HEAD')]
  const worktree = { repo, path, branch: 'b', base: commit, snapshot: null, refFolder: 't' }
  await createWorktree(worktree, { resetBranch: false }, neverAborted)()
  writeFiles(path, { 'work.txt': 'work' })

  const real = openSqliteStore(join(dataDir, 'db')).right
  const base = { branch: 'main', commit, leftOut: { count: 0, files: [] } }
  const fact = { type: 'WorktreeCreated', branch: 'b', path, base, onWorkers: false }
  const [created, ...rest] = story(send({ type: 'RecordWorktree', fact })).entries
  await real.append({
    streamId: 't',
    entries: [{ ...created, fact: { ...created.fact, repo } }, ...rest],
  })

  const whileFull =
    (write) =>
    (...args) =>
      existsSync(path)
        ? Promise.reject(Object.assign(new Error('Full'), { code: 'ENOSPC' }))
        : write(...args)
  const store = {
    ...real,
    append: whileFull(real.append),
    deleteStream: whileFull(real.deleteStream),
  }
  const tasks = createTasks({ store, repos: repositoriesIn(dataDir) })
  const ports = {
    store,
    tasks,
    worktreeQueue: keyedQueue(),
    occupants: createOccupants(),
    server: { stopping: neverAborted },
  }
  const { keptRef } = (await deleteTask(ports, 't')()).right
  assert.equal(
    [git(repo, 'show', `${keptRef}:work.txt`), (await tasks.read('t')()).left.kind],
    ['work', 'not_found'],
  )
})

test.run()
