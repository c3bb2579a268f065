import { existsSync, statSync } from 'node:fs'
import { basename, dirname, relative, resolve } from 'node:path'
import { askRunner, bundleWorkflow, type Runner } from '@baton/orchestrator'
import type { FromRunner } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { glob } from 'tinyglobby'

export type Compiled = Extract<FromRunner, { type: 'compiled' }>

/** A path from the current folder, unless that leads out of it. */
export const shown = (path: string): string =>
  relative('.', path).startsWith('..') ? path : relative('.', path)

/** Every message begins with `file:line:column`, so that an editor can go there. */
export const placed = (source: string, message: string): string => {
  const [, file = source, place = ':1:1: ', rest = message] =
    /^(\/.*?)(:\d+:\d+: )([^]*)$/.exec(message) ?? []
  return shown(file) + place + rest
}

/** The files that the patterns name, and the patterns that name none. A name that exists is no glob. */
export const expand = async (
  patterns: readonly string[],
): Promise<{ files: readonly string[]; unmatched: readonly string[] }> => {
  const matches = await Promise.all(
    patterns.map(async (pattern) => {
      if (existsSync(pattern) && statSync(pattern).isFile())
        // The shell may have expanded a glob, which takes in the files of shared components too.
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

/** Compiles files for a target, and evaluates one again only when it or what it imports has changed. */
export const compiler = (
  runner: Runner,
  target: string,
): ((source: string) => Promise<E.Either<string, Compiled>>) => {
  const last = new Map<string, { hash: string; result: E.Either<string, Compiled> }>()

  const evaluate = async (source: string, code: string): Promise<E.Either<string, Compiled>> =>
    E.mapLeft((cause: string) => placed(source, cause))(
      await askRunner(runner, 'compiled', { code, mode: target, cwd: dirname(source) }),
    )

  return async (source) => {
    const bundle = await bundleWorkflow(source)
    if (E.isLeft(bundle)) return E.left(placed(source, bundle.left))
    const { hash, code } = bundle.right
    const known = last.get(source)
    const result = known?.hash === hash ? known.result : await evaluate(source, code)
    last.set(source, { hash, result })
    return result
  }
}
