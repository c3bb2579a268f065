// Runs a turn's program on this server.
import { openHeadStart, runTurn } from '@baton/agents'
import type { HeadStart, TurnRequest, TurnResult, WarmPrograms } from '@baton/agents'
import { endWithoutResult, inboxOf, talksToUser } from '@baton/domain'
import type { Command, Handoff, TaskState, TurnId } from '@baton/domain'
import type { Worktree } from '@baton/git'
import type { Attachment } from '@baton/shared'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, isFault, type Fallible } from '../../engine/failure.js'
import type { Ports } from '../../ports/ports.js'
import { addAttachments } from '../attachments/files.js'
import { withLocalSandbox } from '../permissions/access.js'
import { requestPermission } from '../permissions/apply-rules.js'
import { prepareSandbox } from '../permissions/sandbox.js'
import { readSandboxSettings } from '../repositories/config.js'
import { workingFolder } from '../worktrees/locate.js'
import type { WorktreePorts } from '../worktrees/prepare.js'
import type { Slot } from './slots.js'
import { withTurnHost } from './turn-host.js'
import { receiptFor, type TurnPort } from './turn-port.js'
import { turnToken } from './turn-token.js'
import { failedTurn, turnRequest } from './turn.js'

export type TurnPorts = WorktreePorts & Ports<'report'>

export interface LocalTurn {
  readonly task: TaskState
  readonly handoff: Handoff
  readonly worktree: Worktree
  readonly signal: AbortSignal
}

/** Where a handoff's activity belongs. */
export const placeOf = (
  { id }: TaskState,
  { index, phaseIndex }: Handoff,
): { taskId: string; handoffIndex: number; phaseIndex: number | null } => ({
  taskId: id,
  handoffIndex: index,
  phaseIndex,
})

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

const localRequest = (
  ports: TurnPorts,
  { task, handoff, worktree }: LocalTurn,
): Fallible<Omit<TurnRequest, 'sandbox'>> =>
  TE.flatMap(turnRequest(ports, task, handoff), (request) =>
    fromPromise(async () => {
      const { url, token, answer: answerMcp } = ports.server
      const turn = { handoffIndex: handoff.index, attempt: handoff.attempt }
      const mcp = { url: `${url}/mcp`, token: turnToken(token, task.id, turn) }
      const cwd = await workingFolder(worktree.path, task.folder)
      return { ...request, cwd, worktree: worktree.path, checkout: worktree.repo, mcp, answerMcp }
    }),
  )

/** Only the conversation with the user is likely to go on. */
const warmProgramsFor = (ports: TurnPorts, { role }: Handoff): WarmPrograms | undefined =>
  (talksToUser(role) && ports.warmPrograms) || undefined

/**
 * Starts the sandbox of a turn that has not begun, so that it opens during the first snapshot. It
 * gives nothing if that fails: the turn then tries again, and tells why.
 */
export const giveHeadStart = async (
  ports: TurnPorts,
  turn: LocalTurn,
): Promise<HeadStart | undefined> => {
  const [{ machine }, { task, handoff, worktree, signal }] = [ports, turn]
  const hasProgram = warmProgramsFor(ports, handoff)
    ?.list()
    .some((it) => it.taskId === task.id)
  if (!worktree.isSandboxed || hasProgram) return undefined
  return pipe(
    readSandboxSettings(ports, worktree.repo),
    TE.flatMap((settings) => prepareSandbox({ machine, worktree, settings, signal })),
    TE.flatMap((sandbox) =>
      TE.flatMap(localRequest(ports, turn), (request) =>
        fromPromise(() => openHeadStart(machine, { ...request, sandbox })),
      ),
    ),
  )().then(E.getOrElseW(() => undefined))
}

export const runProgram = (
  ports: TurnPorts,
  turn: LocalTurn,
  slot: Slot,
  headStart: HeadStart | undefined,
): Fallible<TurnResult> => {
  const [{ store, machine }, { task, handoff, worktree, signal }] = [ports, turn]
  const shortcuts = { warmPrograms: warmProgramsFor(ports, handoff), headStart }
  return TE.flatMap(localRequest(ports, turn), (request) =>
    fromPromise(async () => {
      const { silenceSeconds } = await store.readSettings()
      const port = localPort(ports, task, { handoffIndex: handoff.index, attempt: handoff.attempt })
      const add = (attachments: readonly Attachment[]): Promise<void> =>
        addAttachments(request.cwd, attachments, store.readAttachment.bind(null, task.id))
      const options = {
        place: placeOf(task, handoff),
        slot,
        signal,
        silenceSeconds,
        addAttachments: add,
      }
      return withTurnHost(port, options, (host) =>
        pipe(
          withLocalSandbox(ports, { ...host, taskId: task.id, worktree }, (sandbox) =>
            TE.fromTask(() => runTurn(machine, { ...request, sandbox }, host, shortcuts)),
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
