import { Permission, PermissionDecision } from '@baton/shared'
import { nullable, oneOf } from '@baton/shared/internal'
import * as t from 'io-ts'
import { defineHandoffFact } from '../handoffs/facts.js'
import { addTimeWorked, onHandoff } from '../handoffs/reducers.js'
import type { Handoff, HandoffsState, RunningStage } from '../handoffs/state.js'
import { defineFact, type FactsOf } from '../stream/facts.js'
import { push, type Stack } from '../stream/stack.js'
import type { Reducers } from '../stream/tables.js'
import type { TaskFact } from '../tasks/facts.js'

export const permissionFacts = {
  UnattendedSet: defineFact(
    { unattended: t.boolean },
    { history: ({ unattended }) => ['unattended_set', { unattended: String(unattended) }] },
  ),

  PermissionRequested: defineHandoffFact(
    { permission: Permission },
    { history: ({ permission }) => ['permission_requested', permission] },
  ),

  PermissionDecided: defineHandoffFact(
    {
      permission: Permission,
      decision: PermissionDecision,
      reason: nullable(t.string),
      by: oneOf('user', 'earlier decision', 'unattended mode', 'read-only planning'),
    },
    {
      history: ({ permission, decision, reason, by }) => [
        'permission_decided',
        { ...permission, decision, reason, by },
      ],
    },
  ),
}

export type PermissionFact = FactsOf<typeof permissionFacts>

export interface PermissionsState extends HandoffsState {
  readonly unattended: boolean
  /** What the user has allowed for the whole task. */
  readonly grants: Stack<Permission>
}

export const initialPermissions = { unattended: false, grants: null }

/** A turn's clock stands still while any of its permissions waits for the user. */
const updateTurn = (
  handoff: Handoff,
  at: string,
  change: (stage: RunningStage) => Partial<RunningStage>,
): Handoff => {
  if (handoff.stage.type !== 'running') return handoff
  const stage = { ...handoff.stage, ...change(handoff.stage) }
  return { ...handoff, stage: { ...stage, since: stage.permissions.length > 0 ? null : at } }
}

export const permissionReducers: Reducers<PermissionsState, PermissionFact, TaskFact> = {
  UnattendedSet: (_, { unattended }) => ({ unattended }),

  PermissionRequested: onHandoff(
    (handoff, { permission }, { at }) =>
      updateTurn(handoff, at, ({ permissions }) => ({ permissions: [...permissions, permission] })),
    (task, _, before, { at }) => addTimeWorked(task, before, at),
  ),

  PermissionDecided: onHandoff(
    (handoff, { permission: { permissionId }, decision, reason, by }, { at, seq }) => {
      const verdict = { seq, permissionId, decision, reason, byUser: by === 'user' }
      return updateTurn(handoff, at, ({ permissions, inbox }) => ({
        permissions: permissions.filter((it) => it.permissionId !== permissionId),
        inbox: push(inbox, { type: 'permission_decided', ...verdict }),
      }))
    },
    (task, { permission, decision }, before, { at }) => ({
      ...addTimeWorked(task, before, at),
      grants: decision === 'task' ? push(task.grants, permission) : task.grants,
    }),
  ),

  // An approval that came in a file from elsewhere does not count here.
  Imported: () => initialPermissions,
  Forked: (_, { imported }) => (imported ? initialPermissions : {}),
}
