import { spawnSync } from 'node:child_process'
import { existsSync, readdirSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import * as assert from 'uvu/assert'
import { read, tempFolder, until, writeFiles } from '@baton/testkit/scratch'
import { runBaton, serverSuite, spawnBaton } from '@baton/testkit/server'

const test = serverSuite('baton build')

const root = fileURLToPath(new URL('../../..', import.meta.url))
const imports =
  "import { Command, Workflow, defineTask, defineTeam, defineWorker } from 'baton-orchestrator/tsx'\n"
const command = (name, body = 'Hi', more = '') =>
  `${imports}export default () => (\n  <Command name="${name}" description="d" ${more}>${body}</Command>\n)\n`

test('good files build whatever their line ends, and each bad one gets its place', async () => {
  const cwd = writeFiles(tempFolder('é x'), {
    't/a.tsx': `\ufeff${command('a', '<pre>{`one\ntwo`}</pre><Part />', 'argumentHint="x\ny"').replaceAll('\n', '\r\n')}import { Part } from './_part'`,
    't/_part.tsx': Buffer.from(
      '\ufeffexport const Part = () => <p>Shared &amp; done</p>',
      'utf16le',
    ),
    't/b.tsx': command('b', '<Workflow />'),
    't/c.tsx': command('c', '<p>'),
    't/d.tsx': command('d', '{defineTask("")}'),
    't/e.tsx': 'export const x = 1',
    't/f.tsx': command('twin'),
    't/g.tsx': command('TWIN'),
    't/h.tsx': command('h', 'x', 'folder="door"'),
    'out/keep': '',
  })
  const outside = tempFolder()
  symlinkSync(outside, join(cwd, 'out/door'))
  const { code, stderr } = await runBaton(
    ['build', 't/*.tsx', 't/_part.tsx', 'none.tsx', '--out', 'out'],
    { cwd },
  )
  const expected = [
    /^t\/b.tsx:3:38: Workflow requires a name prop/m,
    /^t\/c.tsx:3:\d+: .*closing/m,
    /^t\/d.tsx:3:39: The subject of defineTask/m,
    /^t\/e.tsx:1:1: The default export must be a function/m,
    /^t\/f.tsx:1:1: t\/g.tsx would write out\/twin.md too/m,
    /^t\/h.tsx:1:1: .* leads outside out/m,
    /^none.tsx: No file matches/m,
  ]
  assert.not.match(stderr, '_part')
  for (const pattern of expected) assert.match(stderr, pattern, `${pattern} in ${stderr}`)
  assert.equal(
    [code, readdirSync(join(cwd, 'out')), readdirSync(outside)],
    [1, ['a.md', 'door', 'keep'], []],
  )
  assert.not.match(read(cwd, 'out/a.md'), /\r|\\r/)
  assert.match(read(cwd, 'out/a.md'), /---\n\n```\none\ntwo\n```\n\nShared & done\n$/)
})

test('--dry-run and --check write nothing, and --check fails only on a stale file', async () => {
  const cwd = writeFiles(tempFolder(), {
    'a.tsx': /^```tsx\n([^]*?)^```/m.exec(read(root, 'docs/teams.md'))[1],
  })
  const build = (...flags) => runBaton(['build', 'a.tsx', ...flags], { cwd })
  const printed = await build('--dry-run')
  assert.equal(
    [printed.code, (await build('--check')).code, existsSync(join(cwd, '.claude'))],
    [0, 1, false],
  )
  await build()
  assert.is(read(cwd, '.claude/commands/explain.md'), printed.stdout)
  assert.equal(
    [(await build('--check')).code, (await build('--check', '--target', 'teammate')).code],
    [0, 1],
  )
})

test('--watch goes on after an error, and sees imports and new files', async () => {
  const cwd = writeFiles(tempFolder(), {
    'a.tsx': `${command('a', '{word}')}import { word } from './word'`,
    'word.ts': 'export const word =',
  })
  const run = spawnBaton(['build', '*.tsx', '--watch', '--out', 'out'], { cwd })
  await until(() => run.stderr.includes('word.ts:1:') && run.stderr.includes('Watching'))
  writeFiles(cwd, { 'word.ts': "export const word = 'mended'", 'b.tsx': command('b') })
  await until(() => run.stderr.includes('Wrote out/a.md') && run.stderr.includes('Wrote out/b.md'))
  assert.match(read(cwd, 'out/a.md'), 'mended')
  assert.is((await run.stop('SIGINT')).code, 0)
})

test('the types accept the examples, and catch a missing prop and a worker passed for a team', () => {
  const examples = readdirSync(join(root, 'docs/examples/teams')).map((name) => [
    name,
    read(root, 'docs/examples/teams', name),
  ])
  const compilerOptions = {
    jsx: 'react-jsx',
    jsxImportSource: 'baton-orchestrator/tsx',
    strict: true,
    noEmit: true,
    module: 'preserve',
    types: [],
    customConditions: ['baton-source'],
    paths: {
      'baton-orchestrator/tsx': [join(root, 'packages/tsx/src/index.ts')],
      'baton-orchestrator/tsx/*': [join(root, 'packages/tsx/src/*.ts')],
    },
  }
  const cwd = writeFiles(tempFolder(), {
    ...Object.fromEntries(examples),
    'tsconfig.json': JSON.stringify({ compilerOptions }),
    'bad.tsx': `${imports}export const a = <Workflow team={defineTeam('t')} />\nexport const b = <Workflow name="W" team={defineWorker('w', 'Bash')} />`,
  })
  const { stdout } = spawnSync(process.execPath, [join(root, 'node_modules/typescript/bin/tsc')], {
    cwd,
    encoding: 'utf8',
  })
  assert.equal(stdout.match(/^\S+\(\d+/gm), ['bad.tsx(2', 'bad.tsx(3'], stdout)
})

test.run()
