import { mkdir, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Attachment } from '@baton/shared'
import { byteLength } from '@baton/shared/internal'

/** Inside the worktree, where a sandboxed program can read it, and ignored by git. */
const FOLDER = '.baton-attachments'
const MAX_NAME_BYTES = 255

export const attachmentPath = (filename: string): string => `${FOLDER}/files/${filename}`

export const faultOfFilename = (filename: string): string | null => {
  if (/[/\\\p{Cc}]/u.test(filename) || filename === '.' || filename === '..')
    return 'filename must be a plain name, with no slash or control character.'
  return byteLength(filename) > MAX_NAME_BYTES
    ? `filename is longer than the limit of ${MAX_NAME_BYTES} bytes.`
    : null
}

/** Writes the attachments afresh, whatever an earlier turn did to them. */
export const placeAttachments = async (
  worktree: string,
  attachments: readonly Attachment[],
  read: (filename: string) => Promise<Uint8Array | null>,
): Promise<void> => {
  await rm(join(worktree, FOLDER), { recursive: true, force: true })
  if (attachments.length === 0) return
  await mkdir(join(worktree, FOLDER, 'files'), { recursive: true })
  await writeFile(join(worktree, FOLDER, '.gitignore'), '*\n')
  for (const { filename } of attachments) {
    const bytes = await read(filename)
    if (bytes) await writeFile(join(worktree, attachmentPath(filename)), bytes)
  }
}
