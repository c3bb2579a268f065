import { noSuchAttachment, toTask } from '@baton/domain'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise } from '../../engine/failure.js'
import { defineRoutes, runCommandOn } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'

export const attachmentRoutes = defineRoutes(({ tasks, store }: Ports<'tasks' | 'store'>) => ({
  addAttachment: ({ params, query, body, request }) => {
    const filename = query.filename.normalize('NFC')
    const command = { type: 'Attach', filename, size: body.length } as const
    const attachments = new Map([[filename, body]])
    return TE.map(toTask)(tasks.execute(params.id, command, { request, attachments }))
  },

  getAttachment: ({ params: { id, filename } }) =>
    pipe(
      tasks.read(id),
      TE.flatMap(() => fromPromise(() => store.readAttachment(id, filename))),
      TE.flatMapEither((bytes) => (bytes ? E.right(bytes) : noSuchAttachment(filename))),
    ),

  deleteAttachment: (call) => runCommandOn(tasks, call, { type: 'Detach', ...call.params }),
}))
