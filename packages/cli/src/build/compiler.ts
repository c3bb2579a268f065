import { existsSync, statSync } from 'node:fs'
import { basename, dirname, relative, resolve } from 'node:path'
import type { FromRunner } from '@baton/domain'
import { askRunner, bundleWorkflow, type Runner } from '@baton/orchestrator'
import * as E from 'fp-ts/lib/Either.js'
import { glob } from 'tinyglobby'

export type Compiled = Extract<FromRunner, { type: 'compiled' }>
export type Compile = (source: string) => Promise<E.Either<string, Compiled>>

/** Relative for a path under the current folder, and absolute for any other. */
export const displayPath = (path: string): string =>
  relative('.', path).startsWith('..') ? path : relative('.', path)

/** Begins the message with `file:line:column`, for editors. The default is the top of `source`. */
export const withLocation = (source: string, message: string): string => {
  const [, file = source, location = ':1:1: ', rest = message] =
    /^(\/.*?)(:\d+:\d+: )([^]*)$/.exec(message) ?? []
  return displayPath(file) + location + rest
}

/** The files that the patterns match, and the patterns that match none. */
export const findSources = async (
  patterns: readonly string[],
): Promise<{ files: readonly string[]; unmatched: readonly string[] }> => {
  const matches = await Promise.all(
    patterns.map(async (pattern) => {
      if (existsSync(pattern) && statSync(pattern).isFile())
        // Several file names may come from a shell's glob, which also matches `_shared.tsx`.
        return [resolve(pattern)].filter(
          (path) => patterns.length === 1 || !basename(path).startsWith('_'),
        )
      const found = await glob(pattern, {
        absolute: true,
        ignore: ['**/node_modules/**'],
        dot: existsSync(pattern),
      })
      return found.filter((path) => /\/[^_/][^/]*\.tsx$/i.test(path))
    }),
  )
  return {
    files: [...new Set(matches.flat())].sort(),
    unmatched: patterns.filter(
      (pattern, at) => matches[at]?.length === 0 && !basename(pattern).startsWith('_'),
    ),
  }
}

/** Compiles a file for `target`. Reuses the last result while the file's bundle is unchanged. */
export const createCompiler = (runner: Runner, target: string): Compile => {
  const cache = new Map<string, { hash: string; result: E.Either<string, Compiled> }>()
  return async (source) => {
    const bundle = await bundleWorkflow(source)
    if (E.isLeft(bundle)) return bundle
    const { hash, code } = bundle.right
    const cached = cache.get(source)
    if (cached?.hash === hash) return cached.result
    const result = await askRunner(runner, 'compiled', { code, mode: target, cwd: dirname(source) })
    cache.set(source, { hash, result })
    return result
  }
}
