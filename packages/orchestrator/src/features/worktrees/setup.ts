// Gives a new worktree what git does not: ignored files, and whatever the setup command makes.
import { type OfType, type WorktreeFact } from '@baton/domain'
import { copyIgnoredFiles, isSetUp, markSetUp, missingSubmodules, type Worktree } from '@baton/git'
import { describeExit, succeeded } from '@baton/process'
import { commandText } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, skip, type Fallible } from '../../engine/failure.js'
import { type CommandLine, type Config } from '../repositories/config.js'
import { marking, runCommandLine, type CommandOptions } from './run-command.js'

const TAIL_CHARS = 2000

export interface SetupOptions extends CommandOptions {
  /** Gives null while the repository is not trusted. */
  readonly config: Fallible<Pick<Config, 'copy' | 'setup'> | null>
  readonly record: (fact: OfType<WorktreeFact, 'SetupNoted'>) => Fallible<unknown>
}

/** A setup that fails is a failure here, with the end of what it wrote. */
export const runSetup = (
  cwd: string,
  setup: CommandLine,
  options: CommandOptions,
): Fallible<unknown> =>
  TE.flatMap(
    runCommandLine(cwd, setup, { ...options, emit: marking(options.emit, { setup: true }) }),
    (ran) => {
      const detail = `Its setup command (${commandText(setup)}) ${describeExit(ran.exit)}.\n${ran.tail.slice(-TAIL_CHARS)}`
      return succeeded(ran) ? skip : fail('unusable', detail.trim())
    },
  )

const runAndRecord = (
  cwd: string,
  setup: CommandLine,
  options: SetupOptions,
): Fallible<unknown> => {
  const [command, { record }] = [commandText(setup), options]
  const note = (stage: 'started' | 'finished' | 'failed'): Fallible<void> =>
    TE.asUnit(record({ type: 'SetupNoted', command, stage }))
  return TE.bracket(
    note('started'),
    () => runSetup(cwd, setup, options),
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
      TE.flatMap(() => (setup ? runAndRecord(worktree.path, setup, options) : skip)),
      TE.flatMap(() => markSetUp(worktree, signal)),
    )
  return isSetUp(worktree) ? skip : TE.flatMap(options.config, (it) => (it ? setUp(it) : skip))
}
