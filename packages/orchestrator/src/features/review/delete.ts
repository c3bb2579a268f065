import { mayDelete } from '@baton/domain'
import type { ReplyOf, Routes } from '@baton/shared'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type { Fallible } from '../../engine/failure.js'
import type { Ports } from '../../ports/ports.js'
import { waitForStop } from '../runs/routes.js'
import { freeWorktrees, noWorktree } from './free.js'
import { runOperation, type RequestPorts } from './operations.js'

/** Keeps the task's files in git, removes its worktrees, and deletes it. It goes on if the client leaves. */
export const deleteTask = (
  ports: RequestPorts & Ports<'server'>,
  id: string,
): Fallible<ReplyOf<Routes['deleteTask']>> => {
  const {
    tasks,
    server: { stopping: signal },
  } = ports
  // On a full disk no operation can be recorded, and removing the folders is what makes room.
  const freeUnrecorded = TE.flatMap(tasks.open(id, signal), (task) =>
    freeWorktrees(task, () => TE.right(null), signal),
  )
  const free = pipe(
    runOperation(ports, { params: { id }, signal }, { type: 'free' }),
    TE.map(({ kept }) => kept ?? noWorktree),
    TE.orElse((failure) => (failure.kind === 'disk_full' ? freeUnrecorded : TE.left(failure))),
  )
  return pipe(
    waitForStop(tasks, id),
    TE.tapEither(mayDelete),
    TE.flatMap(({ worktree }) => (worktree ? free : TE.right(noWorktree))),
    TE.tap(() => tasks.remove(id, mayDelete)),
    TE.map(({ keptRef, detail }) => ({ id, keptRef, detail })),
  )
}
