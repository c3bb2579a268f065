// Follows a task until it ends, or until it needs a user who is not there.
import { once } from 'node:events'
import { createInterface } from 'node:readline/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Task } from '@baton/shared'
import { laneOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { stopSignal } from '../core/stop-signal.js'
import { failed, print, printJson, printStatus, reportFailure, sanitize } from '../core/terminal.js'
import type { Failure } from '../core/terminal.js'
import { describeStop, exitCodeFor, resultOf, shortId } from './describe.js'
import { progressReader, type ReadProgress } from './progress.js'
import { promptsFor, sendReply } from './replies.js'
import { refused, type Attempt } from './request.js'
import { inSession, type Session, type SessionOptions } from './session.js'

/** Long enough for a restarting server to claim its data folder before this command does. */
const RECONNECT_MS = 2000

/** Whether nothing more will happen until the user acts. */
const hasStopped = ({ status, busy }: Task): boolean => {
  const waitsForWorker = status.type === 'waiting' && status.reason === 'no_worker'
  const lane = laneOf(status)
  return (lane === 'attention' && !waitsForWorker) || (lane !== 'working' && !busy)
}

/** Returns null when there is no terminal, nothing to ask, or no reply. */
const askUser = async (task: Task, signal: AbortSignal): Promise<readonly string[] | null> => {
  const prompts = promptsFor(task)
  if (prompts.length === 0 || !process.stdin.isTTY) return null
  // With `terminal: false` the terminal itself edits the line, so Ctrl-C still sends a signal.
  const reader = createInterface({ input: process.stdin, terminal: false, signal })
  const lines = reader[Symbol.asyncIterator]()
  const texts: string[] = []
  for (const prompt of prompts) {
    process.stderr.write(`\n${sanitize(prompt.trim())}\n> `)
    const line = await lines.next()
    if (line.done) return null
    texts.push(line.value)
  }
  reader.close()
  return texts.some((text) => text.trim()) ? texts : null
}

/** Reads the task whenever the event stream says that it has changed. Null if the server goes. */
const followUntilStopped = async (
  session: Session,
  id: string,
  cancel: AbortSignal,
  readProgress: ReadProgress,
): Promise<E.Either<Failure, Task | null>> => {
  const params = { id }
  const stream = new AbortController()
  let changed = new AbortController()
  let seq = 0
  let isConnected = false
  const wake = (): void => changed.abort()
  cancel.addEventListener('abort', wake)
  await session.takeUp(id)
  const following = session.follow({
    query: { taskId: id },
    signal: stream.signal,
    onConnection: ({ type }) => ((isConnected = type === 'open'), wake()),
    onEvent: (event) =>
      (event.kind === 'deleted' || (event.kind === 'task' && event.data.seq > seq)) && wake(),
  })
  try {
    await once(changed.signal, 'abort')
    for (;;) {
      if (cancel.aborted) await session.call('cancelTask', { params })
      changed = new AbortController()
      const read = await session.call('getTask', { params })
      if (E.isLeft(read)) return read.left.status === 0 ? E.right(null) : E.left(refused(read.left))
      const task = read.right
      seq = task.seq
      for (const line of await readProgress(session)) printStatus(line)
      const mayAsk = hasStopped(task) && !cancel.aborted && !changed.signal.aborted
      const texts = mayAsk ? await askUser(task, changed.signal) : null
      if (texts) await TE.mapLeft(reportFailure)(sendReply(session, task, texts))()
      else if (changed.signal.aborted) continue
      else if (hasStopped(task)) return E.right(task)
      else if (isConnected) await once(changed.signal, 'abort')
      else return E.right(null)
    }
  } finally {
    stream.abort()
    cancel.removeEventListener('abort', wake)
    await following
  }
}

const printOutcome = (task: Task, { json }: SessionOptions): number => {
  const result = resultOf(task)
  if (json) printJson(task)
  else if (result) print(process.stdout.isTTY ? sanitize(result) : result)
  printStatus(describeStop(task))
  return exitCodeFor(task.status)
}

/** Ctrl-C cancels the task. If the server stops, this process takes over. Gives the exit code. */
export const watch =
  (session: Session, id: string, sinceSeq: number, options: SessionOptions): Attempt<number> =>
  async () => {
    const cancel = new AbortController()
    void stopSignal().then(() => cancel.abort())
    const readProgress = progressReader(id, sinceSeq)
    const follow = (through: Session): ReturnType<typeof followUntilStopped> =>
      followUntilStopped(through, id, cancel.signal, readProgress)
    let end = await follow(session)
    const notice = `${options.url} does not answer, and is waited for. Through another server, use baton resume ${shortId(id)}.`
    if (options.url && E.isRight(end) && !end.right) printStatus(notice)
    while (E.isRight(end)) {
      if (end.right) return E.right(printOutcome(end.right, options))
      if (cancel.signal.aborted)
        return E.left(failed('The server does not answer, so the task was not cancelled.'))
      await sleep(RECONNECT_MS)
      end = await inSession(options, follow)
    }
    return end
  }
