import { existsSync } from 'node:fs'
import { join } from 'node:path'
import * as assert from 'uvu/assert'
import { read } from '@baton/testkit/scratch'
import {
  checkout,
  installed,
  pack,
  succeeds,
  tool,
  typeChecks,
  works,
} from './support/installing.js'
import { serverSuite } from '@baton/testkit/server'

const test = serverSuite('the tarball')

const consumer = `import { createClient } from 'baton-orchestrator/client'
import { Task } from 'baton-orchestrator/codecs'
import { createExecutor, defineWorkflow, toolNode } from 'baton-orchestrator/workflow'
const nodes = [toolNode({ id: 'a', execute: () => undefined })]
const executor = createExecutor(defineWorkflow({ name: 'w', initialState: {}, nodes }), { database: 'runs.db' })
for await (const { status } of executor.stream()) console.log(status, Task.is({}), typeof createClient)`

test('it passes publint and attw, installs small, and works as a command and as a library with types', async () => {
  const tarball = pack('.')
  succeeds(checkout, tool('publint'), '--strict', tarball)
  succeeds(checkout, tool('attw'), tarball)
  const team = read(checkout, 'docs/examples/teams/review-pr.tsx')
  const project = installed(tarball, { 'use.js': consumer, 'use.ts': consumer, 'team.tsx': team })
  assert.is(succeeds(project, 'node', 'use.js'), 'completed false function')
  typeChecks(project, { jsx: 'react-jsx', jsxImportSource: 'baton-orchestrator/tsx' })
  assert.equal(
    ['pg', '@temporalio', 'vite'].filter((name) => existsSync(join(project, 'node_modules', name))),
    [],
  )
  await works(join(project, 'node_modules/.bin/baton'))
})

test.run()
