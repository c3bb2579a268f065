import { isUtf8 } from 'node:buffer'
import { randomUUID } from 'node:crypto'
import { mkdir, readFile, realpath, rename, rm, stat, writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'
import type { Readable } from 'node:stream'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'

/** Decodes UTF-8, or UTF-16 with a byte-order mark. It throws for anything else, naming `path`. */
export const decodeText = (bytes: Buffer, path: string): string => {
  const text = legacyHookDecode(bytes)
  // Bytes that are invalid come out as U+FFFD, and UTF-16 without a mark comes out full of NULs.
  if (text.includes('\0') || (text.includes('\ufffd') && !isUtf8(bytes)))
    throw new Error(`${path} is not UTF-8 text. Save it as UTF-8`)
  return text
}

export const readTextFile = async (path: string): Promise<string> =>
  decodeText(await readFile(path), path)

/** Readers see the old file or the new one, never a part. A link stays a link. */
export const writeAtomically = async (
  path: string,
  text: string | Readable,
  mode?: number,
): Promise<void> => {
  const target = await realpath(path).catch(() => path)
  const temporary = `${target}.${randomUUID()}.tmp`
  await mkdir(dirname(target), { recursive: true })
  const existing = await stat(target).catch(() => null)
  try {
    await writeFile(temporary, text, { flag: 'wx', mode: mode ?? existing?.mode, flush: true })
    await rename(temporary, target)
  } finally {
    await rm(temporary, { force: true })
  }
}
