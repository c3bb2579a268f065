// Follows a task through one server, until nothing more happens without the user.
import { once } from 'node:events'
import type { Client, Task } from '@baton/shared'
import { isInQueue, laneOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import type { Failure } from '../core/terminal.js'
import { refused } from './request.js'

/** Long enough for a restarting server to claim its data folder before this command does. */
export const RECONNECT_MS = 2000

/** Whether nothing more will happen until the user acts. */
export const hasStopped = ({ status, busy, check, landing }: Task): boolean => {
  const reason = status.type === 'waiting' ? status.reason : null
  if (check?.state === 'running' || (isInQueue(landing) && reason === 'no_report')) return false
  const waitsForWorker = reason === 'no_worker'
  const lane = laneOf(status)
  return (lane === 'attention' && !waitsForWorker) || (lane !== 'working' && !busy)
}

export interface Follower {
  /** Shows what is new. `isLast` is true when the task has stopped. */
  readonly show: (client: Client, isLast: boolean) => Promise<void>
  /** Gives true if it has sent the user's reply. `changed` aborts when the task has moved on. */
  readonly ask?: (client: Client, task: Task, changed: AbortSignal) => Promise<boolean>
  /** Aborting this cancels the task. */
  readonly cancel?: AbortSignal
}

/** Reads the task whenever the event stream says that it has changed. Null if the server goes. */
export const followUntilStopped = async (
  client: Client,
  id: string,
  { show, ask, cancel }: Follower,
): Promise<E.Either<Failure, Task | null>> => {
  const params = { id }
  const stream = new AbortController()
  // Activity is plentiful, so it only makes `woken` abort. That shows it, and does not read the task.
  let [changed, woken] = [new AbortController(), new AbortController()]
  let seq = 0
  let isConnected = false
  const onChange = (): void => (changed.abort(), woken.abort())
  cancel?.addEventListener('abort', onChange)
  const following = client.follow({
    query: { taskId: id },
    signal: stream.signal,
    onConnection: ({ type }) => ((isConnected = type === 'open'), onChange()),
    onEvent: (event) => {
      if (event.kind === 'deleted' || (event.kind === 'task' && event.data.seq > seq)) onChange()
      if (event.kind === 'activity') woken.abort()
    },
  })

  const showUntilChanged = async (): Promise<void> => {
    while (!changed.signal.aborted) {
      if (!woken.signal.aborted) await once(woken.signal, 'abort')
      woken = new AbortController()
      if (!changed.signal.aborted) await show(client, false)
    }
  }

  try {
    await once(changed.signal, 'abort')
    for (;;) {
      if (cancel?.aborted) await client.call('cancelTask', { params })
      ;[changed, woken] = [new AbortController(), new AbortController()]
      const read = await client.call('getTask', { params })
      if (E.isLeft(read)) return read.left.status === 0 ? E.right(null) : E.left(refused(read.left))
      const task = read.right
      seq = task.seq
      await show(client, hasStopped(task))
      const mayAsk = hasStopped(task) && !cancel?.aborted && !changed.signal.aborted
      const hasReplied = mayAsk && (await ask?.(client, task, changed.signal))
      if (hasReplied || changed.signal.aborted) continue
      if (hasStopped(task)) return E.right(task)
      if (!isConnected) return E.right(null)
      await showUntilChanged()
    }
  } finally {
    stream.abort()
    cancel?.removeEventListener('abort', onChange)
    await following
  }
}
