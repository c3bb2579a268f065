// Runs a turn in the program that the task's last turn has left, or in one that may stay for the next.
import { statSync } from 'node:fs'
import { makeReusable } from '@baton/process'
import type { Program, ReusableScope, ScopeHooks } from '@baton/process'
import * as E from 'fp-ts/lib/Either.js'
import type { Keeper, Turn, TurnResult } from '../turn/turn.js'
import type { TurnSetup } from '../turn-setup.js'
import { closeWarm, type WarmProgram, type WarmPrograms } from './warm-programs.js'

/** The two halves of a turn, and what they run with. */
export interface TurnPlan extends Omit<TurnSetup, 'entry' | 'env'> {
  readonly turn: Omit<Turn, 'launch' | 'writeFile'>
  /** The `Left` is the result of a turn that could not begin. */
  readonly start: (turn: Turn) => Promise<E.Either<TurnResult, Program>>
  readonly talk: (turn: Turn, program: Program, keeper?: Keeper) => Promise<TurnResult>
}

export const hooksOf = ({ turn: { host, sandbox } }: TurnPlan): ScopeHooks => ({
  signal: host.signal,
  waitForCapacity: host.waitForCapacity,
  onData: host.reportAlive,
  mayReach: sandbox?.mayReach,
})

/** All that a program would be started with, apart from its conversation and token. Null if it cannot be kept. */
export const keyOf = async ({ provider, turn, sandboxKey }: TurnPlan): Promise<string | null> => {
  const settings = await provider.keeping?.describeSettings(turn, turn.env)
  if (!settings) return null
  const command = await provider.command({
    ...turn,
    session: null,
    forkAt: null,
    mcp: { ...turn.mcp, token: '' },
    // So each file's text stands in the command in place of its path.
    writeFile: (_, text) => Promise.resolve(text),
    launch: () => Promise.reject(new Error('A command must not start a program.')),
  })
  const place = [turn.cwd, statSync(turn.cwd).ino, sandboxKey]
  return JSON.stringify([settings, command, place])
}

const fits = async (plan: TurnPlan, key: string, warm: WarmProgram): Promise<boolean> => {
  const { provider, turn } = plan
  return (
    warm.key === key &&
    warm.session === turn.session &&
    turn.forkAt === null &&
    warm.checkpoint === (await provider.keeping?.readCheckpoint(turn, warm.session))
  )
}

type Running = Pick<WarmProgram, 'scope' | 'program' | 'key' | 'token'>

const turnIn = ({ turn }: TurnPlan, { launch, writeFile }: ReusableScope): Turn => ({
  ...turn,
  launch,
  writeFile,
})

/** Afterwards the program is kept, or its scope is closed. */
const talkAndKeep = async (
  programs: WarmPrograms,
  plan: TurnPlan,
  running: Running,
): Promise<{ readonly result: TurnResult; readonly hasAnswered: boolean }> => {
  const { scope, program, token } = running
  const { host, taskId, agent, mcp } = plan.turn
  const loan = scope.lend(program, hooksOf(plan))
  let session: string | null = null
  const release: Keeper['release'] = (id) => (session = loan.release() ? id : null) !== null
  let isKept = false
  programs.tokens.set(token, mcp.token)
  try {
    const keeper = { noteReady: loan.noteReady, release }
    const result = await plan.talk(turnIn(plan, scope), loan.program, keeper)
    const checkpoint = result.checkpoint ?? null
    if (session && !host.signal.aborted) {
      programs.keep(taskId, { ...running, agentName: agent.name, session, checkpoint })
      isKept = true
    }
    return { result, hasAnswered: loan.hasHeardAnything() }
  } finally {
    programs.tokens.delete(token)
    if (!isKept) await scope.close()
  }
}

export const runWarmTurn = async (
  programs: WarmPrograms,
  plan: TurnPlan,
  key: string,
): Promise<TurnResult> => {
  const { turn } = plan
  const warm = await programs.take(turn.taskId)
  if (warm && (await fits(plan, key, warm).catch(() => false))) {
    const { result, hasAnswered } = await talkAndKeep(programs, plan, warm)
    // One that died while it waited has not had the message.
    if (hasAnswered || turn.host.signal.aborted) return result
  } else if (warm) await closeWarm(warm)

  const scope = makeReusable(await plan.openScope())
  const started = await plan.start(turnIn(plan, scope)).catch(async (error: unknown) => {
    await scope.close()
    throw error
  })
  if (E.isLeft(started)) return scope.close().then(() => started.left)
  const running = { scope, program: started.right, key, token: turn.mcp.token }
  return (await talkAndKeep(programs, plan, running)).result
}
