/** The other packages that each package's source may import. The command may import any. */
const mayImport = {
  shared: [],
  agents: ['shared'],
  store: ['shared'],
  workflow: ['shared', 'store'],
  tsx: ['shared', 'workflow'],
  orchestrator: ['shared', 'store', 'agents'],
  cluster: ['shared', 'store', 'agents', 'orchestrator'],
  ui: ['shared'],
}

const forbid = (name, from, to) => ({ name, severity: 'error', from: { path: from }, to })

module.exports = {
  forbidden: [
    ...Object.entries(mayImport).map(([name, others]) =>
      forbid(`imports-of-${name}`, `^packages/${name}/src`, {
        path: '^packages/',
        pathNot: `^packages/(${[name, ...others].join('|')})/src`,
      }),
    ),
    forbid('no-node-modules', '^packages/(shared|ui)/src', { dependencyTypes: ['core'] }),
    forbid('shared-needs-only-codecs', '^packages/shared/src', {
      pathNot: '^(packages/shared/src|node_modules/(fp-ts|io-ts))/',
    }),
    forbid('core-is-pure', '^packages/orchestrator/src/core', {
      pathNot: '^(packages/(orchestrator/src/core|shared/src)|node_modules/fp-ts)/',
    }),
    forbid('ralph-uses-the-public-sdk', '^packages/workflow/src/ralph', {
      pathNot: '^(packages/workflow/src/(ralph/|index.ts)|node_modules/io-ts/)',
    }),
    forbid('no-cycles', '^packages/', {
      circular: true,
      viaOnly: { dependencyTypesNot: ['type-only'] },
    }),
    forbid('resolvable', '^packages/', { couldNotResolve: true, pathNot: '^(pg|@temporalio/.*)$' }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '^packages/[^/]+/test/' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['baton-source', 'import', 'node', 'default'],
    },
  },
}
