// Runs a turn on this server, unless there are workers to run it.
import { hostname } from 'node:os'
import { notice, runTurn, type TurnResult } from '@baton/agents'
import { endWithoutResult, findOpenHandoff, inboxOf, liveRun, runningHandoff } from '@baton/domain'
import { talksToUser } from '@baton/domain'
import type { Command, Handoff, RunTurn, TaskState, TurnId } from '@baton/domain'
import { takeSnapshot, type Worktree } from '@baton/git'
import { withGracePeriod } from '@baton/process'
import type { Attachment } from '@baton/shared'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { cancelled, fromPromise, isFault } from '../../engine/failure.js'
import type { Failure, Fallible } from '../../engine/failure.js'
import type { AllPorts, Ports } from '../../ports/ports.js'
import type { TaskEffectRun } from '../../ports/tasks.js'
import { addAttachments } from '../attachments/files.js'
import { withLocalSandbox } from '../permissions/access.js'
import { requestPermission } from '../permissions/apply-rules.js'
import { recordHandEdits } from '../worktrees/hand-edits.js'
import { inWorktree, workingFolder, worktreeOf, type WorktreeId } from '../worktrees/locate.js'
import { prepareWorktree, type WorktreePorts } from '../worktrees/prepare.js'
import { createSlots, type Slot } from './slots.js'
import { withTurnHost } from './turn-host.js'
import { receiptFor, type TurnPort } from './turn-port.js'
import { turnToken } from './turn-token.js'
import { endTurnCommand, failedTurn, turnRequest, type ProgramEnd } from './turn.js'

/** How long the snapshot after a turn may still take once the turn has been told to stop. */
const LAST_SNAPSHOT_MS = 8000

type TurnPorts = WorktreePorts & Ports<'report'>
type TurnRun = TaskEffectRun<RunTurn>

export const worktreeIdOf = ({ state, effect }: TurnRun): WorktreeId => ({
  taskId: state.id,
  name: findOpenHandoff(state, effect.handoffIndex)?.worktree ?? null,
})

/** Where a handoff's activity belongs. */
const placeOf = (
  { id }: TaskState,
  { index, phaseIndex }: Handoff,
): { taskId: string; handoffIndex: number; phaseIndex: number | null } => ({
  taskId: id,
  handoffIndex: index,
  phaseIndex,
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

const localPort = (ports: TurnPorts, task: TaskState, turn: TurnId): TurnPort => ({
  activity: ports.activity,
  send: async (report) => {
    const execute = (command: Command): Fallible<TaskState> => ports.tasks.execute(task.id, command)
    const result = await (
      report.type === 'RequestPermission'
        ? requestPermission(ports, task, { ...report, ...turn }, execute)
        : execute({ ...report, ...turn })
    )()
    if (E.isLeft(result) && isFault(result.left))
      ports.report(result.left.cause ?? result.left.detail)
    return E.isRight(result) ? receiptFor(result.right) : null
  },
  subscribe: (listener) => {
    let readUpTo = 0
    const read = (state: TaskState): void => {
      if (state.id !== task.id || state.seq <= readUpTo) return
      inboxOf(state, turn, readUpTo).forEach(listener)
      readUpTo = state.seq
    }
    read(ports.tasks.busy.get(task.id) ?? task)
    return ports.tasks.watch(({ state }) => read(state))
  },
})

const runProgram = (
  ports: TurnPorts,
  task: TaskState,
  handoff: Handoff,
  { worktree, slot, signal }: { worktree: Worktree; slot: Slot; signal: AbortSignal },
): Fallible<TurnResult> => {
  const { store, machine, server } = ports
  const turn = { handoffIndex: handoff.index, attempt: handoff.attempt }
  const mcp = { url: `${server.url}/mcp`, token: turnToken(server.token, task.id, turn) }
  const place = placeOf(task, handoff)
  // Only the conversation with the user is likely to go on.
  const warm = (talksToUser(handoff.role) && ports.warmPrograms) || undefined
  return TE.flatMap(turnRequest(ports, task, handoff), (request) =>
    fromPromise(async () => {
      const { silenceSeconds } = await store.readSettings()
      const cwd = await workingFolder(worktree.path, task.folder)
      const port = localPort(ports, task, turn)
      const add = (attachments: readonly Attachment[]): Promise<void> =>
        addAttachments(cwd, attachments, store.readAttachment.bind(null, task.id))
      const options = { place, slot, signal, silenceSeconds, addAttachments: add }
      const whole = { ...request, cwd, worktree: worktree.path, checkout: worktree.repo, mcp }
      return withTurnHost(port, options, (host) =>
        pipe(
          withLocalSandbox(ports, { ...host, taskId: task.id, worktree }, (sandbox) =>
            TE.fromTask(() => runTurn(machine, { ...whole, sandbox }, host, warm)),
          ),
          TE.getOrElse(
            ({ detail }) =>
              async () =>
                host.signal.aborted ? endWithoutResult({ type: 'stopped' }) : failedTurn(detail),
          ),
        )(),
      )
    }),
  )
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
const runInSlot =
  (ports: TurnPorts, run: TurnRun, slot: Slot): Fallible<unknown> =>
  async () => {
    const { tasks, store, server } = ports
    const { state, effect, signal } = run
    const { handoffIndex, attempt } = effect
    const prepared = await prepareWorktree(ports, worktreeIdOf(run), signal)()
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
      : await runProgram(ports, begun.right, handoff, { worktree: prepared.right, slot, signal })()
    return E.isLeft(result) ? result : finishTurn(ports, run, handoff, worktree, result.right)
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
      (await slot.take()) ? runInSlot(ports, run, slot)().finally(slot.free) : E.left(cancelled)
    return inWorktree(ports, worktreeIdOf(run), inSlot, run.signal)
  }
}
