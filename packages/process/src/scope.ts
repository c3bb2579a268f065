import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import * as E from 'fp-ts/lib/Either.js'
import { childEnvironment, type Environment } from './environment.js'
import type { StartFailure } from './outcome.js'
import { launchProgram, type LaunchOptions, type Program } from './program.js'
import { openRecordFolder } from './record-folder.js'

interface ScopeOptions extends LaunchOptions {
  /** Where running programs are recorded, so that `endLeftovers` can find them after a crash. */
  readonly recordsFolder: string
}

/** Programs and private files that last only as long as one piece of work. */
export interface ProcessScope {
  /** Writes a file that only the user can read, and gives its path. */
  readonly writeFile: (name: string, text: string) => Promise<string>
  /** The program gets the `childEnvironment` of the scope's `env`, and then `extraEnv`. */
  readonly launch: (
    argv: readonly string[],
    extraEnv?: Environment,
  ) => Promise<E.Either<StartFailure, Program>>
}

/** Runs `use`, and then ends every process and removes every file that it made in the scope. */
export const withProcessScope = async <A>(
  options: ScopeOptions,
  use: (scope: ProcessScope) => Promise<A>,
): Promise<A> => {
  const folder = await openRecordFolder(options.recordsFolder)
  const programs: Program[] = []
  try {
    return await use({
      writeFile: async (name, text) => {
        const path = join(folder.path, name)
        await writeFile(path, text, { mode: 0o600 })
        return path
      },
      launch: async (argv, extraEnv) => {
        const env = { ...childEnvironment(options.env), ...extraEnv }
        const launched = await launchProgram(argv, folder, { ...options, env })
        if (E.isRight(launched)) programs.push(launched.right)
        return launched
      },
    })
  } finally {
    await Promise.all(programs.map((program) => program.close(0)))
    await folder.remove()
  }
}

interface ProgramOptions extends ScopeOptions {
  /** Give a function where an argument is the path of a file that must be written first. */
  readonly argv:
    readonly string[] | ((writeFile: ProcessScope['writeFile']) => Promise<readonly string[]>)
}

/** Launches one program in a scope of its own, lets `use` talk to it, and cleans up. */
export const withProgram = <A>(
  { argv, ...options }: ProgramOptions,
  use: (program: Program) => Promise<A>,
): Promise<E.Either<StartFailure, A>> =>
  withProcessScope(options, async ({ launch, writeFile }) => {
    const launched = await launch(typeof argv === 'function' ? await argv(writeFile) : argv)
    return E.isLeft(launched) ? launched : E.right(await use(launched.right))
  })
