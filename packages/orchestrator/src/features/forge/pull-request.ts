// Drafts a task's pull request, and opens or updates it through the forge.
import { decodeText } from '@baton/agents'
import { titleOf, type Push, type TaskPullRequest } from '@baton/domain'
import { parseRemote, type PullText } from '@baton/forge'
import { findRemote, readTemplate, trailerOf } from '@baton/git'
import { clip, firstLine, messageOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, skip, type Failure, type Fallible } from '../../engine/failure.js'
import { pause } from '../../engine/waiting.js'
import type { Ports, RepoForge } from '../../ports/ports.js'
import type { LocalTask } from '../../ports/tasks.js'
import { targetOf } from '../review/branches.js'
import { reportOf } from '../review/report.js'

/** GitHub takes 65,536 characters in a body, and 256 in a title. */
export const BODY_CHARS = 65_000
export const TITLE_CHARS = 255
const TEMPLATE_CHARS = 15_000
const PAUSES_MS = [500, 2000]

type TaskRun = { readonly task: LocalTask; readonly signal: AbortSignal }

const templateOf = ({ task, signal }: TaskRun, into: string | null): Fallible<string> =>
  pipe(
    targetOf({ task, signal }, into),
    TE.map(({ tip }) => tip),
    TE.orElseW(() => skip),
    TE.flatMap((tip): Fallible<Buffer> =>
      tip ? readTemplate(task.repoPath, tip, signal) : TE.right(Buffer.alloc(0)),
    ),
    TE.flatMapEither((bytes) =>
      E.tryCatch(
        () => decodeText(bytes, 'The pull request template'),
        (error): Failure => ({ kind: 'unusable', detail: `${messageOf(error)}.` }),
      ),
    ),
    TE.map((text) => clip(text.replaceAll('\r\n', '\n').trim(), TEMPLATE_CHARS)),
  )

const closing = ({ issue }: LocalTask): string => (issue ? `Closes #${issue.number}` : '')

const joined = (...parts: readonly string[]): string =>
  `${parts
    .map((it) => it.trim())
    .filter(Boolean)
    .join('\n\n')}\n`

export const draftOf = (run: TaskRun, into: string | null = null): Fallible<PullText> =>
  pipe(
    templateOf(run, into),
    TE.bindTo('template'),
    TE.bind('report', () => reportOf(run.task, run.signal)),
    TE.map(({ template, report }) => ({
      title: clip(titleOf(run.task), TITLE_CHARS),
      body: clip(joined(closing(run.task), template, report), BODY_CHARS),
    })),
  )

/** A body that names the issue in another way, as with "Refs", is left so. A forge can make a squash's message of it. */
const completed = (task: LocalTask, body: string): string =>
  joined(
    body,
    new RegExp(`#${task.issue?.number}\\b`).test(body) ? '' : closing(task),
    body.includes(trailerOf(task.id)) ? '' : trailerOf(task.id),
  )

/** What a new pull request gets. */
export const textFor = (run: TaskRun, { title, body, message, into }: Push): Fallible<PullText> =>
  pipe(
    body === null ? TE.map((draft: PullText) => draft.body)(draftOf(run, into)) : TE.right(body),
    TE.map((text) => ({
      title: title ?? run.task.title ?? firstLine(message),
      body: completed(run.task, text),
    })),
  )

const whileAway =
  <A>(signal: AbortSignal, work: Fallible<A>): Fallible<A> =>
  async () => {
    for (const ms of PAUSES_MS) {
      const result = await work()
      if (E.isRight(result) || result.left.kind !== 'unavailable') return result
      await pause(ms, signal)
    }
    return work()
  }

export type Opened = Pick<TaskPullRequest, 'number' | 'url' | 'branch' | 'baseBranch'>

/** It looks for an open one first, so it is safe to run again. */
export const openOnForge = (
  run: TaskRun & { readonly ports: Ports<'store'> },
  forge: RepoForge,
  push: Push,
  { remote, branch }: Record<'remote' | 'branch', string>,
): Fallible<Opened> => {
  const { ports, task, signal } = run
  const edits = {
    ...(push.title !== null && { title: push.title }),
    ...(push.body !== null && { body: completed(task, push.body) }),
  }
  const findHead = pipe(
    findRemote(task.repoPath, remote, signal),
    TE.map(
      (found) =>
        (remote !== forge.remote && found && parseRemote(found.url)?.repo) || forge.address.repo,
    ),
    TE.map((repo) => ({ repo, branch })),
  )
  const open = pipe(
    findHead,
    TE.bindTo('head'),
    TE.bindW('existing', ({ head }) => forge.findOpenPull(head)),
    TE.flatMap(({ head, existing }) => {
      if (existing)
        return TE.as(
          Object.keys(edits).length > 0 ? forge.editPull(existing.number, edits) : TE.right(null),
          existing,
        )
      return pipe(
        targetOf(run, push.into),
        TE.bind('text', () => textFor(run, push)),
        TE.flatMap((found) => forge.openPull(head, found.branch, found.text)),
      )
    }),
  )
  return pipe(
    whileAway(signal, open),
    TE.tap(() =>
      fromPromise(() => ports.store.keyValues.put('pull-request', task.id, '{}', task.id)),
    ),
    TE.map(({ number, url, base }) => ({ number, url, baseBranch: base, branch })),
  )
}
