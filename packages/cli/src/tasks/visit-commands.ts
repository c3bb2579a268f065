// `baton shell` and `edit`: the user's own programs, in a task's worktree.
import { isLoopback } from '@baton/orchestrator'
import type { ReplyOf, Routes } from '@baton/shared'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { runInForeground, type Foreground } from '../core/foreground.js'
import { exitCodes, fail, failed, printStatus, reportFailure } from '../core/terminal.js'
import { usageError } from '../core/terminal.js'
import { findTask, request, type Attempt } from './request.js'
import { inSession, type Session, type SessionOptions } from './session.js'

const ELSEWHERE =
  "The worktree is on the server's own machine. Run this there, with its local address."
const UNCONFINED = "This runs as you, outside the task's sandbox."
const NO_EDITOR = 'Set VISUAL or EDITOR to your editor, such as code or vim.'

type Folders = ReplyOf<Routes['openWorktree']>

const openFolders = (session: Session, typedId: string): Attempt<Folders> =>
  isLoopback(new URL(session.url).hostname)
    ? pipe(
        findTask(session, typedId),
        TE.tapIO((task) => () => task.sandbox && printStatus(UNCONFINED)),
        TE.flatMap((task) => request(session, 'openWorktree', { params: task })),
      )
    : TE.left(failed(ELSEWHERE))

/** Exits as the program does. It holds no server meanwhile, so one may start or stop in that time. */
const runInWorktree = async (
  typedId: string,
  options: SessionOptions,
  programFor: (folders: Folders) => Foreground,
): Promise<number> => {
  const folders = await inSession(options, (session) => openFolders(session, typedId)())
  if (E.isLeft(folders)) return reportFailure(folders.left)
  const ended = await runInForeground(programFor(folders.right))
  return E.isLeft(ended) ? fail(ended.left) : (ended.right.exitCode ?? exitCodes.failed)
}

export const shell = (typedId: string, options: SessionOptions): Promise<number> =>
  runInWorktree(typedId, options, ({ cwd }) => ({ argv: [process.env.SHELL || '/bin/sh'], cwd }))

export const edit = async (typedId: string, options: SessionOptions): Promise<number> => {
  const editor = process.env.VISUAL || process.env.EDITOR
  if (!editor) return reportFailure(usageError(NO_EDITOR))
  // As in git, the variable is a line for the shell, so it may hold flags.
  return runInWorktree(typedId, options, ({ path }) => ({
    argv: ['/bin/sh', '-c', `${editor} "$@"`, editor, path],
    cwd: path,
  }))
}
