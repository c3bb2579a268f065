import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { clip, messageOf, unknownUsage } from '@baton/shared/internal'
import { fitOutput } from './fit-output.js'
import { launchProgram, type Program } from './process/program.js'
import { openTurnFolder } from './process/turn-folder.js'
import { findProvider, unknownProvider } from './providers/registry.js'
import type { Environment, Turn, TurnHost, TurnRequest, TurnResult } from './turn.js'

const ERROR_CHARS = 4000

/** The machine that a turn runs on. */
export interface Machine {
  readonly env: Environment
  /** Holds one folder for each running turn. */
  readonly turnsFolder: string
}

/** Baton's own secrets, and the variables that make Claude Code take itself for a nested one. */
const withheld =
  /^(BATON_(TOKEN|MCP_TOKEN|DATABASE_URL|TEMPORAL_API_KEY)|CLAUDECODE|CLAUDE_CODE_ENTRYPOINT)$/
/** Set when Baton is started from a git hook. They would point an agent at the user's checkout. */
const gitLocation = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/

export const agentEnvironment = (env: Environment): Environment =>
  Object.fromEntries(
    Object.entries(env).filter(([name]) => !withheld.test(name) && !gitLocation.test(name)),
  )

const run = async (machine: Machine, request: TurnRequest, host: TurnHost): Promise<TurnResult> => {
  const entry = findProvider(request.agent.provider)
  if (!entry) throw new Error(unknownProvider(request.agent.provider))
  const provider = await entry.load()
  const folder = await openTurnFolder(machine.turnsFolder)
  const env = agentEnvironment(machine.env)
  const programs: Program[] = []
  const turn: Turn = {
    ...request,
    host,
    env,
    writeFile: async (name, text) => {
      await writeFile(join(folder.path, name), text, { mode: 0o600 })
      return join(folder.path, name)
    },
    launch: async (argv, extra) => {
      const launch = { argv, cwd: request.cwd, env: { ...env, ...extra }, folder, host }
      const program = await launchProgram(launch)
      programs.push(program)
      return program
    },
  }
  try {
    return await provider(turn)
  } finally {
    await Promise.all(programs.map((program) => program.close(0)))
    await folder.remove()
  }
}

/** Runs one turn to its end and leaves no process behind. A failure is a result, never a throw. */
export const runTurn = async (
  machine: Machine,
  request: TurnRequest,
  host: TurnHost,
): Promise<TurnResult> => {
  const { ending, output, usage } = await run(machine, request, host).catch(
    (error: unknown): TurnResult => ({
      ending: { type: 'failed', error: messageOf(error) },
      output: '',
      usage: unknownUsage,
    }),
  )
  const result = { output: fitOutput(output), usage }
  if (host.signal.aborted) return { ...result, ending: { type: 'stopped' } }
  if (ending.type === 'forgot' && request.session === null)
    return {
      ...result,
      ending: { type: 'failed', error: 'The program could not open a conversation.' },
    }
  if (!('error' in ending)) return { ...result, ending }
  const error = clip(ending.error, ERROR_CHARS)
  host.emit({ type: 'error', content: error })
  return { ...result, ending: { ...ending, error } }
}
