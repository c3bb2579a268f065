import { plural } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { ADOPTED } from '../handoffs/checks.js'
import { handoffsWithTurn } from '../handoffs/effects.js'
import type { HandoffFact } from '../handoffs/facts.js'
import { handoffClosed } from '../handoffs/next-turn.js'
import { findHandoff } from '../handoffs/queries.js'
import { checked, noObstacle, refuse, type Decision, type Refusal } from '../stream/refusal.js'
import { isAttached } from '../tasks/state.js'
import { liveRun } from '../workflows/state.js'
import type { RewindFact } from './facts.js'
import { findOpening } from './moments.js'
import type { RewindState } from './state.js'

type Target = E.Either<Refusal, string | null>

const filesBefore = (task: RewindState, handoffIndex: number): Target => {
  const handoff = findHandoff(task, handoffIndex)
  const count = `the task has ${plural(task.handoffCount, 'handoff')}, counted from 0`
  if (!handoff) return refuse('unusable', `There is no handoffIndex ${handoffIndex}: ${count}.`)
  const { agent, worktree, record } = handoff
  const opening = findOpening(task, handoffIndex)
  const inProgram = "ran inside an event-stream program. Rewind that program's handoff."
  const inParallel = 'worked in a parallel worktree. Fork from it, or rewind to an earlier handoff.'
  if (!opening) return refuse('unusable', `${agent.name} ${inProgram}`)
  if (worktree !== null) return refuse('unusable', `${agent.name} ${inParallel}`)
  if (record.inTerminal && !record.snapshots.before) return refuse('unusable', ADOPTED)
  // A handoff that never began has no snapshot of its own.
  return E.right(record.snapshots.before ?? opening.snapshot)
}

const filesBeforeRewind = ({ rewinds }: RewindState): Target =>
  rewinds ? E.right(rewinds.top.kept) : refuse('conflict', 'There is no rewind to undo.')

/** Nothing may be writing the task's files. */
const obstacleToRewind = (task: RewindState): string | null => {
  if (isAttached(task)) return 'The conversation is open in a terminal. Leave it, and then rewind.'
  if (liveRun(task)) return 'A workflow is running. Cancel it, and then rewind.'
  if (task.executor.stage !== 'none')
    return 'The workflow is still stopping. Try again in a moment.'
  const isRunning = handoffsWithTurn(task).length > 0
  return isRunning ? 'An agent is running. Interrupt it, and then rewind.' : null
}

/** The snapshot that a rewind, or for null an undo, goes back to. Null stands for the base. */
export const rewindTarget = (task: RewindState, handoffIndex: number | null): Target => {
  const target = handoffIndex === null ? filesBeforeRewind(task) : filesBefore(task, handoffIndex)
  return E.flatMap(target, () => checked([noObstacle(obstacleToRewind(task))], () => target))
}

export const rewindRules = {
  /** From the effect of a `rewind` operation, which may run again after a crash. */
  Rewind: (
    task: RewindState,
    { operationSeq, ...fact }: Omit<RewindFact, 'type'> & { operationSeq: number },
  ): Decision<RewindFact | HandoffFact> => {
    if (task.operation?.seq !== operationSeq) return refuse('conflict', 'That operation is over.')
    if (task.rewoundAt > operationSeq) return E.right([])
    if (task.operation.cancelled) return refuse('cancelled', 'It was cancelled.')
    const closed = task.openHandoffs.toReversed().map((it) => handoffClosed(it, 'cancelled'))
    const rewound = { ...fact, type: 'Rewound' } as const
    return E.as(rewindTarget(task, fact.handoffIndex), [...closed, rewound])
  },
}
