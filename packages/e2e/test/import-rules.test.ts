// Plants forbidden imports in a made-up repository, and runs this project's rules on it.
import { spawnSync } from 'node:child_process'
import { dirname, relative, resolve } from 'node:path'
import { test } from 'uvu'
import * as assert from 'uvu/assert'
import { tempFolder, writeFiles } from '@baton/testkit/scratch'

/** A rule, a file, and what that file may not import. Paths are from `packages/`. */
const FORBIDDEN = [
  ['imports-of-shared', 'shared/src/a.ts', 'domain/src/index.ts'],
  ['imports-of-domain', 'domain/src/a.ts', 'store/src/index.ts'],
  ['imports-of-process', 'process/src/a.ts', 'shared/src/index.ts'],
  ['imports-of-git', 'git/src/a.ts', 'domain/src/index.ts'],
  ['imports-of-agents', 'agents/src/a.ts', 'git/src/index.ts'],
  ['imports-of-store', 'store/src/a.ts', 'agents/src/index.ts'],
  ['imports-of-workflow', 'workflow/src/a.ts', 'tsx/src/index.ts'],
  ['imports-of-tsx', 'tsx/src/a.ts', 'store/src/index.ts'],
  ['imports-of-orchestrator', 'orchestrator/src/a.ts', 'cluster/src/index.ts'],
  ['imports-of-cluster', 'cluster/src/a.ts', 'cli/src/main.ts'],
  ['imports-of-ui', 'ui/src/a.ts', 'domain/src/index.ts'],
  ['no-node-modules', 'domain/src/b.ts', 'node:fs'],
  ['shared-needs-only-codecs', 'shared/src/b.ts', '../node_modules/yaml/index.js'],
  ['domain-is-pure', 'domain/src/c.ts', '../node_modules/yaml/index.js'],
  ['engine-imports-no-feature', 'orchestrator/src/engine/a.ts', 'orchestrator/src/features/x/a.ts'],
  ['engine-imports-no-feature', 'orchestrator/src/engine/b.ts', 'orchestrator/src/http/a.ts'],
  ['engine-imports-no-feature', 'orchestrator/src/engine/c.ts', 'domain/src/chat/rules.ts'],
  ['engine-imports-no-feature', 'orchestrator/src/engine/d.ts', 'domain/src/index.ts'],
  ['ralph-uses-the-public-sdk', 'workflow/src/ralph/a.ts', 'workflow/src/internal.ts'],
  ['source-imports-no-test-code', 'cli/src/a.ts', 'testkit/server.ts'],
  ['source-imports-no-test-code', 'cli/src/b.ts', 'cli/test/support.ts'],
  ['no-tests-of-another-package', 'e2e/test/a.test.ts', 'cli/test/support.ts'],
  ['no-tests-of-another-package', 'testkit/a.ts', 'cli/test/support.ts'],
]

const ALLOWED = [
  ['domain/src/ok.ts', '../node_modules/fp-ts/index.js'],
  ['workflow/src/ok.ts', 'domain/src/index.ts'],
  ['orchestrator/src/engine/ok.ts', 'domain/src/engine.ts'],
  ['orchestrator/src/engine/ok-too.ts', 'domain/src/stream/rules.ts'],
  ['cli/test/ok.test.ts', 'cli/test/support.ts'],
  ['domain/test/ok.test.ts', 'testkit/server.ts'],
]

const filesWithImport = (from, to) =>
  to.startsWith('node:')
    ? { [from]: `import '${to}'` }
    : { [from]: `import './${relative(dirname(from), to)}'`, [to]: '' }

const cruise = (files) => {
  const cwd = tempFolder()
  writeFiles(resolve(cwd, 'packages'), files)
  const command = resolve('node_modules/.bin/depcruise')
  const args = ['packages', '--config', resolve('.dependency-cruiser.cjs'), '--output-type', 'json']
  const { stdout } = spawnSync(command, args, { cwd, encoding: 'utf8' })
  return JSON.parse(stdout).summary.violations
}

const violations = cruise({
  ...Object.assign({}, ...FORBIDDEN.map(([, from, to]) => filesWithImport(from, to))),
  ...Object.assign({}, ...ALLOWED.map(([from, to]) => filesWithImport(from, to))),
  'cli/src/missing.ts': "import './nowhere.js'",
  'cli/src/hen.ts': "import './egg.js'",
  'cli/src/egg.ts': "import './hen.js'",
  'cli/src/left/a.ts': "import type { B } from '../right/b.js'",
  'cli/src/left/b.ts': 'export type B = 1',
  'cli/src/right/a.ts': "import type { B } from '../left/b.js'",
  'cli/src/right/b.ts': 'export type B = 2',
})

const rulesBrokenBy = (...paths) =>
  violations
    .filter(({ from }) => paths.includes(relative('packages', from)))
    .map(({ rule }) => rule.name)

for (const [rule, from, to] of FORBIDDEN)
  test(`${rule} keeps ${from} from importing ${to}`, () => {
    assert.ok(rulesBrokenBy(from).includes(rule))
  })

test('an allowed import breaks no rule', () => {
  assert.equal(rulesBrokenBy(...ALLOWED.map(([from]) => from)), [])
})

test('an import that leads nowhere is refused', () => {
  assert.equal(rulesBrokenBy('cli/src/missing.ts'), ['resolvable'])
})

test('two files may not import each other', () => {
  assert.ok(rulesBrokenBy('cli/src/hen.ts', 'cli/src/egg.ts').includes('no-file-cycles'))
})

test('two folders may not import each other, even if they take only types', () => {
  assert.ok(rulesBrokenBy('cli/src/left', 'cli/src/right').includes('no-folder-cycles'))
})

test.run()
