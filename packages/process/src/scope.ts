// A scope has a private folder, which records its processes so that they can be found after a crash.
import { spawn, type ChildProcessWithoutNullStreams as Child } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { renameSync, writeFileSync } from 'node:fs'
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import * as E from 'fp-ts/lib/Either.js'
import * as J from 'fp-ts/lib/Json.js'
import { childEnvironment, type Environment } from './environment.js'
import type { StartFailure } from './outcome.js'
import { processTable } from './process-table.js'
import { endProcessTree, identitiesIn, ProcessTree } from './process-tree.js'
import { controlProgram, type Program, type ProgramHooks } from './program.js'
import { openSandbox, type OpenSandbox } from './sandbox/open.js'
import type { Sandbox } from './sandbox/sandbox.js'

const RECORD = 'processes.json'
const HEARTBEAT_MS = 20_000
/** Start times are coarse: whole seconds on macOS. */
const CLOCK_SLACK_MS = 2000

export interface ScopePlace {
  readonly cwd: string
  readonly env: Environment
  /** Holds the folders of the scopes, and is what `endLeftovers` is given. */
  readonly recordsFolder: string
  /** Confines every program of the scope. */
  readonly sandbox?: Sandbox | null
}

/** What belongs to the piece of work that a scope serves. */
export interface ScopeHooks extends ProgramHooks {
  /** Replaces the sandbox's own. */
  readonly mayReach?: Sandbox['mayReach']
}

export interface ScopeOptions extends ScopePlace, ProgramHooks {}

/** Programs and private files that last only as long as one piece of work. */
export interface ProcessScope {
  /** Writes a file that only the user can read, and gives its path. */
  readonly writeFile: (name: string, text: string) => Promise<string>
  /**
   * Starts a program, with no shell, as the leader of a new process group. It gets the
   * `childEnvironment` of the scope's `env`, and then `extraEnv`.
   */
  readonly launch: (
    argv: readonly string[],
    extraEnv?: Environment,
  ) => Promise<E.Either<StartFailure, Program>>
}

export interface OpenScope {
  /** Gives the scope to its piece of work. Call it once. */
  readonly serve: (hooks: ScopeHooks) => ProcessScope
  /** Has its sandbox, if it has one, get ready for the first program. */
  readonly startAhead: OpenSandbox['startAhead']
  /** Names each process that is alive in it. */
  readonly processes: () => readonly string[]
  /** Ends every process and removes every file that was made in it. */
  readonly close: () => Promise<void>
}

const saveRecord = (folder: string, tree: ProcessTree): void => {
  writeFileSync(join(folder, 'next'), JSON.stringify(tree))
  renameSync(join(folder, 'next'), join(folder, RECORD))
}

export const openProcessScope = async (place: ScopePlace): Promise<OpenScope> => {
  const id = randomBytes(12).toString('hex').toUpperCase()
  const folder = join(place.recordsFolder, id)
  await mkdir(folder, { recursive: true, mode: 0o700 })
  // The id is in the variable's name, so that a nested Baton adds a marker and replaces none.
  const marker = `BATON_MARK_${id}`
  const boot = processTable.boot()
  const sinceMs = processTable.nowMs() - CLOCK_SLACK_MS
  let leader: ProcessTree['leader'] = null
  const tree = (): ProcessTree => ({ marker, boot, sinceMs, leader, seenMs: processTable.nowMs() })
  saveRecord(folder, tree())
  // A later save may fail without harm, because the first one has recorded the marker.
  const updateRecord = (): void => void E.tryCatch(() => saveRecord(folder, tree()), String)
  const heartbeat = setInterval(updateRecord, HEARTBEAT_MS).unref()
  const programs: Program[] = []
  let sandbox: OpenSandbox | null = null
  let mayReach: ScopeHooks['mayReach']
  const [{ cwd }, env] = [place, childEnvironment(place.env)]
  const ownEnv = { PWD: cwd, [marker]: '1' }

  const spawnLeader = async (
    [file = '', ...args]: readonly string[],
    given: Environment,
  ): Promise<Child> => {
    const child = spawn(file, args, { cwd, env: { ...given, ...ownEnv }, detached: true })
    const { pid } = child
    // With no pid the start has failed, and this wait rejects with the cause.
    if (pid === undefined) await once(child, 'spawn')
    else leader = { pid, startedMs: processTable.find(pid)?.startedMs ?? null }
    updateRecord()
    return child
  }

  const launchWith =
    (hooks: ProgramHooks): ProcessScope['launch'] =>
    async (argv, extraEnv) => {
      const [program = ''] = argv
      try {
        const child = await (sandbox?.start(argv, { ...extraEnv, ...ownEnv }) ??
          spawnLeader(argv, { ...env, ...extraEnv }))
        const launched = controlProgram(program, child, () => endProcessTree(tree()), hooks)
        programs.push(launched)
        return E.right(launched)
      } catch (error) {
        return E.left({ program, cause: E.toError(error) })
      }
    }

  const writePrivateFile: ProcessScope['writeFile'] = async (name, text) => {
    await writeFile(join(folder, name), text, { mode: 0o600 })
    return join(folder, name)
  }

  const close = async (): Promise<void> => {
    await Promise.all(programs.map((program) => program.close(0)))
    await sandbox?.close()
    clearInterval(heartbeat)
    await rm(folder, { recursive: true, force: true })
  }

  try {
    const given = place.sandbox
    if (given)
      sandbox = await openSandbox(
        { ...given, mayReach: (host) => (mayReach ?? given.mayReach)(host) },
        { folder, cwd, env, spawn: spawnLeader },
      )
  } catch (error) {
    await close()
    throw error
  }
  return {
    serve: (hooks) => {
      mayReach = hooks.mayReach
      return { launch: launchWith(hooks), writeFile: writePrivateFile }
    },
    startAhead: async (likelyArgv) => sandbox?.startAhead(likelyArgv),
    processes: () => identitiesIn(tree()),
    close,
  }
}

/** Runs `use` in a scope, and then closes that. */
export const withProcessScope = async <A>(
  options: ScopeOptions,
  use: (scope: ProcessScope) => Promise<A>,
): Promise<A> => {
  const { serve, close } = await openProcessScope(options)
  try {
    return await use(serve(options))
  } finally {
    await close()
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

/** Ends the programs that a crash left running. Call it before starting any under this `root`. */
export const endLeftovers = async (root: string): Promise<void> => {
  const names = await readdir(root).catch((): readonly string[] => [])
  await Promise.all(
    names.map(async (name) => {
      const text = await readFile(join(root, name, RECORD), 'utf8').catch(() => '')
      const tree = E.flatMap(J.parse(text), ProcessTree.decode)
      if (E.isRight(tree)) await endProcessTree(tree.right)
      await rm(join(root, name), { recursive: true, force: true })
    }),
  )
}
