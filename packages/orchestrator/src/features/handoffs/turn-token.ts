// A turn's token names its attempt and is signed. So any server can check it, and it dies with the turn.
import { createHmac } from 'node:crypto'
import { runningHandoff } from '@baton/domain'
import type { Command, Handoff, TaskState, TurnId } from '@baton/domain'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, recoverFrom, skip, type Fallible } from '../../engine/failure.js'
import { isSameSecret } from '../../http/access.js'
import type { Ports } from '../../ports/ports.js'

export const turnToken = (secret: string, taskId: string, turn: TurnId): string => {
  const name = `${taskId}_${turn.handoffIndex}_${turn.attempt}`
  return `${name}_${createHmac('sha256', secret).update(name).digest('hex')}`
}

export interface RunningTurn {
  readonly task: TaskState
  readonly handoff: Handoff
  readonly id: TurnId
}

/**
 * The turn that a token stands for. Null if the token is forged, or its turn is over. `cached`
 * saves a read of the store, and may miss that another server has just ended the turn.
 */
export const turnOfToken = (
  { tasks, server }: Ports<'tasks' | 'server'>,
  token: string | null,
  freshness: 'fresh' | 'cached' = 'fresh',
): Fallible<RunningTurn | null> => {
  const [taskId = '', index, attempt] = token?.split('_') ?? []
  const id = { handoffIndex: Number(index), attempt: Number(attempt) }
  if (!token || !isSameSecret(token, turnToken(server.token, taskId, id))) return TE.right(null)
  const turnIn = (task?: TaskState): RunningTurn | null => {
    const handoff = task && runningHandoff(task, id)
    return handoff ? { task, handoff, id } : null
  }
  const known = freshness === 'cached' && turnIn(tasks.busy.get(taskId))
  return known
    ? TE.right(known)
    : pipe(tasks.read(taskId), TE.map(turnIn), recoverFrom('not_found', skip))
}

/** With a key, a command that a worker sends a second time changes nothing. */
export const executeOnce = (
  { store, tasks }: Ports<'store' | 'tasks'>,
  taskId: string,
  command: Command,
  key?: string,
): Fallible<TaskState> => {
  if (key === undefined) return tasks.execute(taskId, command)
  const request = { key: `${taskId} ${key}`, fingerprint: '' }
  return TE.flatMap(
    fromPromise(() => store.findRequest(request.key)),
    (earlier) => (earlier ? tasks.read(taskId) : tasks.execute(taskId, command, { request })),
  )
}
