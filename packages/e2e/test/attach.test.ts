// What can go wrong while a conversation is in the program's own terminal.
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { say } from '@baton/testkit/model'
import { writeFiles } from '@baton/testkit/scratch'
import { runBaton, serverSuite } from '@baton/testkit/server'
import { serveWithModel } from './support/conformance.js'
import { codex } from './support/programs/codex.js'

const test = serverSuite('attach')

test('a visit that cannot be read is not called recorded, and keeps its files', async () => {
  const agents = { worker: { provider: 'codex', model: 'inherit' } }
  const { server } = await serveWithModel({ heron: [say('Seen.')] }, ['codex'], agents)
  const id = await server.start('worker', { prompt: 'Look, heron' })
  await server.reach(id, 'no_report')

  const { argv, cwd } = await server.post(id, 'attach')
  assert.not.match(argv.join(' '), '--model')
  writeFiles(cwd, { 'there.txt': 'made in the terminal' })
  // An export saves the files, which must not take them from the visit.
  await server.ok('GET', `/tasks/${id}/export`)
  rmSync(join(server.env.HOME, codex.memory), { recursive: true })

  const env = { ...server.env, BATON_DATA_DIR: server.dataDir }
  const { stdout, stderr } = await runBaton(['detach', id], { env })
  assert.match(stdout, 'could not be read. Handoff 1 has its 1 changed file.')
  assert.match(stderr, 'Codex failed')
})

test.run()
