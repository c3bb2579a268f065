import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import * as assert from 'uvu/assert'
import { read, tempFolder, writeFiles } from '@baton/testkit/scratch'
import { pageAt, showsStatus } from '@baton/testkit/browser'
import { editor } from '@baton/testkit/editing'
import { runBaton, startServer } from '@baton/testkit/server'

export const checkout = fileURLToPath(new URL('../../../..', import.meta.url))

// npm's own variables would tie each install to this checkout. Unoptimised, SQLite compiles in seconds.
const ownSettings = /^npm_(?!config_(registry|nodedir|cache|userconfig|cafile|.*proxy))/i
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !ownSettings.test(name))),
  FORCE_COLOR: '0',
  CFLAGS: '-O0',
  CXXFLAGS: '-O0',
}

/** Runs a program that must succeed, and gives its output. */
export const succeeds = (cwd, program, ...args) => {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, env, encoding: 'utf8' })
  assert.is(status, 0, `${program} ${args.join(' ')}\n${stdout}\n${stderr}`)
  return stdout.trim()
}

export const tool = (name) => join(checkout, 'node_modules/.bin', name)

export const pack = (folder) => {
  const into = tempFolder()
  return join(
    into,
    succeeds(join(checkout, folder), 'npm', 'pack', '--pack-destination', into).split('\n').at(-1),
  )
}

export const installed = (source, files = {}) => {
  const project = writeFiles(tempFolder('project'), {
    'package.json': '{ "type": "module" }',
    ...files,
  })
  succeeds(project, 'npm', 'install', '--prefer-offline', '--no-audit', source)
  return project
}

export const typeChecks = (project, options, files) => {
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: 'nodenext',
    target: 'es2023',
    types: ['node'],
    typeRoots: [join(checkout, 'node_modules/@types')],
    ...options,
  }
  writeFiles(project, { 'tsconfig.json': JSON.stringify({ compilerOptions, files }) })
  succeeds(project, tool('tsc'))
}

/** The installed command runs a workflow to its end, and serves the page that shows it. */
export const works = async (program) => {
  const server = await startServer({ program, agents: { editor } })
  writeFiles(server.repo, {
    '.baton/workflows/one.ts': `import { agentNode, defineWorkflow } from 'baton-orchestrator/workflow'
      export default defineWorkflow({ name: 'one', initialState: {}, nodes: [agentNode({ id: 'a', agent: 'editor', prompt: '{"b.txt": "b"}' })] })`,
  })
  const run = await runBaton(
    ['run', 'Add b', '--workflow', 'one', '--json', '--data-dir', server.dataDir],
    { program, cwd: server.repo },
  )
  assert.is(run.code, 0, run.stderr)
  const { id, worktree } = JSON.parse(run.stdout)
  assert.is(read(worktree, 'b.txt'), 'b')
  const page = await pageAt(server, `/tasks/${id}`)
  await showsStatus(page, 'completed')
  assert.equal(
    [page.faults, (await server.all('/workflows')).map(({ name }) => name)],
    [[], ['ralph', 'one']],
  )
}
