import type { TurnRequest, TurnResult } from '@baton/agents'
import { messageOf, openHandoff, unknownUsage } from '@baton/shared/internal'
import type { Ending, Entry, FactOf, Handoff, TaskState } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type { Command, TurnId } from '../core/command.js'
import type { Services } from './services.js'
import type { Slot } from './slots.js'
import { openTurnHost, type TurnLink } from './turn-host.js'
import { costLeftUsd } from '../core/budget.js'
import { siteOf, type Site } from '../workspace/site.js'
import { prepareWorktree } from './prepare-worktree.js'
import { awaitChange } from './tasks.js'
import { turnToken } from './turn-token.js'
import { changedBetween } from '../workspace/diff.js'

/** A turn's result is offered to the core until the store takes it. */
export type Deliver = (command: Command) => Promise<void>

export interface Job {
  readonly state: TaskState
  readonly turn: TurnId
  readonly signal: AbortSignal
  readonly deliver: Deliver
}

/** A snapshot that fails is told in the activity, and does not cost the turn its result. */
const snapshot = async (
  services: Services,
  job: Job,
  site: Site | null,
  moment: 'before' | 'after',
): Promise<string | null> => {
  const { handoffIndex, attempt } = job.turn
  const taskId = job.state.id
  if (!site) return null
  // The snapshot after a turn is wanted even when the turn was stopped.
  const signal = moment === 'before' ? job.signal : undefined
  try {
    return await services.workspace.snapshot(site, `${handoffIndex}-${attempt}-${moment}`, signal)
  } catch (error) {
    if (signal?.aborted) return null
    const content = `Baton could not take a snapshot of the files: ${messageOf(error)}`
    services.activity.add({
      type: 'error',
      content,
      taskId,
      handoffIndex,
      phaseIndex: null,
      timestamp: services.now(),
    })
    return null
  }
}

export const sideOf = ({ state, turn }: Pick<Job, 'state' | 'turn'>): string | null =>
  openHandoff(state, turn.handoffIndex)?.side ?? null

/** All that a program is given for a turn that has begun, less what depends on its machine. */
export const requestFor = async (
  { agents }: Services,
  state: TaskState,
  handoff: Handoff,
): Promise<Omit<TurnRequest, 'cwd' | 'mcp'>> => {
  const { agent, record, role, session } = handoff
  return {
    taskId: state.id,
    handoffIndex: handoff.index,
    turn: handoff.attempt,
    turnNumber: handoff.dialogue.turnNumber,
    agent,
    instructions: record.instructions,
    input: record.followUps.at(-1)?.input ?? record.input,
    session,
    readOnly: role === 'planner',
    maxCostUsd: costLeftUsd(state),
    trustedRepo: await agents.isTrusted(state.repo),
  }
}

export const receiptFor = ({
  handoffCount,
  status,
}: TaskState): Awaited<ReturnType<TurnLink['send']>> => ({
  handoffCount,
  isWaiting: status.type === 'waiting',
})

const linkTo = ({ tasks, activity, report }: Services, taskId: string): TurnLink => ({
  activity,
  report,
  send: async (command) => E.fold(() => null, receiptFor)(await tasks.execute(taskId, command)),
  decision: (permissionId, signal) =>
    awaitChange(tasks, taskId, signal, ({ entries }) => decisionIn(entries, permissionId)),
})

export const decisionIn = (
  entries: readonly Entry[],
  permissionId: string,
): FactOf<'PermissionDecided'> | null =>
  entries.flatMap(({ fact }) =>
    fact.type === 'PermissionDecided' && fact.permission.permissionId === permissionId ? fact : [],
  )[0] ?? null

const runProgram = async (
  services: Services,
  { state, turn, signal }: Job,
  handoff: Handoff,
  cwd: string,
  slot: Slot,
): Promise<TurnResult> => {
  const { silenceSeconds } = await services.store.readSettings()
  const mcp = { url: services.mcpUrl, token: turnToken(services.secret, state.id, turn) }
  const request = { ...(await requestFor(services, state, handoff)), cwd, mcp }
  const caller = { ...turn, taskId: state.id, phaseIndex: handoff.phaseIndex }
  const host = openTurnHost(linkTo(services, state.id), { caller, slot, signal, silenceSeconds })
  return services.dispatcher.run(request, host).finally(host.close)
}

export const withFallback = async (
  { agents }: Services,
  repo: string,
  { agent }: Handoff,
  { ending }: Pick<TurnResult, 'ending'>,
): Promise<Ending> => {
  if (ending.type !== 'quota') return ending
  const found = agent.fallback === null ? null : await agents.resolve(repo, agent.fallback)
  if (!found || E.isRight(found)) return { ...ending, fallback: found?.right ?? null }
  return {
    ...ending,
    fallback: null,
    error: `${ending.error} Its fallback was not used. ${found.left.detail}`,
  }
}

export const failure = (error: string): TurnResult => ({
  ending: { type: 'failed', error },
  output: '',
  usage: unknownUsage,
})

const runInSlot = async (services: Services, job: Job, slot: Slot): Promise<void> => {
  const { state, turn, signal } = job
  const prepared = await TE.tryCatch(
    () => prepareWorktree(services, state, sideOf(job), signal),
    messageOf,
  )()
  const worktree = E.isRight(prepared) ? prepared.right : null
  const isFirst = !openHandoff(state, turn.handoffIndex)?.record.snapshots.before
  const before = isFirst ? await snapshot(services, job, worktree, 'before') : null
  if (signal.aborted) return
  const begun = await services.tasks.execute(state.id, {
    type: 'BeginTurn',
    ...turn,
    snapshot: before,
    ranOn: services.name,
  })
  const handoff = E.isRight(begun) ? openHandoff(begun.right, turn.handoffIndex) : null
  if (!handoff) return
  const result = E.isLeft(prepared)
    ? failure(`Baton could not prepare the task's worktree. ${prepared.left}`)
    : await runProgram(services, job, handoff, prepared.right.path, slot)
  const after = await snapshot(services, job, worktree, 'after')
  const ending = await withFallback(services, state.repo, handoff, result)
  const changed = await changedBetween(state.repo, handoff.record.snapshots.before, after)
  await services.activity.flush()
  await job.deliver({ type: 'EndTurn', ...turn, ...result, ending, snapshot: after, changed })
}

/** Waits for a free place, runs the turn in the task's worktree, and reports how it ended. */
export const performTurn = async (services: Services, job: Job): Promise<void> => {
  const slot = services.dispatcher.slot(job.signal)
  if (!(await slot.take())) return
  try {
    // The wait may have been long, and the user may have attached a file meanwhile.
    const fresh = await services.tasks.read(job.state.id)
    if (E.isRight(fresh)) await runInSlot(services, { ...job, state: fresh.right }, slot)
  } finally {
    slot.free()
  }
}

/** Closes the books on a turn that is on record as running but that nothing here is running. */
export const reportLostTurn = async (services: Services, job: Job): Promise<void> => {
  const after = await snapshot(services, job, siteOf(job.state, sideOf(job)), 'after')
  const ending = { type: 'crashed' } as const
  await job.deliver({
    type: 'EndTurn',
    ...job.turn,
    ending,
    output: '',
    usage: unknownUsage,
    snapshot: after,
    changed: await changedBetween(
      job.state.repo,
      openHandoff(job.state, job.turn.handoffIndex)?.record.snapshots.before ?? null,
      after,
    ),
  })
}
