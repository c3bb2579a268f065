// The commands for what agents may do: a task's access, and the rules.
import type { Rule } from '@baton/shared'
import { accessOf, fieldsOfAccess, revealHidden, type Access } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { formatTable, printResult, usageError } from '../core/terminal.js'
import { shortId } from './describe.js'
import { request, type Attempt } from './request.js'
import { chooseRepo, withSession, withTask, type Session, type SessionOptions } from './session.js'

export const access = (
  id: string,
  wanted: Access | undefined,
  options: SessionOptions,
): Promise<number> =>
  withTask(id, options, (session, params) =>
    pipe(
      wanted
        ? request(session, 'setAccess', { params, body: fieldsOfAccess(wanted) })
        : request(session, 'getTask', { params }),
      TE.map((task) => printResult(options, task, accessOf(task))),
    ),
  )

interface RuleOptions extends SessionOptions {
  readonly add?: string
  readonly task?: string
  readonly remove?: string
}

const describeRules = (rules: readonly Rule[]): string =>
  formatTable([
    ['ID', 'USES', 'FOR', 'RULE'],
    ...rules.map(({ id, uses, repo, taskId, rule }) => [
      shortId(id),
      String(uses),
      taskId ? `task ${shortId(taskId)}` : repo,
      revealHidden(rule),
    ]),
  ])

const remove = (session: Session, start: string, options: RuleOptions): Attempt<number> =>
  TE.flatMap(request(session, 'listRules', { query: {} }), ({ items }) => {
    const [rule, other] = items.filter(({ id }) => start !== '' && id.startsWith(start))
    if (!rule || other)
      return TE.left(
        usageError(`${rule ? 'More than one' : 'No'} rule has an id that begins with "${start}".`),
      )
    return pipe(
      request(session, 'deleteRule', { params: rule }),
      TE.map(() => printResult(options, rule, `Removed ${revealHidden(rule.rule)}`)),
    )
  })

export const rules = (options: RuleOptions): Promise<number> => {
  const { add: rule, task, remove: start } = options
  const add = (
    session: Session,
    body: { rule: string; repo?: string; taskId?: string },
  ): Attempt<number> =>
    TE.map((added: Rule) => printResult(options, added, describeRules([added])))(
      request(session, 'addRule', { body }),
    )
  if (rule !== undefined && task !== undefined)
    return withTask(task, options, (session, { id: taskId }) => add(session, { rule, taskId }))
  return withSession(options, (session) => {
    if (start !== undefined) return remove(session, start, options)
    if (rule !== undefined)
      return TE.flatMap(chooseRepo(session, options), (repo) => add(session, { rule, repo }))
    if (task !== undefined) return TE.left(usageError('--task goes with --add.'))
    return pipe(
      options.repo === undefined ? TE.right(undefined) : chooseRepo(session, options),
      TE.flatMap((repo) => request(session, 'listRules', { query: { repo } })),
      TE.map((reply) =>
        printResult(
          options,
          reply,
          reply.items.length > 0 ? describeRules(reply.items) : 'There is no rule.',
        ),
      ),
    )
  })
}
