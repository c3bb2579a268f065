// Builds the command and the page into dist/, and unless --no-types is given, the files that
// publishing needs: type declarations, and @baton/shared's own dist/.
import { readFileSync, rmSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { installPackages, markBuilt, root } from './lib/steps.mjs'

installPackages({ onlyToBuild: process.env.npm_lifecycle_event === 'prepare' })
const [esbuild, vite] = await Promise.all([import('esbuild'), import('vite')])
const conditions = ['baton-source']
const { dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'))
const dist = join(root, 'dist')

rmSync(dist, { recursive: true, force: true })

const forNode = {
  absWorkingDir: root,
  outdir: dist,
  bundle: true,
  splitting: true,
  conditions,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  external: [...Object.keys(dependencies), '@temporalio/*'],
  logLevel: 'warning',
}

await esbuild.build({
  ...forNode,
  entryPoints: {
    baton: 'packages/cli/src/main.ts',
    codecs: 'packages/shared/src/index.ts',
    client: 'packages/shared/src/client.ts',
    workflow: 'packages/workflow/src/index.ts',
    tsx: 'packages/tsx/src/index.ts',
    'jsx-runtime': 'packages/tsx/src/jsx-runtime.ts',
    'shell-host': 'packages/cli/src/runner/shell-host.ts',
    temporal: 'packages/cluster/src/temporal/index.ts',
    'temporal-workflow': 'packages/cluster/src/temporal/workflow.ts',
    'help-desk': 'docs/examples/help-desk.mjs',
    'demo-agent': 'packages/cli/src/demo/demo-agent.ts',
  },
})

// Each run of a workflow starts this program. Loading its libraries file by file would double its start.
const yaml = join(createRequire(import.meta.url).resolve('yaml/package.json'), '../browser')
await esbuild.build({
  ...forNode,
  entryPoints: ['packages/cli/src/runner/workflow-runner.ts'],
  chunkNames: 'runner-[hash]',
  mainFields: ['module', 'main'],
  // Only these builds are ES modules.
  alias: { 'fp-ts/lib': 'fp-ts/es6', yaml },
  external: forNode.external.filter((name) => !['fp-ts', 'io-ts', 'yaml'].includes(name)),
})

// Ralph is built as a user's workflow would be written: against the public SDK, by its name.
const publicSdk = {
  name: 'public-sdk',
  setup: (build) =>
    build.onResolve({ filter: /^\.\.\/index\.js$/ }, () => ({
      path: 'baton-orchestrator/workflow',
      external: true,
    })),
}

await esbuild.build({
  absWorkingDir: root,
  entryPoints: ['packages/workflow/src/ralph/ralph.ts'],
  outdir: join(dist, 'workflows'),
  bundle: true,
  format: 'esm',
  external: ['io-ts'],
  plugins: [publicSdk],
  logLevel: 'warning',
})

await vite.build({
  configFile: false,
  root: join(root, 'packages/ui'),
  logLevel: 'warn',
  // Node needs fp-ts's CommonJS build, but only its ES build can be tree-shaken.
  resolve: {
    conditions: [...conditions, ...vite.defaultClientConditions],
    alias: [{ find: /^fp-ts\/lib\//, replacement: 'fp-ts/es6/' }],
  },
  build: { outDir: join(dist, 'web'), emptyOutDir: true, modulePreload: { polyfill: false } },
})

if (!process.argv.includes('--no-types'))
  await (await import('./lib/packaging.mjs')).buildForPackages()

markBuilt()
