// What an agent asks to be allowed, and what the user has allowed.
import { Permission, PermissionDecision } from '@baton/shared'
import { nullable, oneOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { fromRunningTurn, turnIsOver } from '../handoffs/checks.js'
import { defineHandoffFact } from '../handoffs/facts.js'
import { updateTurn } from '../handoffs/handoff.js'
import { isStoppedByUser, pendingPermissions } from '../handoffs/queries.js'
import { addTimeWorked, onHandoff } from '../handoffs/reducers.js'
import type { HandoffsState } from '../handoffs/state.js'
import type { Role } from '../handoffs/values.js'
import { defineFact, type FactsOf, type OfType } from '../stream/facts.js'
import { refuse, type Decision } from '../stream/refusal.js'
import { findNewest, push, type Stack } from '../stream/stack.js'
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

  /** The program no longer wants the answer. */
  PermissionWithdrawn: defineHandoffFact(
    { permission: Permission },
    { history: ({ permission }) => ['permission_withdrawn', permission] },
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

export const permissionReducers: Reducers<PermissionsState, PermissionFact, TaskFact> = {
  UnattendedSet: (_, { unattended }) => ({ unattended }),

  PermissionRequested: onHandoff(
    (handoff, { permission }, { at }) =>
      updateTurn(handoff, at, ({ permissions }) => ({ permissions: [...permissions, permission] })),
    (task, _, before, { at }) => addTimeWorked(task, before, at),
  ),

  PermissionWithdrawn: onHandoff((handoff, { permission }, { at }) =>
    updateTurn(handoff, at, ({ permissions }) => ({
      permissions: permissions.filter((it) => it.permissionId !== permission.permissionId),
    })),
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

type Asked = Pick<Permission, 'permissionId' | 'tool' | 'detail'>
type Ruled = Decision<PermissionFact>
type Ruling = Pick<OfType<PermissionFact, 'PermissionDecided'>, 'decision' | 'reason' | 'by'>
type Answer = { permissionId: string } & Omit<Ruling, 'by'>

/** The decision on a request that the user need not be asked about, or null. */
const automaticRuling = (task: PermissionsState, role: Role, asked: Asked): Ruling | null => {
  if (role === 'planner')
    return { decision: 'deny', reason: 'Planning is read-only.', by: 'read-only planning' }
  if (task.unattended) return { decision: 'once', reason: null, by: 'unattended mode' }
  return findNewest(
    task.grants,
    (grant) => grant.tool === asked.tool && grant.detail === asked.detail,
  )
    ? { decision: 'once', reason: null, by: 'earlier decision' }
    : null
}

export const permissionRules = {
  RequestPermission: fromRunningTurn((task: PermissionsState, handoff, asked: Asked): Ruled => {
    if (isStoppedByUser(handoff)) return turnIsOver
    const { index: handoffIndex, agent, role } = handoff
    const { permissionId, tool, detail } = asked
    const permission = { permissionId, handoffIndex, agentName: agent.name, tool, detail }
    const ruling = automaticRuling(task, role, asked)
    return ruling
      ? E.right([{ type: 'PermissionDecided', handoffIndex, permission, ...ruling }])
      : E.right([{ type: 'PermissionRequested', handoffIndex, permission }])
  }),

  WithdrawPermission: fromRunningTurn(
    (_: PermissionsState, handoff, { permissionId }: { permissionId: string }): Ruled => {
      const permission = pendingPermissions(handoff).find((it) => it.permissionId === permissionId)
      const handoffIndex = handoff.index
      return E.right(permission ? [{ type: 'PermissionWithdrawn', handoffIndex, permission }] : [])
    },
  ),

  DecidePermission: (task: PermissionsState, { permissionId, decision, reason }: Answer): Ruled => {
    const permission = task.openHandoffs
      .flatMap(pendingPermissions)
      .find((it) => it.permissionId === permissionId)
    if (!permission)
      return refuse(
        'conflict',
        `The permission "${permissionId}" is not open. It was decided, or its turn ended.`,
      )
    const { handoffIndex } = permission
    const ruling = { decision, reason, by: 'user' } as const
    return E.right([{ type: 'PermissionDecided', handoffIndex, permission, ...ruling }])
  },
}
