// `baton split`: has the planner propose smaller tasks, or makes them.
import { readTextFile } from '@baton/agents'
import type { Task, TaskSummary } from '@baton/shared'
import { decodeJson, Parts, type Part } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import {
  failed,
  printResult,
  printStatus,
  sanitize,
  toFailure,
  usageError,
} from '../core/terminal.js'
import { shortId } from './describe.js'
import { indent } from './entry-text.js'
import { request, unusableAsUsage, type Attempt } from './request.js'
import { needsServer, withTask, type Session, type SessionOptions } from './session.js'
import { printOutcome, waitForStop } from './watch.js'

interface SplitOptions extends SessionOptions {
  readonly agent?: string
  readonly accept?: boolean
  readonly file?: string
  readonly start?: boolean
  readonly land?: boolean
  readonly sandbox?: boolean
  readonly unattended?: boolean
}

const describeParts = (parts: readonly Part[]): string =>
  parts
    .map(
      ({ description, after }, at) =>
        `${at}${after.length > 0 ? `, after ${after.join(' and ')}` : ''}:\n${indent(description, '  ')}`,
    )
    .join('\n')

const propose = (session: Session, before: TaskSummary, options: SplitOptions): Attempt<number> => {
  const { agent: agentName, sandbox, unattended } = options
  return pipe(
    unusableAsUsage(
      request(session, 'splitTask', { params: before, body: { agentName, sandbox, unattended } }),
    ),
    TE.flatMap(({ id }) => waitForStop(session, id, before, options)),
    TE.flatMap((task) => {
      if (task.status.type !== 'planned') return TE.right(printOutcome(task, before, options))
      if (task.proposedParts.length === 0)
        return TE.left(failed('The planner made a plan, and proposed no split.'))
      printStatus(`Next: baton split ${shortId(task.id)} --accept --land`)
      return TE.right(
        printResult(options, task.proposedParts, sanitize(describeParts(task.proposedParts))),
      )
    }),
  )
}

const readParts = (session: Session, task: TaskSummary, file?: string): Attempt<readonly Part[]> =>
  file
    ? TE.flatMap(
        TE.tryCatch(() => readTextFile(file), toFailure),
        (text) =>
          TE.mapLeft((cause: string) => usageError(`${file} is not a list of tasks: ${cause}.`))(
            TE.fromEither(decodeJson(Parts, text, 'the file')),
          ),
      )
    : pipe(
        request(session, 'getTask', { params: task }),
        TE.map(({ proposedParts }) => proposedParts),
        TE.filterOrElse(
          ({ length }) => length > 0,
          () =>
            usageError(`No split has been proposed. Run baton split ${shortId(task.id)} first.`),
        ),
      )

export const split = (typed: string, options: SplitOptions): Promise<number> =>
  withTask(typed, options, (session, task) => {
    const { accept, file, start, land, agent: agentName, sandbox, unattended } = options
    if (!accept && !file)
      return start || land
        ? TE.left(usageError('--start and --land need --accept or --file.'))
        : propose(session, task, options)
    return pipe(
      start || land ? needsServer(session, 'Starting the parts') : TE.right(undefined),
      TE.flatMap(() => readParts(session, task, file)),
      TE.flatMap((tasks) =>
        unusableAsUsage(
          request(session, 'splitTask', {
            params: task,
            body: { tasks, start, land, agentName, sandbox, unattended },
          }),
        ),
      ),
      TE.map((whole: Task) =>
        printResult(
          options,
          whole,
          sanitize(
            whole.dependencies
              .map(({ taskId, title }) => `${shortId(taskId)}  ${title}`)
              .join('\n'),
          ),
        ),
      ),
    )
  })
