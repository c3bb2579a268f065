// Holds what a program asks for against the user's rules.
import { ruleCovers, suggestRules, type Need, type PermissionRequest } from '@baton/agents'
import type { Command, TaskState, TurnId, UsedRule } from '@baton/domain'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, type Fallible } from '../../engine/failure.js'
import type { Ports } from '../../ports/ports.js'
import { rulesFor, saveUses } from './rule-store.js'

export interface PermissionReport extends PermissionRequest {
  readonly type: 'RequestPermission'
  readonly permissionId: string
}

type TaskName = Pick<TaskState, 'id' | 'repo'>

const findRule = (rules: readonly UsedRule[], need: Need): UsedRule | null =>
  rules.find(({ rule }) => ruleCovers(rule, need)) ?? null

/** The request is allowed if rules cover each of its needs. Otherwise it suggests rules for the rest. */
export const requestPermission = (
  { store }: Ports<'store'>,
  task: TaskName,
  { needs, ...request }: PermissionReport & TurnId,
  execute: (command: Command) => Fallible<TaskState>,
): Fallible<TaskState> =>
  TE.flatMap(
    fromPromise(() => rulesFor(store, task)),
    (rules) => {
      const uncovered = needs.filter((need) => !findRule(rules, need))
      const used = new Set(
        uncovered.length > 0 ? [] : needs.flatMap((it) => findRule(rules, it) ?? []),
      )
      const allowedBy = [...used].map(({ id, rule }) => ({ id, rule }))
      return pipe(
        execute({ ...request, allowedBy, suggestions: suggestRules(uncovered) }),
        // The decision stands even if its count cannot be saved. The next use mends that.
        TE.tapTask((after) => fromPromise(() => saveUses(store, after, allowedBy))),
      )
    },
  )

/** Whether a rule lets the task's sandbox reach a host. If one does, that goes on record. */
export const allowHostByRule = (
  { store, tasks }: Ports<'store' | 'tasks'>,
  taskId: string,
  host: string,
): Fallible<boolean> =>
  TE.flatMap(
    TE.flatMap(tasks.read(taskId), (task) => fromPromise(() => rulesFor(store, task))),
    (rules) => {
      const found = findRule(rules, { tool: 'WebFetch', spellings: [host] })
      if (!found) return TE.right(false)
      const rule = { id: found.id, rule: found.rule }
      return pipe(
        tasks.execute(taskId, { type: 'NoteHostReached', host, rule }),
        TE.tapTask((after) => fromPromise(() => saveUses(store, after, [rule]))),
        TE.as(true),
      )
    },
  )
