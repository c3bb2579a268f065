// The parts of a turn that a server does, wherever its program runs.
import type { TurnRequest, TurnResult } from '@baton/agents'
import { costLeftUsd, endWithoutResult, latestPrompt, prefaceFor } from '@baton/domain'
import type { Command, Ending, Handoff, OfType, TaskState, TurnEnd } from '@baton/domain'
import { summarizeChanges } from '@baton/git'
import type { Agent } from '@baton/shared'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type { Failure, Fallible } from '../../engine/failure.js'
import { neverAborted } from '../../engine/waiting.js'
import type { Ports } from '../../ports/ports.js'
import { measureDiff } from '../worktrees/diff-size.js'
import { workSourceOf } from '../worktrees/locate.js'

/** All that a program is given for a turn that has begun, apart from what depends on its machine. */
export const turnRequest = (
  { agents, repos }: Ports<'agents' | 'repos'>,
  task: TaskState,
  handoff: Handoff,
): Fallible<Omit<TurnRequest, 'cwd' | 'worktree' | 'checkout' | 'mcp' | 'answerMcp' | 'sandbox'>> =>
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
      ...handoff.expandable,
      preface: prefaceFor(task, handoff),
      session: handoff.session,
      forkAt: handoff.forkAt,
      readOnly: handoff.role === 'planner',
      maxCostUsd: costLeftUsd(task),
      trustedRepo,
    })),
  )

export const failedTurn = (error: string): TurnResult => endWithoutResult({ type: 'failed', error })

const withFallback = (
  ending: OfType<TurnResult['ending'], 'quota'>,
  found: E.Either<Failure, Agent | null>,
): Ending => {
  if (E.isRight(found)) return { ...ending, fallback: found.right }
  const error = `${ending.error} Its fallback was not used. ${found.left.detail}`
  return { ...ending, fallback: null, error }
}

export interface ProgramEnd extends Omit<
  TurnEnd,
  'ending' | 'changed' | 'diffSize' | 'checkpoint'
> {
  readonly checkpoint?: string | null
  readonly ending: TurnResult['ending'] | OfType<Ending, 'crashed'>
}

/** The command that ends a turn, with the files that it changed and any agent to fall back on. */
export const endTurnCommand = async (
  { agents, tasks }: Ports<'agents' | 'tasks'>,
  state: TaskState,
  { index: handoffIndex, attempt, agent, record, worktree, handEdits }: Handoff,
  end: ProgramEnd,
): Promise<Command> => {
  const task = tasks.locate(tasks.busy.get(state.id) ?? state)
  const work = workSourceOf(task, worktree)
  const [summary, diffSize] = await Promise.all([
    work &&
      summarizeChanges(work, record.snapshots.before, end.snapshot, neverAborted, handEdits)(),
    measureDiff(task, worktree, end.snapshot, neverAborted),
  ])
  const changed = summary && E.isRight(summary) ? summary.right : null
  const ending =
    end.ending.type === 'quota'
      ? withFallback(end.ending, await agents.resolveIfNamed(task.repoPath, agent.fallback)())
      : end.ending
  return {
    ...end,
    type: 'EndTurn',
    handoffIndex,
    attempt,
    ending,
    changed,
    diffSize,
    checkpoint: end.checkpoint ?? null,
  }
}
