// Stays with a task until it ends, or needs someone who is not there.
import { once } from 'node:events'
import type { Task } from '@baton/shared'
import { laneOf } from '@baton/shared/internal'
import { stopSignal } from '../stop-signal.js'
import { exitCodes, print, printJson, report, tame, tell } from '../terminal.js'
import { causeOf, resultOf, short, statusText } from './describe.js'
import { progressTeller } from './progress.js'
import { askUser, reply } from './replying.js'
import { accepted, inSession, type Session, type SessionOptions } from './session.js'

/** Long enough for a server that is restarted to get its folder back first. */
const RECONNECT_MS = 2000

const isAtRest = ({ status, busy }: Task): boolean =>
  (laneOf(status) === 'attention' &&
    !(status.type === 'waiting' && status.reason === 'no_worker')) ||
  (laneOf(status) !== 'working' && !busy)

/** Null when the server has gone. The stream only says when to look again. */
const watchIn = async (
  session: Session,
  id: string,
  stop: AbortSignal,
  tellProgress: (session: Session) => Promise<void>,
): Promise<Task | null> => {
  const params = { id }
  const over = new AbortController()
  let changed = new AbortController()
  let seq = 0
  const wake = (): void => changed.abort()
  stop.addEventListener('abort', wake)
  await session.takeUp(id)
  let isOpen = false
  const following = session.follow({
    query: { taskId: id },
    signal: over.signal,
    onConnection: ({ type }) => ((isOpen = type === 'open'), wake()),
    onEvent: (event) =>
      (event.kind === 'deleted' || (event.kind === 'task' && event.data.seq > seq)) && wake(),
  })
  try {
    for (await once(changed.signal, 'abort'); ;) {
      if (stop.aborted) await session.call('cancelTask', { params })
      changed = new AbortController()
      const read = session.call('getTask', { params })
      const result = await read
      if (result._tag === 'Left' && result.left.status === 0) return null
      const task = await accepted(read)
      seq = task.seq
      await tellProgress(session)
      const texts =
        isAtRest(task) && !stop.aborted && !changed.signal.aborted
          ? await askUser(task, changed.signal)
          : null
      if (texts) await accepted(reply(session, task, texts)).catch(report)
      else if (changed.signal.aborted) continue
      else if (isAtRest(task)) return task
      else if (isOpen) await once(changed.signal, 'abort')
      else return null
    }
  } finally {
    over.abort()
    stop.removeEventListener('abort', wake)
    await following
  }
}

const conclude = (task: Task, { json }: SessionOptions): number => {
  const { status, id } = task
  const needsUser = laneOf(status) !== 'finished'
  if (json) printJson(task)
  else if (resultOf(task)) print(process.stdout.isTTY ? tame(resultOf(task)) : resultOf(task))
  const next = !needsUser
    ? status.type === 'completed'
      ? `merge ${short(id)}`
      : `resume ${short(id)}`
    : status.type === 'waiting' && ['budget', 'interrupted', 'permission'].includes(status.reason)
      ? `resume ${short(id)}`
      : `answer ${short(id)}${' "TEXT"'.repeat(status.type === 'awaiting_input' ? status.questions.length : 1)}`
  tell(
    tame(
      [
        `Task ${short(id)} is ${statusText(status).replace('_', ' ')}.`,
        causeOf(status),
        `Next: baton ${next}`,
      ]
        .filter(Boolean)
        .join('\n'),
    ),
  )
  return needsUser
    ? exitCodes.needsUser
    : status.type === 'completed'
      ? exitCodes.done
      : exitCodes.failed
}

/** Ctrl-C cancels the task. If the server stops, this process takes over. Gives the exit code. */
export const watch = async (
  session: Session,
  { id }: Task,
  sinceSeq: number,
  options: SessionOptions,
): Promise<number> => {
  const stop = new AbortController()
  void stopSignal().then(() => stop.abort())
  const tellProgress = progressTeller(id, sinceSeq)
  let task = await watchIn(session, id, stop.signal, tellProgress)
  if (!task && options.url)
    tell(
      `${options.url} does not answer, and is waited for. Through another server, use baton resume ${short(id)}.`,
    )
  while (!task) {
    if (stop.signal.aborted)
      throw new Error('The server does not answer, so the task was not cancelled.')
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS))
    task = await inSession(options, (next) => watchIn(next, id, stop.signal, tellProgress))
  }
  return conclude(task, options)
}
