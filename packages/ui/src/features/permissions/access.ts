// What a task's agents may do: ask, work in a sandbox, or anything. And the hosts that its sandbox may reach.
import type { Rule, Task } from '@baton/shared'
import { accessOf, fieldsOfAccess, nullable, oneOf, ruleForHost } from '@baton/shared/internal'
import type { Access, AccessFields } from '@baton/shared/internal'
import { call, hasSucceeded, startAction, successOf } from '../../core/index.js'
import type { Handlers, Receiver, Update } from '../../core/index.js'
import type { TaskSetup } from '../agents/setup.js'
import type { TaskModel } from '../tasks/live-task.js'

export interface Choice {
  /** Whether the server has said that it can make a sandbox. */
  readonly hasSandbox: boolean
  /** What the user has chosen for a task that has not begun. */
  readonly accessDraft: Access | null
}

export const AccessDraft = nullable(oneOf('ask', 'sandbox', 'unrestricted'))

export interface Model extends TaskModel, Choice {
  /** Null until they are asked for. */
  readonly rules: readonly Rule[] | null
}

export const init = { hasSandbox: false, accessDraft: null, rules: null }

const hasBegun = (task: TaskSetup): boolean => task.handoffCount > 0 || task.workflow !== null

/** A new task begins in a sandbox where that works. */
export const chosenAccess = (model: Choice, task: TaskSetup): Access => {
  const own = accessOf(task)
  if (hasBegun(task)) return own
  return model.accessDraft ?? (own === 'ask' && model.hasSandbox ? 'sandbox' : own)
}

/** For a request that may be the one that begins the task. */
export const accessToSend = (model: Choice, task: TaskSetup): Partial<AccessFields> =>
  hasBegun(task) || chosenAccess(model, task) === accessOf(task)
    ? {}
    : fieldsOfAccess(chosenAccess(model, task))

export const isHostAllowed = ({ rules }: Model, task: Task, host: string): boolean =>
  (rules ?? []).some(
    (it) =>
      it.rule === ruleForHost(host) && (it.taskId ? it.taskId === task.id : it.repo === task.repo),
  )

export const handlers = {
  ChoseAccess: (model, { access }: { access: Access }, task) =>
    hasBegun(task)
      ? startAction(
          model,
          call('setAccess', { params: { id: task.id }, body: fieldsOfAccess(access) }),
        )
      : [{ accessDraft: access }, []],
  AllowedHost: (model, { host, scope }: { host: string; scope: 'task' | 'repo' }, task) => {
    const where = scope === 'task' ? { taskId: task.id } : { repo: task.repo }
    return startAction(model, call('addRule', { body: { rule: ruleForHost(host), ...where } }))
  },
} satisfies Handlers<Model, Task>

export const receive: Receiver<Model> = (model, msg) => {
  const [server, added] = [successOf(msg, 'server'), successOf(msg, 'addRule')]
  if (server) return [{ hasSandbox: server.sandboxProblem === null }, []]
  if (hasSucceeded(model, msg, 'startTask')) return [{ accessDraft: null }, []]
  if (added) return [{ rules: [added, ...(model.rules ?? [])] }, []]
  return [{ rules: successOf(msg, 'listRules')?.items ?? model.rules }, []]
}

export const sync = (model: Model, task: Task): Update<Partial<Model>> =>
  task.sandbox && model.rules === null
    ? [{ rules: [] }, [call('listRules', { query: {} })]]
    : [{}, []]
