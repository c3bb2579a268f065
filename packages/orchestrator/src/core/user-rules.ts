// What the user may ask of a task.
import type { Attachment } from '@baton/shared'
import { pendingPermissions, type TaskState } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { refuse, type CommandOf, type Decision, type UserCommand } from './command.js'
import { allowed, fitsPrompt, given } from './guards.js'
import { liveHandoffs } from './handoffs.js'
import { resume } from './resuming.js'
import { begin, start } from './starting.js'
import { answer, sendMessage } from './talking.js'
import { resolve } from './file-rules.js'

const decidePermission = (state: TaskState, command: CommandOf<'DecidePermission'>): Decision => {
  const { permissionId, decision, reason } = command
  const permission = state.open
    .flatMap(pendingPermissions)
    .find((it) => it.permissionId === permissionId)
  if (!permission)
    return refuse(
      'conflict',
      `The permission "${permissionId}" is not open. It was decided, or its turn ended.`,
    )
  const { handoffIndex } = permission
  return E.right([
    { type: 'PermissionDecided', handoffIndex, permission, decision, reason, by: 'user' },
  ])
}

const restartTurn = (state: TaskState, { handoffIndex }: CommandOf<'RestartTurn'>): Decision => {
  const running = liveHandoffs(state).filter(
    ({ step, index }) => step.type === 'running' && (handoffIndex ?? index) === index,
  )
  return running.length === 0
    ? refuse('conflict', 'No program is running, so there is none to restart.')
    : E.right(
        running.map(({ index }) => ({
          type: 'StopRequested',
          handoffIndex: index,
          reason: 'restart',
        })),
      )
}

/** Names that differ only in case are one file on some systems. */
const attach = (state: TaskState, attachment: Attachment): Decision =>
  state.attachments.some((it) => it.filename.toLowerCase() === attachment.filename.toLowerCase())
    ? refuse(
        'conflict',
        `"${attachment.filename}" is already attached. Remove it, or use another name.`,
      )
    : E.right([{ type: 'AttachmentAdded', attachment }])

export const decideForUser = (state: TaskState, command: UserCommand): Decision => {
  switch (command.type) {
    case 'Plan':
      return given([allowed(state, 'plan')], () => begin(state, 'planner', command.agent, null))
    case 'SetPlan':
      return given(
        [allowed(state, 'plan'), fitsPrompt('The plan', JSON.stringify(command.plan))],
        () => E.right([{ type: 'PlanSet', plan: command.plan, handoffIndex: null }]),
      )
    case 'Start':
    case 'StartWorkflow':
      return given([allowed(state, 'start')], () => start(state, command))
    case 'Answer':
      return given([allowed(state, 'answer')], () => answer(state, command))
    case 'SendMessage':
      return sendMessage(state, command)
    case 'WithdrawMessages':
      return state.queuedMessages.length > 0
        ? E.right([{ type: 'MessagesWithdrawn' }])
        : refuse('conflict', 'No message is queued. An agent may just have been given it.')
    case 'Resume':
      return given([allowed(state, 'resume')], () => resume(state, command))
    case 'DecidePermission':
      return decidePermission(state, command)
    case 'Resolve':
      return resolve(state, command)
    case 'RestartTurn':
      return restartTurn(state, command)
    case 'Cancel':
      return given([allowed(state, 'cancel')], () =>
        E.right([{ type: 'TaskSettled', status: { type: 'cancelled' } }]),
      )
    case 'Complete':
      return given([allowed(state, 'complete')], () =>
        E.right([{ type: 'TaskSettled', status: { type: 'completed' } }]),
      )
    case 'Attach':
      return attach(state, command.attachment)
    case 'Detach':
      return state.attachments.some(({ filename }) => filename === command.filename)
        ? E.right([{ type: 'AttachmentRemoved', filename: command.filename }])
        : refuse('not_found', `The task has no attachment named "${command.filename}".`)
  }
}
