// Sends a turn's files to the servers, each time as a pack of what has changed since the last.
import type { TurnResult } from '@baton/agents'
import { createPack, snapshotCachedWorktree, type CachedWorktree, type GitTask } from '@baton/git'
import { keyedQueue } from '@baton/process'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type { ReportRequest } from '../protocol/messages.js'
import type { RemotePort } from './remote-port.js'

/** With a `result`, it ends the turn too. Without one, it does nothing if no file has changed. */
type SendFiles = (result?: TurnResult) => TE.TaskEither<string, unknown>

export const fileSender = (
  port: RemotePort,
  worktree: CachedWorktree,
  signal: AbortSignal,
): SendFiles => {
  const inOrder = keyedQueue()
  let lastSent = worktree.snapshot

  const packOf = (commit: string): GitTask<ReportRequest['pack']> =>
    pipe(
      createPack(worktree.repo, { commit, known: [lastSent] }, signal),
      TE.map((pack) => ({ commit, base64: pack.toString('base64') })),
    )

  const snapshotAndSend: SendFiles = (result) =>
    pipe(
      snapshotCachedWorktree({ ...worktree, snapshot: lastSent }, signal),
      TE.bindTo('snapshot'),
      TE.bind('pack', ({ snapshot }) =>
        snapshot === lastSent ? TE.right(null) : packOf(snapshot),
      ),
      TE.mapLeft(({ detail }) => detail),
      TE.flatMap(({ snapshot, pack }) => {
        if (result) return port.sendReport({ type: 'EndTurn', ...result, snapshot }, pack)
        if (!pack) return TE.right(null)
        const sent = port.sendReport({ type: 'NoteSnapshot', snapshot }, pack)
        return TE.tapIO(sent, (receipt) => () => (lastSent = receipt ? snapshot : lastSent))
      }),
    )

  return (result) => () => inOrder('files', () => snapshotAndSend(result)())
}
