// What an agent asks to be allowed, and what the user has allowed.
import { Permission, PermissionDecision } from '@baton/shared'
import { list, nullable, oneOf, struct, withDefault } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { fromRunningTurn, turnIsOver } from '../handoffs/checks.js'
import { defineHandoffFact } from '../handoffs/facts.js'
import { updateTurn } from '../handoffs/handoff.js'
import { isStoppedByUser, pendingPermissions } from '../handoffs/queries.js'
import { addTimeWorked, onHandoff } from '../handoffs/reducers.js'
import type { Role } from '../handoffs/values.js'
import { defineFact, type FactsOf, type HistoryValues, type OfType } from '../stream/facts.js'
import { refuse, type Decision, type Refusal } from '../stream/refusal.js'
import { findNewest, push, type Stack } from '../stream/stack.js'
import type { Reducers } from '../stream/tables.js'
import type { TaskFact } from '../tasks/facts.js'
import type { AccessState } from './access.js'

/** A rule of the user's, as it read when it was used. */
export const UsedRule = struct({ id: t.string, rule: t.string })
export type UsedRule = t.TypeOf<typeof UsedRule>

const inHistory = ({ patch: _, suggestions: __, ...shown }: Permission): HistoryValues => shown

export const permissionFacts = {
  PermissionRequested: defineHandoffFact(
    { permission: Permission },
    { history: ({ permission }) => ['permission_requested', inHistory(permission)] },
  ),

  /** The program no longer wants the answer. */
  PermissionWithdrawn: defineHandoffFact(
    { permission: Permission },
    { history: ({ permission }) => ['permission_withdrawn', inHistory(permission)] },
  ),

  PermissionDecided: defineHandoffFact(
    {
      permission: Permission,
      decision: PermissionDecision,
      reason: nullable(t.string),
      by: oneOf(
        'user',
        'rule',
        'earlier decision',
        'sandbox',
        'unattended mode',
        'read-only planning',
      ),
      /** The rule that the user made with this decision, or those that made it. */
      rules: withDefault(list(UsedRule), []),
    },
    {
      history: ({ permission, decision, reason, by, rules }) => [
        'permission_decided',
        {
          ...inHistory(permission),
          decision,
          reason,
          by,
          rule: rules.map((it) => it.rule).join(', ') || null,
        },
      ],
    },
  ),

  /** A rule has let a sandboxed program reach a host. */
  HostReached: defineFact(
    { host: t.string, rule: UsedRule },
    { history: ({ host, rule }) => ['host_reached', { host, rule: rule.rule }] },
  ),
}

export type PermissionFact = FactsOf<typeof permissionFacts>

export interface PermissionsState extends AccessState {
  /** What the user has allowed for the whole task with no rule, so only exactly as it was asked. */
  readonly grants: Stack<Permission>
  /** How often this task has used each rule, by the rule's id. */
  readonly ruleUses: Readonly<Record<string, number>>
}

export const initialPermissions = { grants: null, ruleUses: {} }

const countUses = (
  { ruleUses }: PermissionsState,
  rules: readonly UsedRule[],
): PermissionsState['ruleUses'] => ({
  ...ruleUses,
  ...Object.fromEntries(rules.map(({ id }) => [id, (ruleUses[id] ?? 0) + 1])),
})

export const permissionReducers: Reducers<PermissionsState, PermissionFact, TaskFact> = {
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
    (task, { permission, decision, by, rules }, before, { at }) => ({
      ...addTimeWorked(task, before, at),
      grants:
        decision === 'task' && rules.length === 0 ? push(task.grants, permission) : task.grants,
      ruleUses: by === 'rule' ? countUses(task, rules) : task.ruleUses,
    }),
  ),

  HostReached: (task, { rule }) => ({ ruleUses: countUses(task, [rule]) }),

  // An approval that came in a file from elsewhere does not count here.
  Imported: () => initialPermissions,
  Forked: (_, { imported }) => (imported ? initialPermissions : { ruleUses: {} }),
}

export interface Asked
  extends
    Pick<Permission, 'permissionId' | 'tool' | 'detail'>,
    Partial<Pick<Permission, 'folder' | 'patch' | 'suggestions'>> {
  /** The rules that together allow all of it. Empty if there are none. */
  readonly allowedBy?: readonly UsedRule[]
}

type Ruled = Decision<PermissionFact>
type Ruling = Pick<
  OfType<PermissionFact, 'PermissionDecided'>,
  'decision' | 'reason' | 'by' | 'rules'
>
type Answer = { permissionId: string } & Pick<Ruling, 'decision' | 'reason'> & {
    rule?: UsedRule | null
  }

/** The decision on a request that the user need not be asked about, or null. */
const automaticRuling = (
  task: PermissionsState,
  role: Role,
  asked: Permission,
  rules: readonly UsedRule[],
): Ruling | null => {
  const allowed = { decision: 'once', reason: null, rules: [] } as const
  const isSame = ({ tool, detail, folder }: Permission): boolean =>
    tool === asked.tool && detail === asked.detail && folder === asked.folder
  if (role === 'planner')
    return {
      decision: 'deny',
      reason: 'Planning is read-only.',
      by: 'read-only planning',
      rules: [],
    }
  if (task.sandbox) return { ...allowed, by: 'sandbox' }
  if (task.unattended) return { ...allowed, by: 'unattended mode' }
  if (rules.length > 0) return { ...allowed, by: 'rule', rules }
  return findNewest(task.grants, isSame) ? { ...allowed, by: 'earlier decision' } : null
}

export const openPermission = (
  task: PermissionsState,
  permissionId: string,
): E.Either<Refusal, Permission> => {
  const permission = task.openHandoffs
    .flatMap(pendingPermissions)
    .find((it) => it.permissionId === permissionId)
  const closed = `The permission "${permissionId}" is not open. It was decided, or its turn ended.`
  return permission ? E.right(permission) : refuse('conflict', closed)
}

export const permissionRules = {
  RequestPermission: fromRunningTurn((task: PermissionsState, handoff, asked: Asked): Ruled => {
    if (isStoppedByUser(handoff)) return turnIsOver
    const { index: handoffIndex, agent, role } = handoff
    const { permissionId, tool, detail, folder = null, patch = null, suggestions = [] } = asked
    const brief = {
      permissionId,
      handoffIndex,
      agentName: agent.name,
      tool,
      detail,
      folder,
      patch: null,
      suggestions: [],
    }
    const ruling = automaticRuling(task, role, brief, asked.allowedBy ?? [])
    return ruling
      ? E.right([{ type: 'PermissionDecided', handoffIndex, permission: brief, ...ruling }])
      : E.right([
          {
            type: 'PermissionRequested',
            handoffIndex,
            permission: { ...brief, patch, suggestions },
          },
        ])
  }),

  WithdrawPermission: fromRunningTurn(
    (_: PermissionsState, handoff, { permissionId }: { permissionId: string }): Ruled => {
      const permission = pendingPermissions(handoff).find((it) => it.permissionId === permissionId)
      const handoffIndex = handoff.index
      return E.right(permission ? [{ type: 'PermissionWithdrawn', handoffIndex, permission }] : [])
    },
  ),

  DecidePermission: (
    task: PermissionsState,
    { permissionId, decision, reason, rule }: Answer,
  ): Ruled => {
    const found = openPermission(task, permissionId)
    if (E.isLeft(found)) return found
    const permission = found.right
    const ruling = { decision, reason, by: 'user', rules: rule ? [rule] : [] } as const
    return E.right([
      { type: 'PermissionDecided', handoffIndex: permission.handoffIndex, permission, ...ruling },
    ])
  },

  NoteHostReached: (_: PermissionsState, { host, rule }: { host: string; rule: UsedRule }): Ruled =>
    E.right([{ type: 'HostReached', host, rule }]),
}
