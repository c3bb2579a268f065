// The parts of a turn that a server does, wherever its program runs.
import type { TurnRequest, TurnResult } from '@baton/agents'
import { costLeftUsd, latestPrompt } from '@baton/domain'
import type { Command, Ending, Handoff, OfType, TaskState, TurnEnd } from '@baton/domain'
import { summarizeChanges } from '@baton/git'
import type { Agent } from '@baton/shared'
import { unknownUsage } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type { Fallible } from '../../engine/failure.js'
import { neverAborted } from '../../engine/waiting.js'
import type { AgentDirectory, Ports } from '../../ports/ports.js'
import { resolveIfNamed } from '../agents/directory.js'

/** All that a program is given for a turn that has begun, apart from what depends on its machine. */
export const turnRequest = (
  { agents, repos }: Ports<'agents' | 'repos'>,
  task: TaskState,
  handoff: Handoff,
): Fallible<Omit<TurnRequest, 'cwd' | 'mcp'>> =>
  pipe(
    agents.isTrusted(repos.pathOf(task.repo)),
    TE.map((trustedRepo) => ({
      taskId: task.id,
      handoffIndex: handoff.index,
      turn: handoff.attempt,
      turnNumber: handoff.dialogue.turnNumber,
      agent: handoff.agent,
      instructions: handoff.record.instructions,
      input: latestPrompt(handoff),
      session: handoff.session,
      readOnly: handoff.role === 'planner',
      maxCostUsd: costLeftUsd(task),
      trustedRepo,
    })),
  )

export const failedTurn = (error: string): TurnResult => ({
  ending: { type: 'failed', error },
  output: '',
  usage: unknownUsage,
})

const withFallback = async (
  agents: AgentDirectory,
  repo: string,
  { fallback }: Agent,
  ending: ProgramEnd['ending'],
): Promise<Ending> => {
  if (ending.type !== 'quota') return ending
  const found = await resolveIfNamed(agents, repo, fallback)()
  return E.isRight(found)
    ? { ...ending, fallback: found.right }
    : {
        ...ending,
        fallback: null,
        error: `${ending.error} Its fallback was not used. ${found.left.detail}`,
      }
}

export interface ProgramEnd extends Omit<TurnEnd, 'ending' | 'changed'> {
  readonly ending: TurnResult['ending'] | OfType<Ending, 'crashed'>
}

/** The command that ends a turn, with the files that it changed and any agent to fall back on. */
export const endTurnCommand = async (
  { agents, repos }: Ports<'agents' | 'repos'>,
  task: TaskState,
  { index: handoffIndex, attempt, agent, record }: Handoff,
  end: ProgramEnd,
): Promise<Command> => {
  const repo = repos.pathOf(task.repo)
  const changed = await summarizeChanges(
    repo,
    record.snapshots.before,
    end.snapshot,
    neverAborted,
  )()
  const ending = await withFallback(agents, repo, agent, end.ending)
  return {
    ...end,
    type: 'EndTurn',
    handoffIndex,
    attempt,
    ending,
    changed: E.isRight(changed) ? changed.right : null,
  }
}
