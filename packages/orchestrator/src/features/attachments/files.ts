import { mkdir, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { attachmentPath, ATTACHMENTS_FOLDER } from '@baton/domain'
import type { Attachment, TaskSummary } from '@baton/shared'
import type { Store } from '@baton/store'

export const readAttachments = async (
  store: Store,
  { id, attachments }: Pick<TaskSummary, 'id' | 'attachments'>,
): Promise<ReadonlyMap<string, Uint8Array>> => {
  const contents = new Map<string, Uint8Array>()
  for (const { filename } of attachments) {
    const bytes = await store.readAttachment(id, filename)
    if (bytes) contents.set(filename, bytes)
  }
  return contents
}

type WriteAttachments = (
  worktree: string,
  attachments: readonly Attachment[],
  read: (filename: string) => Promise<Uint8Array | null>,
) => Promise<void>

/** Writes some attachments into a worktree, beside those that are there. */
export const addAttachments: WriteAttachments = async (worktree, attachments, read) => {
  const folder = join(worktree, ATTACHMENTS_FOLDER)
  if (attachments.length === 0) return
  await mkdir(join(folder, 'files'), { recursive: true })
  await writeFile(join(folder, '.gitignore'), '*\n')
  for (const { filename } of attachments) {
    const bytes = await read(filename)
    if (bytes) await writeFile(join(worktree, attachmentPath(filename)), bytes)
  }
}

/** Writes the attachments into a worktree afresh, whatever an earlier turn did to them. */
export const writeAttachments: WriteAttachments = async (worktree, attachments, read) => {
  await rm(join(worktree, ATTACHMENTS_FOLDER), { recursive: true, force: true })
  await addAttachments(worktree, attachments, read)
}
