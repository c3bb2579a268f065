import { createHash } from 'node:crypto'
import { createRequire } from 'node:module'
import { pathToFileURL } from 'node:url'
import { list, match, messageOf, nullable, RUNNER_MODULES, struct } from '@baton/shared/internal'
import type { Plugin } from 'esbuild'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { readTextFile } from '@baton/agents'

/** A workflow with everything that it imports, so that a run keeps the version it began with. */
export interface Bundle {
  readonly hash: string
  readonly code: string
}

/** The runner has these, so a repository need not install them. */
const provided: Plugin = {
  name: 'baton',
  setup: (build) => {
    build.onResolve(
      {
        filter: /^(baton-orchestrator\/(workflow|codecs|client|tsx(\/jsx-(dev-)?runtime)?)|io-ts)$/,
      },
      ({ path }) => ({
        path,
        namespace: 'baton',
      }),
    )
    build.onLoad({ filter: /./, namespace: 'baton' }, ({ path }) => ({
      contents: `module.exports = globalThis[Symbol.for(${JSON.stringify(RUNNER_MODULES)})][${JSON.stringify(path)}]`,
    }))
  },
}

/** esbuild itself reads only UTF-8, keeps a CR inside a JSX attribute, and knows only lower-case endings. */
const asSaved: Plugin = {
  name: 'as-saved',
  setup: (build) =>
    build.onLoad({ filter: /\.[tT][sS][xX]?$/, namespace: 'file' }, async ({ path }) => ({
      contents: (await readTextFile(path)).replaceAll('\r\n', '\n'),
      loader: /x$/i.test(path) ? 'tsx' : 'ts',
    })),
}

const Failure = t.type({
  errors: list(
    struct({
      text: t.string,
      location: nullable(struct({ file: t.string, line: t.number, column: t.number })),
    }),
  ),
})

const causeOf = (error: unknown): string => {
  const [first] = match(Failure, error)?.errors ?? []
  const place =
    first?.location &&
    `/${first.location.file}:${first.location.line}:${first.location.column + 1}: `
  return first ? `${place ?? ''}${first.text}` : messageOf(error)
}

export const bundleWorkflow = async (path: string): Promise<E.Either<string, Bundle>> => {
  const url = JSON.stringify(pathToFileURL(path).href)
  try {
    const { outputFiles } = await (
      await import('esbuild')
    ).build({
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
      plugins: [provided, asSaved],
    })
    const code = outputFiles[0]?.text ?? ''
    return E.right({ code, hash: createHash('sha256').update(code).digest('hex') })
  } catch (error) {
    return E.left(causeOf(error))
  }
}
