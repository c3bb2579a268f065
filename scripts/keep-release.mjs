// Records this build's public API and a sample of its stored data, for releases.test.ts.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { buildIfStale, installPackages, exitWithError } from './lib/steps.mjs'

const name = process.argv[2] ?? exitWithError('Give the record a name, such as format-2.')
installPackages()
buildIfStale()
;(await import('tsx/esm/api')).register()
const { default: Sqlite } = await import('better-sqlite3')
const { git, makeRepo, tempFolder, until } = await import('@baton/testkit/scratch')
const { cleanUp, startServer } = await import('@baton/testkit/server')
const { answersOf, releasesFolder, surface } = await import('@baton/testkit/releases')

/** An agent whose whole program is in its command, so that it works in any later checkout. */
const agent = (code) => ({
  provider: 'command',
  command: [
    'node',
    '-e',
    [
      'const { env } = process, turn = +env.BATON_TURN',
      "const headers = { authorization: 'Bearer ' + env.BATON_MCP_TOKEN, 'content-type': 'application/json' }",
      "const call = (name, input) => fetch(env.BATON_MCP_URL, { method: 'POST', headers, body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: input } }) })",
      "const done = () => call('report_completion', { status: 'complete', summary: 'Done' })",
      code,
    ].join('; '),
  ],
})

const agents = {
  lead: agent("turn === 1 ? call('handoff', { agentName: 'writer', prompt: 'Write' }) : done()"),
  writer: agent("fs.appendFileSync('note.txt', 'café\\n'); console.log('Written'); done()"),
  asker: agent(
    "fs.appendFileSync('note.txt', turn + '\\n'); turn === 1 ? call('ask_user', { questions: ['Go on?'] }) : done()",
  ),
}

const workflow = `import { agentNode, askNode, defineWorkflow } from 'baton-orchestrator/workflow'
const write = (id: string) => agentNode({ id, phaseName: id, agent: 'writer', prompt: () => 'Write' })
const nodes = [write('First'), askNode({ id: 'ask', question: () => 'Go on?' }), write('Second')]
export default defineWorkflow({ name: 'twice', initialState: {}, nodes })
`

const server = await startServer({
  agents,
  repo: makeRepo({
    '.baton/workflows/twice.ts': workflow,
    '.baton/config.json': '{ "check": "test -s note.txt" }',
  }),
})
const startTask = async (description, how, status) => {
  const { id } = await server.create(description)
  await server.ok('POST', `/tasks/${id}/attachments?filename=a.bin`, Buffer.from([0, 255]))
  await server.post(id, 'start', how)
  await server.reach(
    id,
    (it) =>
      it.status.type === status &&
      (status !== 'completed' || !it.busy) &&
      it.agentChain.every(({ turns }) => turns.at(-1)?.endedAt),
  )
  return id
}
await server.ok('PUT', '/settings', { silenceSeconds: 77 })
const finished = await startTask('Finished', { agentName: 'lead' }, 'completed')
const waiting = {
  [await startTask('Asking', { agentName: 'asker' }, 'awaiting_input')]: '1\n2',
  [await startTask('In a workflow', { workflow: 'twice' }, 'awaiting_input')]: 'café\ncafé',
}
const rewound = await startTask('Rewound', { agentName: 'lead' }, 'completed')
await server.post(rewound, 'rewind', { handoffIndex: 1 })
await server.ok('PATCH', `/tasks/${rewound}`, { title: 'Taken back' })
const entrants = [{ agentName: 'lead' }, { agentName: 'writer' }]
const race = await server.ok('POST', '/races', { description: 'Raced', entrants })
await until(async () => (await server.ok('GET', `/races/${race.id}`)).state !== 'running')
await server.post(finished, 'land')
await server.reach(finished, (it) => it.merged && !it.busy)
await server.ok('POST', '/tasks', { description: 'Waits for another', after: [rewound] })
await server.ok('POST', '/rules', { rule: 'Bash(npm test:*)' })
const task = { description: 'Scheduled' }
await server.ok('POST', '/schedules', {
  cron: '0 7 * * 1',
  timezone: 'UTC',
  paused: true,
  task,
  start: { agentName: 'lead' },
})
await server.create('Not begun')
const exported = await server.ok('GET', `/tasks/${finished}/export`)
await server.restart()
const answers = await answersOf(server)
await server.run.stop()

const db = new Sqlite(join(server.dataDir, 'baton.db'))
const schema = db.prepare('SELECT type, name, sql FROM sqlite_schema WHERE sql NOT NULL').all()
// A virtual table makes its own shadow tables, which hold its rows.
const tablesOf = (kind) =>
  db.pragma('table_list').flatMap(({ type, name }) => (type === kind ? name : []))
const store = {
  sql: [
    ...schema.flatMap(({ name, sql }) =>
      tablesOf('shadow').includes(name) || name.startsWith('sqlite_') ? [] : sql,
    ),
    `PRAGMA user_version = ${db.pragma('user_version', { simple: true })}`,
  ],
  rows: Object.fromEntries(
    schema
      .filter(({ type, name }) => type === 'table' && !tablesOf('virtual').includes(name))
      .map(({ name }) => [name, db.prepare(`SELECT * FROM ${name}`).raw().all()]),
  ),
}
const bundle = join(tempFolder(), 'bundle')
git(server.repo, 'bundle', 'create', bundle, '--glob=refs/*')
const record = {
  surface: await surface(),
  agents,
  store,
  bundle: readFileSync(bundle, 'base64'),
  answers,
  exported,
  waiting,
}
const text = JSON.stringify(record)
  .replaceAll(server.dataDir, '<data>')
  .replaceAll(server.repo, '<repo>')
writeFileSync(join(releasesFolder, `${name}.json`), `${text}\n`, { flag: 'wx' })
await cleanUp()
