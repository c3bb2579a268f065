import { createTasks } from '@baton/orchestrator'
import { openPostgresStore } from '@baton/store/postgres'
import { afterTest, serverSuite } from '@baton/testkit/server'
import { startPostgres } from '@baton/testkit/services'
import { story } from '@baton/testkit/story'
import * as assert from 'uvu/assert'

const test = serverSuite('two servers on one store')

let postgres
test.before(async () => void (postgres = await startPostgres()))
test.after(() => postgres.close())

const open = async (url) => {
  const store = await openPostgresStore(url, () => {})
  afterTest(store.close)
  return store
}

test('a command is decided again when another server has appended first', async () => {
  const url = await postgres.newDatabase()
  const stores = [await open(url), await open(url)]
  const { state: task, entries } = story()
  await stores[0].append({ streamId: task.id, task, entries })
  const replace = (digit) => ({
    type: 'ReplaceSnapshot',
    worktree: null,
    previous: null,
    snapshot: digit.repeat(40),
  })
  const there = createTasks({ store: stores[1] })
  const append = async (commit) => (
    await there.execute(task.id, replace('2'))(),
    stores[0].append(commit)
  )
  const here = createTasks({ store: { ...stores[0], append } })
  const { right: after } = await here.execute(task.id, replace('1'))()
  assert.equal([after.snapshot, after.seq], ['2'.repeat(40), 2])
})

test.run()
