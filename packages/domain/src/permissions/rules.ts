import type { Permission } from '@baton/shared'
import * as E from 'fp-ts/lib/Either.js'
import { fromRunningTurn, turnIsOver } from '../handoffs/checks.js'
import { pendingPermissions } from '../handoffs/queries.js'
import type { Handoff } from '../handoffs/state.js'
import type { OfType } from '../stream/facts.js'
import { refuse, type Decision } from '../stream/refusal.js'
import { findNewest } from '../stream/stack.js'
import type { PermissionFact, PermissionsState } from './state.js'

type Ruling = Pick<OfType<PermissionFact, 'PermissionDecided'>, 'decision' | 'reason' | 'by'>

/** The decision on a request that the user need not be asked about, or null. */
const automaticRuling = (
  task: PermissionsState,
  { role }: Handoff,
  { tool, detail }: Permission,
): Ruling | null => {
  if (role === 'planner')
    return { decision: 'deny', reason: 'Planning is read-only.', by: 'read-only planning' }
  if (task.unattended) return { decision: 'once', reason: null, by: 'unattended mode' }
  return findNewest(task.grants, (grant) => grant.tool === tool && grant.detail === detail)
    ? { decision: 'once', reason: null, by: 'earlier decision' }
    : null
}

export const permissionRules = {
  RequestPermission: fromRunningTurn(
    (
      task: PermissionsState,
      handoff,
      { permissionId, tool, detail }: Pick<Permission, 'permissionId' | 'tool' | 'detail'>,
    ): Decision<PermissionFact> => {
      if (handoff.abandoned) return turnIsOver
      const { index: handoffIndex, agent } = handoff
      const permission = { permissionId, handoffIndex, agentName: agent.name, tool, detail }
      const ruling = automaticRuling(task, handoff, permission)
      return E.right([
        ruling
          ? { type: 'PermissionDecided', handoffIndex, permission, ...ruling }
          : { type: 'PermissionRequested', handoffIndex, permission },
      ])
    },
  ),

  DecidePermission: (
    task: PermissionsState,
    { permissionId, decision, reason }: { permissionId: string } & Omit<Ruling, 'by'>,
  ): Decision<PermissionFact> => {
    const permission = task.openHandoffs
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
  },
}
