import { describeStartFailure, RELAY_URL, withProcessScope } from '@baton/process'
import type { Environment, Sandbox } from '@baton/process'
import { clip, messageOf, unknownUsage } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { describeHeldBack } from './permissions/trust.js'
import { findProvider, unknownProviderMessage, type ProviderEntry } from './providers/registry.js'
import { notice } from './turn/activity.js'
import { clipOutput, ERROR_CHARS, failed } from './turn/endings.js'
import { withoutProxyFor } from './turn/no-proxy.js'
import { withProgramNeeds } from './turn/program-needs.js'
import type { Provider, TurnEnding, TurnHost, TurnRequest, TurnResult } from './turn/turn.js'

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

/** Says what Baton does in place of something that the provider cannot. */
const sayWhatIsMissing = ({ can }: ProviderEntry, request: TurnRequest, host: TurnHost): void => {
  const say = (lack: string): void => host.emit(notice(`${request.agent.name} ${lack}`))
  if (!can.images && request.images.length > 0)
    say('cannot be shown pictures, so it was told where the files are.')
  if (!can.steer)
    host.onSteer(() => say('cannot take a message during a turn, so it gets yours after this one.'))
}

/** Said once for each conversation: when it begins, or goes on in a copy. */
const sayWhatIsHeldBack = (
  { vendor }: ProviderEntry,
  request: TurnRequest,
  host: TurnHost,
): void => {
  const isFirstTurn = request.session === null || request.forkAt !== null
  const text = vendor && isFirstTurn && describeHeldBack(request, vendor.label)
  if (text) host.emit(notice(text))
}

const sandboxFor = async (
  provider: Provider,
  request: TurnRequest,
  env: Environment,
): Promise<Sandbox | null> => {
  if (!request.sandbox) return null
  const needs = await provider.needs?.(request, request.sandbox, env)
  const sandbox = { ...request.sandbox, relayedUrl: request.mcp.url }
  return needs ? withProgramNeeds(sandbox, needs, env) : sandbox
}

const run: RunTurn = async (machine, request, host) => {
  const { turnsFolder } = machine
  const env = withoutProxyFor(request.mcp.url, machine.env)
  const entry = findProvider(request.agent.provider)
  if (!entry) return failure(unknownProviderMessage(request.agent.provider))
  const provider = await entry.load()
  const { signal, waitForCapacity, reportAlive: onData } = host
  const options = { recordsFolder: turnsFolder, cwd: request.cwd, env, signal, waitForCapacity }
  const sandbox = await sandboxFor(provider, request, env)
  const mcp = sandbox ? { ...request.mcp, url: RELAY_URL } : request.mcp
  return withProcessScope({ ...options, onData, sandbox }, async (scope) => {
    const turn = { ...request, ...scope, mcp, host, env }
    const problem = provider.findProblem?.(turn)
    if (problem) return failure(problem)
    const command = await provider.command(turn)
    const program = await scope.launch(command.argv, command.env)
    if (E.isLeft(program)) return failure(describeStartFailure(program.left))
    if (request.preface) host.emit(notice(`Baton told the agent: ${request.preface}`))
    sayWhatIsHeldBack(entry, request, host)
    sayWhatIsMissing(entry, request, host)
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
  return { ...result, ending, output: clipOutput(result.output) }
}
