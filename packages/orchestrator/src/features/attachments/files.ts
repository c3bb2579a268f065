import { lstat, mkdir, rm, writeFile } from 'node:fs/promises'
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

const replace = async (path: string, content: string | Uint8Array): Promise<void> => {
  await rm(path, { recursive: true, force: true })
  await writeFile(path, content, { flag: 'wx' })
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
  // The agent may have put symlinks here, which must not lead a write elsewhere.
  for (const path of [folder, join(folder, 'files')])
    if (!(await lstat(path).catch(() => null))?.isDirectory()) {
      await rm(path, { force: true })
      await mkdir(path, { recursive: true })
    }
  await replace(join(folder, '.gitignore'), '*\n')
  for (const { filename } of attachments) {
    const bytes = await read(filename)
    if (bytes) await replace(join(worktree, attachmentPath(filename)), bytes)
  }
}

/** Writes the attachments into a worktree afresh, whatever an earlier turn did to them. */
export const writeAttachments: WriteAttachments = async (worktree, attachments, read) => {
  await rm(join(worktree, ATTACHMENTS_FOLDER), { recursive: true, force: true })
  await addAttachments(worktree, attachments, read)
}
