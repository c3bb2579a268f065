// `baton build`: finds team workflows in TSX, compiles each, and writes its Markdown.
import { existsSync, statSync } from 'node:fs'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { basename, dirname, join, relative, resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { isInsideWorktree, readTextFile, writeAtomically } from '@baton/agents'
import type { FromRunner } from '@baton/domain'
import { askRunner, bundleWorkflow, runnerOn, type Runner } from '@baton/orchestrator'
import { messageOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { glob } from 'tinyglobby'
import { installed } from './core/installation.js'
import { exitCodes, fail, print, printStatus } from './core/terminal.js'

const WATCH_MS = 400

export interface BuildOptions {
  readonly out: string
  readonly target: string
  readonly dryRun?: boolean
  readonly check?: boolean
  readonly watch?: boolean
}

type Patterns = readonly string[]
type Compiled = Extract<FromRunner, { type: 'compiled' }>
type Output = Compiled & { readonly source: string }
type Sources = { readonly files: readonly string[]; readonly unmatched: readonly string[] }
type Compile = (source: string) => Promise<E.Either<string, Compiled>>

/** Relative for a path under the current folder, and absolute for any other. */
const displayPath = (path: string): string =>
  relative('.', path).startsWith('..') ? path : relative('.', path)

/** Begins the message with `file:line:column`, for editors. The default is the top of `source`. */
const withLocation = (source: string, message: string): string => {
  const [, file = source, location = ':1:1: ', rest = message] =
    /^(\/.*?)(:\d+:\d+: )([^]*)$/.exec(message) ?? []
  return displayPath(file) + location + rest
}

const filesUnder = async (pattern: string): Promise<readonly string[]> => {
  const options = { absolute: true, ignore: ['**/node_modules/**'], dot: existsSync(pattern) }
  return (await glob(pattern, options)).filter((path) => /\/[^_/][^/]*\.tsx$/i.test(path))
}

/** The files that the patterns match, and the patterns that match none. */
const findSources = async (patterns: Patterns): Promise<Sources> => {
  const isShared = (path: string): boolean => basename(path).startsWith('_')
  const filesOf = async (pattern: string): Promise<readonly string[]> => {
    if (!existsSync(pattern) || !statSync(pattern).isFile()) return filesUnder(pattern)
    // Several file names may come from a shell's glob, which also matches `_shared.tsx`.
    return patterns.length > 1 && isShared(pattern) ? [] : [resolve(pattern)]
  }
  const matches = await Promise.all(patterns.map(filesOf))
  const unmatched = patterns.filter((pattern, at) => !matches[at]?.length && !isShared(pattern))
  return { files: [...new Set(matches.flat())].sort(), unmatched }
}

/** Compiles a file for `target`. Reuses the last result while the file's bundle is unchanged. */
const createCompiler = (runner: Runner, target: string): Compile => {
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

/** Ignores line ends, because git may have changed them to CRLF at checkout. */
const isCurrent = async (path: string, text: string): Promise<boolean> => {
  const onDisk = await readTextFile(path).catch(() => null)
  return onDisk?.replaceAll('\r\n', '\n') === text.replaceAll('\r\n', '\n')
}

/** Writes, prints or checks one output, and returns an error message or null. */
const emitOutput = async (
  { out, dryRun, check, watch }: BuildOptions,
  output: Output,
  all: readonly Output[],
): Promise<string | null> => {
  const path = resolve(out, output.path)
  const shown = displayPath(path)
  const errorInSource = (message: string): string => withLocation(output.source, message)
  // Names that differ only in case are one file on some systems.
  const folded = output.path.toLowerCase()
  const clash = all.find((other) => other !== output && other.path.toLowerCase() === folded)
  const advice = 'Give one of them another name'
  if (clash)
    return errorInSource(`${displayPath(clash.source)} would write ${shown} too. ${advice}`)
  if (existsSync(out) && !isInsideWorktree(resolve(out), path))
    return errorInSource(`${shown} leads outside ${out}`)
  if (dryRun) {
    printStatus(`Would write ${shown}`)
    print(output.text.trimEnd())
  } else if (await isCurrent(path, output.text)) {
    if (!watch) printStatus(`${shown} is up to date`)
  } else if (check) return `${shown} is stale. Run baton build on ${displayPath(output.source)}`
  else
    return writeAtomically(path, output.text).then(
      () => (printStatus(`Wrote ${shown}`), null),
      (error: unknown) => errorInSource(`Cannot write ${shown}: ${messageOf(error)}`),
    )
  return null
}

const buildOnce = async (
  patterns: Patterns,
  options: BuildOptions,
  compile: Compile,
): Promise<{ errors: readonly string[]; warnings: readonly string[] }> => {
  const { files, unmatched } = await findSources(patterns)
  const errors = unmatched.map((pattern) => `${pattern}: No file matches`)
  const outputs: Output[] = []
  for (const source of files) {
    const result = await compile(source)
    if (E.isLeft(result)) errors.push(withLocation(source, result.left))
    else outputs.push({ ...result.right, source })
  }
  for (const output of outputs) {
    const error = await emitOutput(options, output, outputs)
    if (error) errors.push(error)
  }
  const warnings = outputs.flatMap((it) => it.warnings.map((text) => withLocation(it.source, text)))
  return { errors, warnings }
}

export const build = async (patterns: Patterns, options: BuildOptions): Promise<number> => {
  if (existsSync(options.out) && !existsSync(`${options.out}/`))
    return fail(`--out ${options.out} is a file, not a folder.`)
  const turnsFolder = await mkdtemp(join(tmpdir(), 'baton-build-'))
  const runner = runnerOn({ env: process.env, turnsFolder }, installed.runnerProgram)
  const compile = createCompiler(runner, options.target)
  const stop = new AbortController()
  if (options.watch)
    for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => stop.abort())
  try {
    for (let printed: readonly string[] | null = null; !stop.signal.aborted;) {
      const { errors, warnings } = await buildOnce(patterns, options, compile)
      const messages = [...warnings, ...errors]
      for (const message of messages) if (!printed?.includes(message)) printStatus(message)
      if (!options.watch) return errors.length > 0 ? exitCodes.failed : exitCodes.done
      if (printed === null) printStatus('Watching for changes.')
      printed = messages
      await sleep(WATCH_MS)
    }
    return exitCodes.done
  } finally {
    await rm(turnsFolder, { recursive: true, force: true })
  }
}
