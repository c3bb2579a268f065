import {
  childEnvironment,
  describeStartFailure,
  withProcessScope,
  type Environment,
} from '@baton/process'
import * as E from 'fp-ts/lib/Either.js'
import { clip, messageOf, unknownUsage } from '@baton/shared/internal'
import { fitOutput } from './fit-output.js'
import { findProvider, unknownProvider } from './providers/registry.js'
import type { TurnHost, TurnRequest, TurnResult } from './turn.js'

const ERROR_CHARS = 4000

/** The machine that a turn runs on. */
export interface Machine {
  readonly env: Environment
  /** Holds one folder for each running turn. */
  readonly turnsFolder: string
}

const run = async (machine: Machine, request: TurnRequest, host: TurnHost): Promise<TurnResult> => {
  const entry = findProvider(request.agent.provider)
  if (!entry) throw new Error(unknownProvider(request.agent.provider))
  const provider = await entry.load()
  const options = {
    recordsFolder: machine.turnsFolder,
    cwd: request.cwd,
    env: childEnvironment(machine.env),
    signal: host.signal,
    onData: host.reportAlive,
    waitForCapacity: host.waitForCapacity,
  }
  return withProcessScope(options, ({ writeFile, launch }) =>
    provider({
      ...request,
      host,
      env: options.env,
      writeFile,
      launch: async (argv, env) => {
        const launched = await launch(argv, env)
        if (E.isLeft(launched)) throw new Error(describeStartFailure(launched.left))
        return launched.right
      },
    }),
  )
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
