import * as assert from 'uvu/assert'
import { openPostgresStore } from '@baton/store/postgres'
import { afterTest, serverSuite } from '@baton/testkit/server'
import { startPostgres } from '@baton/testkit/services'
import { story } from '@baton/testkit/story'
import { createTasks } from '../../orchestrator/src/runtime/tasks.js'

const test = serverSuite('two servers on one store')

let postgres
test.before(async () => void (postgres = await startPostgres()))
test.after(() => postgres.close())

const open = async (url) => {
  const store = await openPostgresStore(url, () => {})
  afterTest(store.close)
  return store
}

test('work that holds a task runs again when another server has changed the task under it', async () => {
  const url = await postgres.newDatabase()
  const home = { localise: (state) => state, takeIn: async () => {}, giveOut: async () => {} }
  const stores = [await open(url), await open(url)]
  const [here, there] = stores.map((store) =>
    createTasks(store, home, () => new Date().toISOString(), assert.unreachable),
  )
  const { state: task, entries } = story()
  await stores[0].append({ streamId: task.id, task, entries })
  const note = (digit) => ({
    type: 'NoteFiles',
    fact: { type: 'SnapshotTaken', side: null, snapshot: digit.repeat(40) },
  })
  const held = await here.hold(task.id, async (state, execute) => {
    if (state.files.snapshot) return { _tag: 'Right', right: state }
    await there.execute(task.id, note('2'))
    return execute(note('1'))
  })
  assert.equal([held.right.files.snapshot, held.right.seq], ['2'.repeat(40), 2])
})

test.run()
