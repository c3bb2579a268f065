import { randomUUID } from 'node:crypto'
import { mkdir, open, readFile, realpath, rename, rm, stat } from 'node:fs/promises'
import { dirname } from 'node:path'

const encodingOf = (bytes: Uint8Array): string => {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le'
  return bytes[0] === 0xfe && bytes[1] === 0xff ? 'utf-16be' : 'utf-8'
}

/** Reads UTF-8 or, by its byte-order mark, UTF-16. Anything else is taken for Windows-1252. */
export const readTextFile = async (path: string): Promise<string> => {
  const bytes = await readFile(path)
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes)
  } catch {
    // Streaming, because Node's shortcut for whole buffers confuses this encoding with Latin-1.
    return new TextDecoder('windows-1252').decode(bytes, { stream: true })
  }
}

/** Readers see the old file or the new one, never a part. A link stays a link. */
export const writeAtomically = async (path: string, text: string, mode?: number): Promise<void> => {
  const target = await realpath(path).catch(() => path)
  const temporary = `${target}.${randomUUID()}.tmp`
  await mkdir(dirname(target), { recursive: true })
  const existing = await stat(target).catch(() => null)
  const file = await open(temporary, 'wx', mode ?? existing?.mode)
  try {
    await file.writeFile(text)
    await file.sync()
    await rename(temporary, target)
  } finally {
    await file.close()
    await rm(temporary, { force: true })
  }
}
