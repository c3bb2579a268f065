import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import * as assert from 'uvu/assert'
import { git, makeRepo, tempFolder, writeFiles } from '@baton/testkit/scratch'
import { answersOf, releases, surface } from '@baton/testkit/releases'
import { serverSuite, startServer } from '@baton/testkit/server'

const test = serverSuite('what earlier releases offered and stored')

/** `now`, less the fields that have been added since `then`. */
const asKnownTo = (then, now) => {
  if (!then || !now || typeof then !== 'object' || typeof now !== 'object') return now
  return Array.isArray(now)
    ? now.map((it, at) => asKnownTo(then[at], it))
    : Object.fromEntries(Object.keys(then).map((key) => [key, asKnownTo(then[key], now[key])]))
}

const serveAgain = async (text) => {
  const [dataDir, repo] = [tempFolder(), makeRepo(null)]
  const record = JSON.parse(
    text.replaceAll('<data>', dataDir).replaceAll('<repo>', repo),
    (_, it) => (it?.type === 'Buffer' ? Buffer.from(it.data) : it),
  )
  const bundle = join(
    writeFiles(tempFolder(), { bundle: Buffer.from(record.bundle, 'base64') }),
    'bundle',
  )
  git(repo, 'fetch', '-q', '--update-head-ok', bundle, 'refs/*:refs/*')
  git(repo, 'reset', '-q', '--hard')
  const db = new Sqlite(join(dataDir, 'baton.db')).exec(record.store.sql.join(';'))
  // The search index is restored through its shadow tables, which SQLite otherwise guards.
  db.unsafeMode()
  for (const [table, rows] of Object.entries(record.store.rows))
    for (const row of rows)
      db.prepare(`INSERT OR REPLACE INTO ${table} VALUES (${row.map(() => '?')})`).run(row)
  db.close()
  return [await startServer({ agents: record.agents, dataDir, repo }), record]
}

for (const [name, text] of releases()) {
  test(`${name}: every export, route and flag is still there`, async () => {
    const offered = await surface()
    assert.equal(
      JSON.parse(text).surface.filter((it) => !offered.includes(it)),
      [],
    )
  })

  test(`${name}: its store reads the same, its waiting tasks go on, and its export is taken`, async () => {
    const [server, { answers, waiting, exported }] = await serveAgain(text)
    assert.equal(asKnownTo(answers, await answersOf(server)), answers)
    for (const [id, note] of Object.entries(waiting)) {
      await server.post(id, 'answers', { answers: ['Yes'] })
      const { agentChain } = await server.reach(id, 'completed')
      assert.is(git(server.repo, 'show', `${agentChain.at(-1).snapshots.after}:note.txt`), note)
    }
    const { agentChain } = await server.ok('POST', '/tasks/import', exported)
    assert.equal(asKnownTo(exported.task.agentChain, agentChain), exported.task.agentChain)
  })
}

test.run()
