// Begins to rebuild the store at a path or URL, and is killed as soon as one task is done.
import { setImmediate } from 'node:timers/promises'
import { openSqliteStore } from '../src/index.js'
import { openPostgresStore } from '../src/postgres/postgres-store.js'

const place = process.argv[2]
const store = place.startsWith('postgres:')
  ? await openPostgresStore(place, console.error)
  : openSqliteStore(place).right
void store.rebuildProjections()
while ((await store.listTasks({ limit: 1, statuses: ['pending'] })).items.length === 0)
  await setImmediate()
process.kill(process.pid, 'SIGKILL')
