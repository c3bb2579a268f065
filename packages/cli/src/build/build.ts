import { existsSync } from 'node:fs'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { isInsideWorktree, readTextFile, writeAtomically } from '@baton/agents'
import { runnerOn } from '@baton/orchestrator'
import { messageOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { inDist } from '../core/installation.js'
import { exitCodes, fail, print, printStatus } from '../core/terminal.js'
import { createCompiler, displayPath, findSources, withLocation } from './compiler.js'
import type { Compile, Compiled } from './compiler.js'

const WATCH_MS = 400

export interface BuildOptions {
  readonly out: string
  readonly target: string
  readonly dryRun?: boolean
  readonly check?: boolean
  readonly watch?: boolean
}

interface Output extends Compiled {
  readonly source: string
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
  const errorInSource = (message: string): string => withLocation(output.source, message)
  // Names that differ only in case are one file on some systems.
  const clash = all.find(
    (other) => other !== output && other.path.toLowerCase() === output.path.toLowerCase(),
  )
  if (clash)
    return errorInSource(
      `${displayPath(clash.source)} would write ${displayPath(path)} too. Give one of them another name`,
    )
  if (existsSync(out) && !isInsideWorktree(resolve(out), path))
    return errorInSource(`${displayPath(path)} leads outside ${out}`)
  if (dryRun) {
    printStatus(`Would write ${displayPath(path)}`)
    print(output.text.trimEnd())
  } else if (await isCurrent(path, output.text)) {
    if (!watch) printStatus(`${displayPath(path)} is up to date`)
  } else if (check)
    return `${displayPath(path)} is stale. Run baton build on ${displayPath(output.source)}`
  else
    return writeAtomically(path, output.text).then(
      () => (printStatus(`Wrote ${displayPath(path)}`), null),
      (error: unknown) => errorInSource(`Cannot write ${displayPath(path)}: ${messageOf(error)}`),
    )
  return null
}

const buildOnce = async (
  patterns: readonly string[],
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

export const build = async (
  patterns: readonly string[],
  options: BuildOptions,
): Promise<number> => {
  if (existsSync(options.out) && !existsSync(`${options.out}/`))
    return fail(`--out ${options.out} is a file, not a folder.`)
  const turnsFolder = await mkdtemp(join(tmpdir(), 'baton-build-'))
  const compile = createCompiler(
    runnerOn({ env: process.env, turnsFolder }, inDist('workflow-runner.js')),
    options.target,
  )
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
