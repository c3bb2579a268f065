// Files that the user attaches to a task. The facts name them, and the store keeps their bytes.
import { Attachment } from '@baton/shared'
import { byteLength } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { defineFact, type FactsOf } from '../stream/facts.js'
import { passed, refuse, unlessRefused } from '../stream/refusal.js'
import type { Check, Decision, Refusal } from '../stream/refusal.js'
import type { Reducers } from '../stream/tables.js'

/** Inside the worktree, where a sandboxed program can read it. git ignores it. */
export const ATTACHMENTS_FOLDER = '.baton-attachments'
const MAX_NAME_BYTES = 255

export const attachmentFacts = {
  AttachmentAdded: defineFact(
    { attachment: Attachment },
    { history: ({ attachment }) => ['attachment_added', { filename: attachment.filename }] },
  ),
  AttachmentRemoved: defineFact(
    { filename: t.string },
    { history: ({ filename }) => ['attachment_removed', { filename }] },
  ),
}

export type AttachmentFact = FactsOf<typeof attachmentFacts>

export interface AttachmentsState {
  readonly attachments: readonly Attachment[]
}

export const attachmentReducers: Reducers<AttachmentsState, AttachmentFact> = {
  AttachmentAdded: ({ attachments }, fact) => ({ attachments: [...attachments, fact.attachment] }),
  AttachmentRemoved: ({ attachments }, fact) => ({
    attachments: attachments.filter(({ filename }) => filename !== fact.filename),
  }),
}

export const attachmentPath = (filename: string): string =>
  `${ATTACHMENTS_FOLDER}/files/${filename}`

export const isPlainFilename = (filename: string): Check => {
  if (/[/\\\p{Cc}]/u.test(filename) || filename === '.' || filename === '..')
    return refuse('malformed', 'filename must be a plain name, with no slash or control character.')
  return byteLength(filename) > MAX_NAME_BYTES
    ? refuse('malformed', `filename is longer than the limit of ${MAX_NAME_BYTES} bytes.`)
    : passed
}

export const noSuchAttachment = (filename: string): E.Either<Refusal, never> =>
  refuse('not_found', `The task has no attachment named "${filename}".`)

type Attached = Decision<AttachmentFact>

export const attachmentRules = {
  Attach: (task: AttachmentsState, { filename, size }: Omit<Attachment, 'path'>): Attached => {
    // Names that differ only in case are one file on some systems.
    if (task.attachments.some((it) => it.filename.toLowerCase() === filename.toLowerCase()))
      return refuse(
        'conflict',
        `"${filename}" is already attached. Remove it, or use another name.`,
      )
    const attachment = { filename, size, path: attachmentPath(filename) }
    return unlessRefused([isPlainFilename(filename)], { type: 'AttachmentAdded', attachment })
  },

  Detach: (task: AttachmentsState, { filename }: { filename: string }): Attached =>
    task.attachments.some((it) => it.filename === filename)
      ? E.right([{ type: 'AttachmentRemoved', filename }])
      : noSuchAttachment(filename),
}
