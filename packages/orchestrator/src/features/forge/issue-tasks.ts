// Which issues have a task, so that a label starts none twice.
import { randomUUID } from 'node:crypto'
import { jsonOrNull, match, struct } from '@baton/shared/internal'
import type { Store } from '@baton/store'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import * as t from 'io-ts'
import { fromPromise, skip, type Fallible } from '../../engine/failure.js'

const Note = struct({ taskId: t.string, isMade: t.boolean })
type Note = t.TypeOf<typeof Note>

const readNote = async ({ keyValues }: Store, url: string): Promise<Note | null> =>
  match(Note, jsonOrNull((await keyValues.get('issue', url)) ?? ''))

export const hasHadTask = (store: Store, url: string): Fallible<boolean> =>
  fromPromise(async () => (await readNote(store, url))?.isMade === true)

/** For a task that the user has made. The note goes when they delete it. */
export const noteTaskOfIssue = (store: Store, url: string, taskId: string): Fallible<unknown> =>
  fromPromise(async () =>
    (await readNote(store, url))?.isMade
      ? null
      : store.keyValues.put('issue', url, JSON.stringify({ taskId, isMade: true }), taskId),
  )

/**
 * The task's id is agreed on first, so `make` gets the same one after a crash and on another server.
 * This note outlasts the task, or deleting that would start another.
 */
export const makeTaskOnce = (
  store: Store,
  url: string,
  make: (taskId: string) => Fallible<unknown>,
): Fallible<unknown> =>
  pipe(
    fromPromise(async () => {
      await store.keyValues.replace(
        'issue',
        url,
        null,
        JSON.stringify({ taskId: randomUUID(), isMade: false }),
      )
      return readNote(store, url)
    }),
    TE.flatMap((note): Fallible<unknown> =>
      !note || note.isMade
        ? skip
        : TE.flatMap(make(note.taskId), () =>
            fromPromise(() =>
              store.keyValues.put('issue', url, JSON.stringify({ ...note, isMade: true })),
            ),
          ),
    ),
  )
