// Runs a turn on this server, unless there are workers to run it.
import { hostname } from 'node:os'
import { notice, type HeadStart } from '@baton/agents'
import { endWithoutResult, findOpenHandoff, liveRun, runningHandoff } from '@baton/domain'
import type { Handoff, RunTurn } from '@baton/domain'
import { takeSnapshot, type Worktree } from '@baton/git'
import { withGracePeriod } from '@baton/process'
import * as E from 'fp-ts/lib/Either.js'
import { cancelled, type Failure, type Fallible } from '../../engine/failure.js'
import type { AllPorts } from '../../ports/ports.js'
import type { TaskEffectRun } from '../../ports/tasks.js'
import { recordHandEdits } from '../worktrees/hand-edits.js'
import { inWorktree, worktreeOf, type WorktreeId } from '../worktrees/locate.js'
import { prepareWorktree } from '../worktrees/prepare.js'
import { giveHeadStart, placeOf, runProgram, type TurnPorts } from './run-program.js'
import { createSlots, type Slot } from './slots.js'
import { endTurnCommand, failedTurn, type ProgramEnd } from './turn.js'

/** How long the snapshot after a turn may still take once the turn has been told to stop. */
const LAST_SNAPSHOT_MS = 8000

type TurnRun = TaskEffectRun<RunTurn>

export const worktreeIdOf = ({ state, effect }: TurnRun): WorktreeId => ({
  taskId: state.id,
  name: findOpenHandoff(state, effect.handoffIndex)?.worktree ?? null,
})

/** A snapshot that fails is told in the activity, and does not cost the turn its result. */
const snapshotOrNull = async (
  { activity }: TurnPorts,
  run: TurnRun,
  worktree: Worktree | null,
  moment: 'before' | 'after',
): Promise<string | null> => {
  if (!worktree) return null
  const { handoffIndex, attempt } = run.effect
  const graceMs = moment === 'after' ? LAST_SNAPSHOT_MS : 0
  const snapshot = await withGracePeriod(run.signal, graceMs, (signal) =>
    takeSnapshot(worktree, `${handoffIndex}-${attempt}-${moment}`, signal)(),
  )
  if (E.isRight(snapshot)) return snapshot.right
  const content = `Baton could not take a snapshot of the files: ${snapshot.left.detail}`
  if (moment === 'after' || !run.signal.aborted)
    activity.add({ type: 'error', content, taskId: run.state.id, handoffIndex })
  return null
}

const finishTurn = async (
  ports: TurnPorts,
  run: TurnRun,
  handoff: Handoff,
  worktree: Worktree | null,
  result: Omit<ProgramEnd, 'snapshot'>,
): Promise<E.Either<Failure, unknown>> => {
  const snapshot = await snapshotOrNull(ports, run, worktree, 'after')
  const command = await endTurnCommand(ports, run.state, handoff, { ...result, snapshot })
  await ports.activity.flush()
  return run.deliver(command)()
}

/** The snapshot that a handoff begins with, or null for a later turn. Edits by hand go on record first. */
const snapshotBefore = async (
  ports: TurnPorts,
  run: TurnRun,
  worktree: Worktree | null,
): Promise<string | null> => {
  const { state, effect, signal } = run
  const handoff = findOpenHandoff(state, effect.handoffIndex)
  const isFirstTurn = !handoff?.record.snapshots.before
  const mayBeEdited = handoff?.worktree === null && !liveRun(state)
  const snapshot =
    isFirstTurn || mayBeEdited ? await snapshotOrNull(ports, run, worktree, 'before') : null
  if (snapshot && mayBeEdited) {
    const recorded = await recordHandEdits(ports.tasks, state.id, snapshot, signal)()
    if (E.isLeft(recorded) && !signal.aborted) ports.report(recorded.left.detail)
  }
  return isFirstTurn ? snapshot : null
}

/** A worktree that cannot be prepared fails the turn, so the turn begins in either case. */
const beginAndRun = async (
  ports: TurnPorts,
  run: TurnRun,
  prepared: E.Either<Failure, Worktree>,
  { slot, headStart }: { slot: Slot; headStart: HeadStart | undefined },
): Promise<E.Either<Failure, unknown>> => {
  const { tasks, store, server } = ports
  const { state, effect, signal } = run
  const { handoffIndex, attempt } = effect
  const worktree = E.isRight(prepared) ? prepared.right : null
  const snapshot = await snapshotBefore(ports, run, worktree)
  if (signal.aborted) return E.left(cancelled)

  const ranOn = store.cluster && `${hostname()}:${new URL(server.url).port}`
  const start = { handoffIndex, attempt, snapshot, ranOn }
  const begun = await tasks.execute(state.id, { type: 'BeginTurn', ...start })()
  const handoff = E.isRight(begun) && findOpenHandoff(begun.right, handoffIndex)
  if (!handoff) return begun
  const result = E.isLeft(prepared)
    ? E.right(failedTurn(`Baton could not prepare the task's worktree. ${prepared.left.detail}`))
    : await runProgram(
        ports,
        { task: begun.right, handoff, worktree: prepared.right, signal },
        slot,
        headStart,
      )()
  return E.isLeft(result) ? result : finishTurn(ports, run, handoff, worktree, result.right)
}

const runInSlot = async (
  ports: TurnPorts,
  run: TurnRun,
  slot: Slot,
): Promise<E.Either<Failure, unknown>> => {
  const { state: task, effect, signal } = run
  const prepared = await prepareWorktree(ports, worktreeIdOf(run), signal)()
  const due = findOpenHandoff(task, effect.handoffIndex)
  const headStart =
    due && E.isRight(prepared)
      ? await giveHeadStart(ports, {
          task,
          handoff: { ...due, attempt: effect.attempt },
          worktree: prepared.right,
          signal,
        })
      : undefined
  return beginAndRun(ports, run, prepared, { slot, headStart }).finally(headStart?.close)
}

/** The turn is on record as running, but nothing is running it. Its files are saved as they are. */
const endLostTurn =
  (ports: TurnPorts, run: TurnRun, handoff: Handoff): Fallible<unknown> =>
  async () => {
    const task = await withGracePeriod(run.signal, LAST_SNAPSHOT_MS, (signal) =>
      ports.tasks.open(run.state.id, signal)(),
    )
    const worktree = E.isRight(task) ? worktreeOf(task.right, handoff.worktree) : null
    const cutOff = notice('This turn was cut off, because Baton stopped while it ran.')
    ports.activity.add({ ...cutOff, ...placeOf(run.state, handoff) })
    return finishTurn(ports, run, handoff, worktree, endWithoutResult({ type: 'crashed' }))
  }

export const turnPerformer = (ports: AllPorts): ((run: TurnRun) => Fallible<unknown>) => {
  const newSlot = createSlots(ports.server.maxAgents)
  return (run) => {
    const running = runningHandoff(run.state, run.effect)
    if (ports.workers && (!running || running.claim)) return ports.workers.runTurn(ports, run)
    if (running) return inWorktree(ports, worktreeIdOf(run), endLostTurn(ports, run, running))
    const slot = newSlot(run.signal)
    const inSlot: Fallible<unknown> = async () =>
      (await slot.take()) ? runInSlot(ports, run, slot).finally(slot.free) : E.left(cancelled)
    return inWorktree(ports, worktreeIdOf(run), inSlot, run.signal)
  }
}
