import { describeStartFailure, RELAY_URL, type Program } from '@baton/process'
import { clip, messageOf, unknownUsage } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { describeHeldBack } from './permissions/trust.js'
import type { ProviderEntry } from './providers/registry.js'
import { notice } from './turn/activity.js'
import { clipOutput, ERROR_CHARS, failed } from './turn/endings.js'
import type { Provider, Turn, TurnEnding, TurnHost, TurnRequest, TurnResult } from './turn/turn.js'
import { setUpTurn, type HeadStart, type Machine } from './turn-setup.js'
import type { WarmPrograms } from './warm/warm-programs.js'
import { hooksOf, keyOf, runWarmTurn, type TurnPlan } from './warm/warm-turn.js'

interface Shortcuts {
  readonly warmPrograms?: WarmPrograms
  readonly headStart?: HeadStart
}

type RunTurn = (
  machine: Machine,
  request: TurnRequest,
  host: TurnHost,
  shortcuts?: Shortcuts,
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

const run: RunTurn = async (machine, request, host, { warmPrograms, headStart } = {}) => {
  const { entry, env, ...setup } =
    (await headStart?.setupFor(request)) ?? (await setUpTurn(machine, request))
  const { provider } = setup
  const mcp = request.sandbox ? { ...request.mcp, url: RELAY_URL } : request.mcp
  const plan: TurnPlan = {
    ...setup,
    turn: { ...request, mcp, host, env },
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

  const scope = await plan.openScope()
  try {
    const turn = { ...plan.turn, ...scope.serve(hooksOf(plan)) }
    const program = await plan.start(turn)
    return E.isLeft(program) ? program.left : await plan.talk(turn, program.right)
  } finally {
    await scope.close()
  }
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
export const runTurn: RunTurn = async (machine, request, host, shortcuts) => {
  const result = await run(machine, request, host, shortcuts).catch((error) =>
    failure(messageOf(error)),
  )
  const ending = finalEnding(result.ending, request, host)
  return { ...result, ending, output: clipOutput(result.output) }
}
