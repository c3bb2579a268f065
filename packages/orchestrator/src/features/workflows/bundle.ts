import { createHash } from 'node:crypto'
import { createRequire } from 'node:module'
import { pathToFileURL } from 'node:url'
import { readTextFile } from '@baton/agents'
import { RUNNER_MODULES } from '@baton/domain'
import { list, match, messageOf, nullable, struct } from '@baton/shared/internal'
import type { Plugin } from 'esbuild'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import type { Bundle } from '../../ports/ports.js'

/** The runner provides these modules, so a repository need not install them. */
const runnerModules: Plugin = {
  name: 'baton',
  setup: (build) => {
    const filter =
      /^(baton-orchestrator\/(workflow|codecs|client|tsx(\/jsx-(dev-)?runtime)?)|io-ts)$/
    build.onResolve({ filter }, ({ path }) => ({ path, namespace: 'baton' }))
    build.onLoad({ filter: /./, namespace: 'baton' }, ({ path }) => ({
      contents: `module.exports = globalThis[Symbol.for(${JSON.stringify(RUNNER_MODULES)})][${JSON.stringify(path)}]`,
    }))
  },
}

/** Loads source files for esbuild, which reads only UTF-8, keeps a CR in a JSX attribute, and knows no `.TS`. */
const textFiles: Plugin = {
  name: 'text-files',
  setup: (build) =>
    build.onLoad({ filter: /\.[tT][sS][xX]?$/, namespace: 'file' }, async ({ path }) => ({
      contents: (await readTextFile(path)).replaceAll('\r\n', '\n'),
      loader: /x$/i.test(path) ? 'tsx' : 'ts',
    })),
}

const Location = struct({ file: t.string, line: t.number, column: t.number })
const BuildFailure = t.type({
  errors: list(struct({ text: t.string, location: nullable(Location) })),
})

const causeOf = (error: unknown): string => {
  const { text = messageOf(error), location } = match(BuildFailure, error)?.errors[0] ?? {}
  return location ? `/${location.file}:${location.line}:${location.column + 1}: ${text}` : text
}

export const bundleWorkflow = async (path: string): Promise<E.Either<string, Bundle>> => {
  const url = JSON.stringify(pathToFileURL(path).href)
  try {
    const { build } = await import('esbuild')
    const { outputFiles } = await build({
      entryPoints: [path],
      absWorkingDir: '/',
      bundle: true,
      write: false,
      format: 'esm',
      platform: 'node',
      target: 'node20',
      logLevel: 'silent',
      // A repository's own settings may name files that only its install has.
      tsconfigRaw: {},
      nodePaths: createRequire(import.meta.url).resolve.paths('fp-ts') ?? [],
      define: { 'import.meta.url': url },
      banner: { js: `const require = (await import('node:module')).createRequire(${url});` },
      footer: { js: `export const batonSource = ${JSON.stringify(path)};` },
      // Development JSX carries each element's place, and the map gives a thrown error's.
      jsx: 'automatic',
      jsxDev: true,
      jsxImportSource: 'baton-orchestrator/tsx',
      outfile: '/workflow.mjs',
      sourcemap: 'inline',
      sourceRoot: 'file:///',
      sourcesContent: false,
      plugins: [runnerModules, textFiles],
    })
    const code = outputFiles[0]?.text ?? ''
    return E.right({ code, hash: createHash('sha256').update(code).digest('hex') })
  } catch (error) {
    return E.left(causeOf(error))
  }
}
