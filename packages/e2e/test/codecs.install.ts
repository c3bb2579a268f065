import { readdirSync } from 'node:fs'
import { dirname, join } from 'node:path'
import * as assert from 'uvu/assert'
import { read, until } from '@baton/testkit/scratch'
import { editingServer } from '@baton/testkit/editing'
import { checkout, installed, pack, succeeds, tool, typeChecks } from './support/installing.js'
import { serverSuite, spawnBaton } from '@baton/testkit/server'

const test = serverSuite('@baton/shared alone')

const use =
  "console.log(shared.decode(shared.Status, { type: 'active' })._tag, typeof shared.createClient)"
const typed = `export const cost = (task: shared.Task): number | null => task.agentChain[0].usage.costUsd
// With a type of any, this would not be false.
export const isAny: 0 extends 1 & shared.Task['id'] ? true : false = false`

test('it loads from ESM, CommonJS and a bundle, with types, and the example follows a server across a restart', async () => {
  const tarball = pack('packages/shared')
  succeeds(checkout, tool('publint'), '--strict', tarball)
  succeeds(dirname(tarball), tool('attw'), tarball)
  const project = installed(tarball, {
    'index.js': read(checkout, 'docs/examples/cost-log/index.js'),
    'a.mjs': `import * as shared from '@baton/shared'\n${use}`,
    'b.cjs': `const shared = require('@baton/shared')\n${use}`,
    'c.mts': `import * as shared from '@baton/shared'\n${typed}`,
    'd.cts': `import shared = require('@baton/shared')\n${typed}`,
  })
  assert.equal(
    readdirSync(join(project, 'node_modules')).filter((name) => name[0] !== '.'),
    ['@baton', 'fp-ts', 'io-ts'],
  )
  succeeds(
    project,
    tool('esbuild'),
    'a.mjs',
    '--bundle',
    '--platform=browser',
    '--outfile=bundle.cjs',
  )
  for (const file of ['a.mjs', 'b.cjs', 'bundle.cjs'])
    assert.is(succeeds(project, 'node', '--no-experimental-require-module', file), 'Right function')
  typeChecks(project, { allowJs: true, checkJs: true }, ['index.js', 'c.mts', 'd.cts'])

  const server = await editingServer()
  const service = spawnBaton([], {
    program: join(project, 'index.js'),
    env: { BATON_URL: server.url, BATON_TOKEN: server.token },
  })
  const lines = 'editor finished, cost unknown\nCompleted: A task\n'
  await server.edit({})
  await until(() => service.stdout === lines)
  await server.restart('SIGKILL')
  await server.edit({})
  await until(() => service.stdout === lines + lines)
})

test.run()
