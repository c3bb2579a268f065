const serverLibraries = [
  'shared',
  'domain',
  'process',
  'git',
  'agents',
  'forge',
  'store',
  'workflow',
  'tsx',
]

/**
 * The other packages that each package's source may import.
 * `cli`, `testkit` and `e2e` may import any package, so they are not listed.
 */
const mayImport = {
  shared: [],
  domain: ['shared'],
  process: [],
  git: ['process'],
  agents: ['shared', 'process'],
  forge: ['shared', 'process'],
  store: ['shared', 'domain'],
  workflow: ['shared', 'domain', 'store'],
  tsx: ['shared', 'workflow'],
  orchestrator: serverLibraries,
  cluster: [...serverLibraries, 'orchestrator'],
  ui: ['shared'],
}

const SOURCE = '^packages/[^/]+/src'

const forbid = (name, from, to) => ({ name, severity: 'error', from: { path: from }, to })

module.exports = {
  forbidden: [
    ...Object.entries(mayImport).map(([name, others]) =>
      forbid(`imports-of-${name}`, `^packages/${name}/src/`, {
        path: '^packages/',
        pathNot: `^packages/((${[name, ...others].join('|')})/src|${name}/node_modules)/`,
      }),
    ),
    forbid('no-node-modules', '^packages/(shared|domain|ui)/src/', { dependencyTypes: ['core'] }),
    forbid('shared-needs-only-codecs', '^packages/shared/src/', {
      pathNot: '^(packages/shared/src|node_modules/(fp-ts|io-ts))/',
    }),
    forbid('domain-is-pure', '^packages/domain/src/', {
      pathNot: '^(packages/(domain|shared)/src|node_modules/(fp-ts|io-ts|croner))/',
    }),
    forbid('engine-imports-no-feature', '^packages/orchestrator/src/engine/', {
      path: '^packages/(orchestrator/src/(features|http)|domain/src)/',
      pathNot: '^packages/domain/src/(stream/|engine\\.ts$)',
    }),
    forbid('ralph-uses-the-public-sdk', '^packages/workflow/src/ralph/', {
      pathNot: '^(packages/workflow/src/(ralph/|index\\.ts$)|node_modules/io-ts/)',
    }),
    forbid('source-imports-no-test-code', SOURCE, { path: '^packages/(testkit|[^/]+/test)/' }),
    // $1 is the importing package. What several packages' tests need belongs in testkit.
    forbid('no-tests-of-another-package', '^packages/([^/]+)/', {
      path: '^packages/[^/]+/test/',
      pathNot: '^packages/$1/',
    }),
    forbid('no-file-cycles', '^packages/', {
      circular: true,
      viaOnly: { dependencyTypesNot: ['type-only'] },
    }),
    // Type imports count here. A folder's imports of its own subfolders do not.
    {
      ...forbid('no-folder-cycles', SOURCE, { circular: true }),
      scope: 'folder',
    },
    // The optional peer dependencies are installed only for the cluster's tests.
    forbid('resolvable', '^packages/', { couldNotResolve: true, pathNot: '^(pg|@temporalio/.*)$' }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '^packages/[^/]+/dist/' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['baton-source', 'import', 'node', 'default'],
    },
  },
}
