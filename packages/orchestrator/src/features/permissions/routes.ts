import { findRuleProblem } from '@baton/agents'
import { openPermission } from '@baton/domain'
import { keyedQueue } from '@baton/process'
import type { PermissionDecision, Rule } from '@baton/shared'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, fromPromise, orFail, skip, type Fallible } from '../../engine/failure.js'
import { inQueue } from '../../engine/waiting.js'
import { buildCommandOn, defineRoutes, runCommandOn, type TaskCall } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import { findCheckout, requestedRepo } from '../repositories/find.js'
import { chooseSandbox, type AccessPorts } from './access.js'
import { addRule, listRules, removeRule } from './rule-store.js'

const NO_RULE_FITS =
  'No rule can cover this request, so it cannot be allowed for the repository. Allow it once, or for the task.'

export const permissionRoutes = defineRoutes((ports: AccessPorts & Ports<'repos' | 'server'>) => {
  const { tasks, store, repos } = ports
  /** Of two answers to one prompt, the second must find it closed before it makes a rule. */
  const answers = keyedQueue()

  const add = (typed: string, scope: Pick<Rule, 'repo' | 'taskId'>): Fallible<Rule> => {
    const rule = typed.trim()
    const problem = findRuleProblem(rule)
    return problem
      ? fail('unusable', problem)
      : fromPromise(() => addRule(store, { rule, ...scope }))
  }

  /** It is stored before the decision, so that the program's next request finds it. */
  const ruleOfAnswer = (
    { params: { id } }: TaskCall,
    permissionId: string,
    decision: PermissionDecision,
    typed: string | null,
  ): Fallible<Rule | null> => {
    if (decision === 'once' || decision === 'deny')
      return typed ? fail('unusable', 'A rule goes with the decision task or repo.') : skip
    if (decision === 'task' && !typed) return skip
    return pipe(
      tasks.read(id),
      TE.bindTo('task'),
      TE.bind('permission', ({ task }) => TE.fromEither(openPermission(task, permissionId))),
      TE.flatMap(({ task: { repo }, permission }) => {
        const rule = typed ?? permission.suggestions[0]
        return rule
          ? add(rule, { repo, taskId: decision === 'task' ? id : null })
          : fail('unusable', NO_RULE_FITS)
      }),
    )
  }

  const scopeOf = (
    { repo, taskId }: { repo?: string | null; taskId?: string | null },
    signal: AbortSignal,
  ): Fallible<Pick<Rule, 'repo' | 'taskId'>> => {
    if (repo && taskId) return fail('malformed', 'Give repo or taskId, not both.')
    return taskId
      ? pipe(
          tasks.read(taskId),
          TE.map((task) => ({ repo: task.repo, taskId })),
        )
      : pipe(
          requestedRepo(ports, repo, signal),
          orFail('unusable', 'Give the repo or the taskId that the rule is for.'),
          TE.map((path) => ({ repo: repos.addressOf(path), taskId: null })),
        )
  }

  return {
    decidePermission: (call) => {
      const { permissionId } = call.params
      const { decision, reason = null, rule: typed = null } = call.body
      const answer = TE.flatMap(ruleOfAnswer(call, permissionId, decision, typed), (made) => {
        const rule = made && { id: made.id, rule: made.rule }
        return runCommandOn(tasks, call, {
          type: 'DecidePermission',
          permissionId,
          decision,
          reason,
          rule,
        })
      })
      return inQueue(answers, permissionId, answer)
    },

    setAccess: (call) =>
      buildCommandOn(tasks, call, (task) =>
        pipe(
          chooseSandbox(ports, task, call.body.sandbox),
          TE.map((sandbox) => ({ type: 'SetAccess', ...call.body, sandbox })),
        ),
      ),

    listRules: ({ query, signal }) =>
      pipe(
        query.repo ? TE.map(repos.addressOf)(findCheckout(ports, query.repo, signal)) : skip,
        TE.flatMap((repo: string | null) =>
          fromPromise(async () => ({
            items: (await listRules(store)).filter((it) => repo === null || it.repo === repo),
          })),
        ),
      ),

    addRule: ({ body, signal }) =>
      TE.flatMap(scopeOf(body, signal), (scope) => add(body.rule, scope)),

    deleteRule: ({ params: { id } }) =>
      TE.flatMap(
        fromPromise(() => removeRule(store, id)),
        (existed) => (existed ? TE.right({}) : fail('not_found', `There is no rule "${id}".`)),
      ),
  }
})
