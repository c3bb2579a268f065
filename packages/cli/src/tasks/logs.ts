// `baton logs`: what a task's agents have said and done.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Task } from '@baton/shared'
import * as E from 'fp-ts/lib/Either.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { exitCodes, print, printStatus, type Failure } from '../core/terminal.js'
import { describeStop, shortId } from './describe.js'
import { followUntilStopped, hasStopped, RECONNECT_MS, type Follower } from './follow.js'
import { BEGINNING, progressReader, type Entry } from './progress.js'
import { request, type Attempt } from './request.js'
import { inSession, withTask, type Session, type SessionOptions } from './session.js'
import { transcript, type Transcript } from './transcript.js'

type LogsOptions = SessionOptions & { readonly follow?: boolean; readonly full?: boolean }

const jsonLines: Transcript = {
  add: (entry: Entry) => entry.type === 'activity' && print(JSON.stringify(entry.event)),
  endLine: () => undefined,
}

/** Reads the log once, or with `follow` until the task stops. Null if the server goes before that. */
const readLog = async (
  session: Session,
  id: string,
  show: Follower['show'],
  follow: boolean,
): Promise<E.Either<Failure, Task | null>> => {
  if (follow && !session.alone) return followUntilStopped(session, id, { show })
  await show(session, true)
  return request(session, 'getTask', { params: { id } })()
}

/** It never takes the task over, and Ctrl-C leaves the task running. */
const printLog =
  (
    first: Session,
    task: Task,
    { follow = false, full, ...options }: LogsOptions,
  ): Attempt<number> =>
  () => {
    const { id } = task
    const write = (text: string): void => void process.stdout.write(text)
    const { add, endLine } = options.json ? jsonLines : transcript({ write, full, task })
    const readProgress = progressReader(id, BEGINNING)
    const show: Follower['show'] = async (client, isLast) =>
      (await readProgress(client, isLast)).forEach(add)
    const readThrough = async (session: Session): Promise<E.Either<Failure, number>> => {
      const end = await readLog(session, id, show, follow).finally(endLine)
      if (E.isLeft(end)) return end
      if (!end.right) return sleep(RECONNECT_MS).then(() => inSession(options, readThrough))
      const isStranded = session.alone && !hasStopped(end.right)
      if (isStranded)
        printStatus(`No server is running this task. Use baton resume ${shortId(id)}.`)
      else if (hasStopped(end.right)) printStatus(describeStop(end.right))
      return E.right(follow && isStranded ? exitCodes.needsUser : exitCodes.done)
    }
    return readThrough(first)
  }

export const logs = (id: string, options: LogsOptions): Promise<number> =>
  withTask(id, options, (session, params) =>
    TE.flatMap(request(session, 'getTask', { params }), (task) => printLog(session, task, options)),
  )
