// Gives a new worktree what git does not: ignored files, and whatever the setup command makes.
import type { Machine, TurnHost } from '@baton/agents'
import { refuse, type OfType, type WorktreeFact } from '@baton/domain'
import { copyIgnoredFiles, isSetUp, markSetUp, missingSubmodules, type Worktree } from '@baton/git'
import {
  describeExit,
  describeStartFailure,
  succeeded,
  withoutNewline,
  withProgram,
  type Sandbox,
} from '@baton/process'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { catchRejection, skip, type Failure, type Fallible } from '../../engine/failure.js'
import { limitOutput } from '../../ports/output-limit.js'
import { argvOf, commandText, type CommandLine, type Config } from '../repositories/config.js'

const TAIL_CHARS = 2000

export interface SetupOptions extends Pick<TurnHost, 'signal' | 'emit' | 'waitForCapacity'> {
  readonly machine: Machine
  readonly withSandbox: <A>(use: (sandbox: Sandbox | null) => Fallible<A>) => Fallible<A>
  /** Gives null while the repository is not trusted. */
  readonly config: Fallible<Pick<Config, 'copy' | 'setup'> | null>
  readonly record: (fact: OfType<WorktreeFact, 'SetupNoted'>) => Fallible<unknown>
}

const runSetup = (cwd: string, setup: CommandLine, options: SetupOptions): Fallible<unknown> => {
  const { machine, signal, emit, waitForCapacity, record } = options
  const [command, argv] = [commandText(setup), argvOf(setup)]
  let tail = ''
  const output = limitOutput(emit)
  const show = (line: string): void => {
    tail = (tail + line).slice(-TAIL_CHARS)
    output.emit({ type: 'text', content: withoutNewline(line), metadata: { setup: true } })
  }
  const run = async (sandbox: Sandbox | null): Promise<E.Either<Failure, unknown>> => {
    emit({ type: 'tool_call', content: command, metadata: { setup: true } })
    const { env, turnsFolder: recordsFolder } = machine
    const launch = { argv, cwd, env, recordsFolder, signal, waitForCapacity, sandbox }
    const ran = await withProgram(launch, (child) => (child.endInput(), child.read(show, show)))
    output.end()
    if (E.isLeft(ran)) return refuse('unusable', describeStartFailure(ran.left))
    const detail = `Its setup command (${command}) ${describeExit(ran.right.exit)}.\n${tail}`
    return succeeded(ran.right) ? ran : refuse('unusable', detail.trim())
  }
  const note = (stage: 'started' | 'finished' | 'failed'): Fallible<void> =>
    TE.asUnit(record({ type: 'SetupNoted', command, stage }))
  return TE.bracket(
    note('started'),
    () => options.withSandbox((sandbox) => catchRejection(() => run(sandbox))),
    (_, result) => note(E.isRight(result) ? 'finished' : 'failed'),
  )
}

/** Runs once in each folder, and again if it failed. */
export const setUpWorktree = (worktree: Worktree, options: SetupOptions): Fallible<unknown> => {
  const { signal, emit } = options
  const copy = (pattern: string): Fallible<void> =>
    TE.map((content: string) => emit({ type: 'progress', content }))(
      copyIgnoredFiles(worktree, pattern, signal),
    )
  const sayMissing = (path: string): void =>
    emit({
      type: 'progress',
      content: `The submodule ${path} is empty, because there was no checkout of it to copy.`,
    })
  const setUp = ({ copy: patterns, setup }: Pick<Config, 'copy' | 'setup'>): Fallible<unknown> =>
    pipe(
      missingSubmodules(worktree, signal),
      TE.map((paths) => paths.forEach(sayMissing)),
      TE.flatMap(() => TE.traverseSeqArray(copy)(patterns)),
      TE.flatMap(() => (setup ? runSetup(worktree.path, setup, options) : skip)),
      TE.flatMap(() => markSetUp(worktree, signal)),
    )
  return isSetUp(worktree) ? skip : TE.flatMap(options.config, (it) => (it ? setUp(it) : skip))
}
