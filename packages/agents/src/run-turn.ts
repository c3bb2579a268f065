import { describeStartFailure, RELAY_URL, withProcessScope } from '@baton/process'
import type { Environment, Program, Sandbox } from '@baton/process'
import { clip, messageOf, unknownUsage } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { describeHeldBack } from './permissions/trust.js'
import { findProvider, unknownProviderMessage, type ProviderEntry } from './providers/registry.js'
import { notice } from './turn/activity.js'
import { clipOutput, ERROR_CHARS, failed } from './turn/endings.js'
import { withoutProxyFor } from './turn/no-proxy.js'
import { withProgramNeeds } from './turn/program-needs.js'
import type { Provider, Turn, TurnEnding, TurnHost, TurnRequest, TurnResult } from './turn/turn.js'
import type { WarmPrograms } from './warm/warm-programs.js'
import { keyOf, runWarmTurn, type TurnPlan } from './warm/warm-turn.js'

/** The machine that a turn runs on. */
export interface Machine {
  readonly env: Environment
  /** Holds one folder for each running turn. */
  readonly turnsFolder: string
}

type RunTurn = (
  machine: Machine,
  request: TurnRequest,
  host: TurnHost,
  warmPrograms?: WarmPrograms,
) => Promise<TurnResult>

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

const startProgram = async (
  provider: Provider,
  turn: Turn,
): Promise<E.Either<TurnResult, Program>> => {
  const problem = provider.findProblem?.(turn)
  if (problem) return E.left(failure(problem))
  const { argv, env } = await provider.command(turn)
  const program = await turn.launch(argv, env)
  return E.isLeft(program) ? E.left(failure(describeStartFailure(program.left))) : program
}

const run: RunTurn = async (machine, request, host, warmPrograms) => {
  const env = withoutProxyFor(request.mcp.url, machine.env)
  const entry = findProvider(request.agent.provider)
  if (!entry) return failure(unknownProviderMessage(request.agent.provider))
  const provider = await entry.load()
  const sandbox = await sandboxFor(provider, request, env)
  const mcp = sandbox ? { ...request.mcp, url: RELAY_URL } : request.mcp
  const plan: TurnPlan = {
    provider,
    sandbox,
    turn: { ...request, mcp, host, env },
    recordsFolder: machine.turnsFolder,
    start: (turn) => startProgram(provider, turn),
    talk: (turn, program, keeper) => {
      if (request.preface) host.emit(notice(`Baton told the agent: ${request.preface}`))
      sayWhatIsHeldBack(entry, request, host)
      sayWhatIsMissing(entry, request, host)
      return provider.talk(turn, program, keeper)
    },
  }
  const key = warmPrograms && (await keyOf(plan).catch(() => null))
  if (key) return runWarmTurn(warmPrograms, plan, key)
  // Two programs must not have one conversation open.
  await warmPrograms?.end(request.taskId)

  const { signal, waitForCapacity, reportAlive: onData } = host
  const place = { recordsFolder: machine.turnsFolder, cwd: request.cwd, env, sandbox }
  return withProcessScope({ ...place, signal, waitForCapacity, onData }, async (scope) => {
    const turn = { ...plan.turn, ...scope }
    const program = await plan.start(turn)
    return E.isLeft(program) ? program.left : plan.talk(turn, program.right)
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

/**
 * Runs one turn to its end. It leaves no process behind, other than one of `warmPrograms` if those
 * are given. A failure is a result, never a throw.
 */
export const runTurn: RunTurn = async (machine, request, host, warmPrograms) => {
  const result = await run(machine, request, host, warmPrograms).catch((error) =>
    failure(messageOf(error)),
  )
  const ending = finalEnding(result.ending, request, host)
  return { ...result, ending, output: clipOutput(result.output) }
}
