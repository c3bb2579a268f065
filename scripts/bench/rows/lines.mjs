import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { tempFolder } from '@baton/testkit/scratch'
import { startServer } from '@baton/testkit/server'
import { interleaved, memoryOf, row, timed, untilStopped } from '../measure.mjs'

const printing = (count) => [
  '/usr/bin/seq',
  '-f',
  'line %.0f of what an agent prints, about as long as a line of a test log',
  String(count),
]

const stored = async (count) => {
  const server = await startServer({
    agents: {
      none: { provider: 'command', command: printing(0) },
      printer: { provider: 'command', command: printing(count) },
    },
  })
  const { id } = await server.reach(await server.start('none'), 'no_report')
  const { ms } = await untilStopped(
    server,
    async () => (await server.post(id, 'start', { agentName: 'printer' })).id,
  )
  const mb = memoryOf(server.run.child.pid, 'VmHWM')
  await server.run.stop()
  const db = new Sqlite(join(server.dataDir, 'baton.db'))
  assert.equal(db.prepare("SELECT count(*) FROM log WHERE kind = 'activity'").pluck().get(), count)
  db.close()
  return { ms, mb }
}

const baseline = async (count) => {
  const db = new Sqlite(join(tempFolder(), 'baseline.db'))
  db.pragma('journal_mode = WAL')
  db.pragma('synchronous = FULL')
  db.exec('CREATE TABLE lines (id INTEGER PRIMARY KEY, task TEXT, at TEXT, text TEXT)')
  const insert = db.prepare('INSERT INTO lines (task, at, text) VALUES (?, ?, ?)')
  const task = crypto.randomUUID()
  const batch = db.transaction((lines, at) => lines.forEach((line) => insert.run(task, at, line)))
  const time = await timed(async () => {
    const [program, ...args] = printing(count)
    let rest = ''
    for await (const chunk of spawn(program, args).stdout.setEncoding('utf8')) {
      const lines = (rest + chunk).split('\n')
      rest = lines.pop()
      batch(lines, new Date().toISOString())
    }
  })
  assert.equal(db.prepare('SELECT count(*) FROM lines').pluck().get(), count)
  db.close()
  return time
}

export default async () => {
  const { baton, bare, million } = await interleaved({
    baton: () => stored(100_000),
    bare: () => baseline(100_000),
    million: () => stored(1_000_000),
  })
  row('Storing 100,000 lines', baton.ms, { beside: 'split and insert', theirs: bare.ms })
  row('Peak memory at 1,000,000 lines', million.mb, {
    beside: '100,000',
    theirs: baton.mb,
    unit: 'MiB',
  })
}
