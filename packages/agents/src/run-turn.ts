import { describeStartFailure, withProcessScope, type Environment } from '@baton/process'
import { clip, messageOf, unknownUsage } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { findProvider, unknownProviderMessage } from './providers/registry.js'
import { clipOutput, ERROR_CHARS, failed } from './turn/endings.js'
import type { TurnEnding, TurnHost, TurnRequest, TurnResult } from './turn/turn.js'

/** The machine that a turn runs on. */
export interface Machine {
  readonly env: Environment
  /** Holds one folder for each running turn. */
  readonly turnsFolder: string
}

type RunTurn = (machine: Machine, request: TurnRequest, host: TurnHost) => Promise<TurnResult>

const failure = (error: string): TurnResult => ({
  ending: failed(error),
  output: '',
  usage: unknownUsage,
})

const run: RunTurn = async ({ env, turnsFolder }, request, host) => {
  const provider = await findProvider(request.agent.provider)?.load()
  if (!provider) return failure(unknownProviderMessage(request.agent.provider))
  const { signal, waitForCapacity, reportAlive: onData } = host
  const options = { recordsFolder: turnsFolder, cwd: request.cwd, env, signal, waitForCapacity }
  return withProcessScope({ ...options, onData }, async (scope) => {
    const turn = { ...request, ...scope, host, env }
    const problem = provider.findProblem?.(turn)
    if (problem) return failure(problem)
    const command = await provider.command(turn)
    const program = await scope.launch(command.argv, command.env)
    if (E.isLeft(program)) return failure(describeStartFailure(program.left))
    return provider.talk(turn, program.right)
  })
}

const finalEnding = (ending: TurnEnding, { session }: TurnRequest, host: TurnHost): TurnEnding => {
  if (host.signal.aborted) return { type: 'stopped' }
  switch (ending.type) {
    case 'finished':
    case 'stopped':
    case 'spent':
      return ending
    case 'forgot':
      return session === null ? failed('The program could not open a conversation.') : ending
    case 'failed':
    case 'quota': {
      const error = clip(ending.error, ERROR_CHARS)
      host.emit({ type: 'error', content: error })
      return { ...ending, error }
    }
  }
}

/** Runs one turn to its end and leaves no process behind. A failure is a result, never a throw. */
export const runTurn: RunTurn = async (machine, request, host) => {
  const result = await run(machine, request, host).catch((error) => failure(messageOf(error)))
  const ending = finalEnding(result.ending, request, host)
  return { ending, output: clipOutput(result.output), usage: result.usage }
}
