// Stays with a task until it ends, or until it needs a user who is not there.
import { createInterface } from 'node:readline/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Task } from '@baton/shared'
import * as E from 'fp-ts/lib/Either.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { stopSignal } from '../core/stop-signal.js'
import {
  failed,
  printAgentText,
  printJson,
  printResult,
  printStatus,
  reportFailure,
  sanitize,
} from '../core/terminal.js'
import {
  describeStop,
  exitCodeFor,
  lastHandoffOf,
  resultOf,
  shortId,
  statusText,
} from './describe.js'
import { followUntilStopped, RECONNECT_MS, type Follower } from './follow.js'
import { progressReader, type Since } from './progress.js'
import { promptsFor, sendReply } from './replies.js'
import type { Attempt } from './request.js'
import { inSession, type Session, type SessionOptions } from './session.js'
import { transcript } from './transcript.js'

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

const ask: Follower['ask'] = async (client, task, changed) => {
  const texts = await askUser(task, changed)
  if (texts) await TE.mapLeft(reportFailure)(sendReply(client, task, texts))()
  return texts !== null
}

/** Shows the work on standard error. Ctrl-C cancels it. If the server stops, this process takes over. */
export const waitForStop =
  (session: Session, id: string, since: Since, options: SessionOptions): Attempt<Task> =>
  async () => {
    const cancel = new AbortController()
    void stopSignal().then(() => cancel.abort())
    const readProgress = progressReader(id, since)
    const { add, endLine } = transcript({ write: (text) => process.stderr.write(text) })
    const show: Follower['show'] = async (client, isLast) => {
      for (const entry of await readProgress(client, isLast)) add(entry)
      if (isLast) endLine()
    }
    const follow = async (through: Session): ReturnType<typeof followUntilStopped> => {
      await through.takeUp(id)
      return followUntilStopped(through, id, { show, ask, cancel: cancel.signal }).finally(endLine)
    }
    let end = await follow(session)
    const notice = `${options.url} does not answer, and is waited for. Through another server, use baton resume ${shortId(id)}.`
    if (options.url && E.isRight(end) && !end.right) printStatus(notice)
    while (E.isRight(end)) {
      if (end.right) return E.right(end.right)
      if (cancel.signal.aborted)
        return E.left(failed('The server does not answer, so the task was not cancelled.'))
      await sleep(RECONNECT_MS)
      end = await inSession(options, follow)
    }
    return end
  }

/** Whether the user has just seen the agent's last words come in, in the same terminal. */
const isOnScreen = (task: Task, since: Since): boolean => {
  const last = lastHandoffOf(task)
  const isNew = (last?.turns.at(-1)?.startedAt ?? '') > since.updatedAt
  return process.stdout.isTTY && process.stderr.isTTY && isNew && Boolean(last?.output.trim())
}

export const printOutcome = (task: Task, since: Since, { json }: SessionOptions): number => {
  const result = resultOf(task)
  if (json) printJson(task)
  else if (result && !isOnScreen(task, since)) printAgentText(result)
  printStatus(describeStop(task))
  return exitCodeFor(task.status)
}

/** Waits for the task to stop, prints its result, and gives the exit code. */
export const watch = (
  session: Session,
  id: string,
  since: Since,
  options: SessionOptions,
): Attempt<number> =>
  TE.map((task: Task) => printOutcome(task, since, options))(
    waitForStop(session, id, since, options),
  )

export const printStatusOf = (task: Task, options: SessionOptions): number =>
  printResult(options, task, `${task.id}  ${statusText(task.status)}`)

/** Leaves the task to the server. A command that is its own server has to stay with the task. */
export const leaveOrWatch =
  (session: Session, options: SessionOptions, since?: Since) =>
  (task: Task): Attempt<number> =>
    session.alone
      ? watch(session, task.id, since ?? task, options)
      : async () => E.right(printStatusOf(task, options))
