import { existsSync } from 'node:fs'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { isInsideWorktree, readTextFile, writeAtomically } from '@baton/agents'
import { runnerOn } from '@baton/orchestrator'
import { messageOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { inDist } from '../installation.js'
import { exitCodes, fail, print, tell } from '../terminal.js'
import { compiler, expand, placed, shown, type Compiled } from './compile.js'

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

/** A checkout may have turned the line ends into CRLF, which makes no file stale. */
const isCurrent = async (path: string, text: string): Promise<boolean> => {
  const onDisk = await readTextFile(path).catch(() => null)
  return onDisk?.replaceAll('\r\n', '\n') === text.replaceAll('\r\n', '\n')
}

/** Writes, prints or checks one output, and gives what is wrong with it. */
const deliver = async (
  { out, dryRun, check, watch }: BuildOptions,
  output: Output,
  all: readonly Output[],
): Promise<string | null> => {
  const path = resolve(out, output.path)
  const fault = (message: string): string => placed(output.source, message)
  // Names that differ only in case are one file on some systems.
  const rival = all.find(
    (other) => other !== output && other.path.toLowerCase() === output.path.toLowerCase(),
  )
  if (rival)
    return fault(
      `${shown(rival.source)} would write ${shown(path)} too. Give one of them another name`,
    )
  if (existsSync(out) && !isInsideWorktree(resolve(out), path))
    return fault(`${shown(path)} leads outside ${out}`)
  if (dryRun) {
    tell(`Would write ${shown(path)}`)
    print(output.text.trimEnd())
  } else if (await isCurrent(path, output.text)) {
    if (!watch) tell(`${shown(path)} is up to date`)
  } else if (check) return `${shown(path)} is stale. Run baton build on ${shown(output.source)}`
  else
    return writeAtomically(path, output.text).then(
      () => (tell(`Wrote ${shown(path)}`), null),
      (error: unknown) => fault(`Cannot write ${shown(path)}: ${messageOf(error)}`),
    )
  return null
}

const buildOnce = async (
  patterns: readonly string[],
  options: BuildOptions,
  compile: ReturnType<typeof compiler>,
): Promise<{ errors: readonly string[]; warnings: readonly string[] }> => {
  const { files, unmatched } = await expand(patterns)
  const errors = unmatched.map((pattern) => `${pattern}: No file matches`)
  const outputs: Output[] = []
  for (const source of files) {
    const result = await compile(source)
    if (E.isLeft(result)) errors.push(result.left)
    else outputs.push({ ...result.right, source })
  }
  for (const output of outputs)
    errors.push(...[await deliver(options, output, outputs)].flatMap((it) => it ?? []))
  return {
    errors,
    warnings: outputs.flatMap(({ source, warnings }) => warnings.map((it) => placed(source, it))),
  }
}

export const build = async (
  patterns: readonly string[],
  options: BuildOptions,
): Promise<number> => {
  if (existsSync(options.out) && !existsSync(`${options.out}/`))
    return fail(`--out ${options.out} is a file, not a folder.`)
  const turnsFolder = await mkdtemp(join(tmpdir(), 'baton-build-'))
  const compile = compiler(
    runnerOn({ env: process.env, turnsFolder }, inDist('workflow-runner.js')),
    options.target,
  )
  const stop = new AbortController()
  if (options.watch)
    for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => stop.abort())
  try {
    for (let told: readonly string[] | null = null; !stop.signal.aborted;) {
      const { errors, warnings } = await buildOnce(patterns, options, compile)
      const messages = [...warnings, ...errors]
      for (const message of messages) if (!told?.includes(message)) tell(message)
      if (!options.watch) return errors.length > 0 ? exitCodes.failed : exitCodes.done
      if (told === null) tell('Watching for changes.')
      told = messages
      await sleep(WATCH_MS)
    }
    return exitCodes.done
  } finally {
    await rm(turnsFolder, { recursive: true, force: true })
  }
}
