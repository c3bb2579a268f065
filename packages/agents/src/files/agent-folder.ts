import { readdir, realpath, stat } from 'node:fs/promises'
import { join } from 'node:path'
import type { SkippedFile } from '@baton/shared'
import { mebibytes, messageOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { parseAgentFile, type AgentFile } from './agent-file.js'
import { readTextFile } from './text-file.js'

const MAX_FILE_BYTES = 1024 * 1024

export type Found = E.Either<SkippedFile, AgentFile & { readonly path: string }>

const isMarkdown = (path: string): boolean => /\.(md|markdown)$/i.test(path)

const visit = async (path: string, visited: Set<string>): Promise<readonly Found[]> => {
  const skip = (reason: string): readonly Found[] => [E.left({ path, reason })]
  try {
    const info = await stat(path)
    if (info.isDirectory()) {
      // Links may lead in a circle.
      const real = await realpath(path)
      if (visited.has(real)) return []
      visited.add(real)
      const names = (await readdir(path)).filter((name) => !/^(\.|node_modules$)/.test(name))
      const found: Found[] = []
      for (const name of names.sort()) found.push(...(await visit(join(path, name), visited)))
      return found
    }
    if (!isMarkdown(path)) return []
    if (!info.isFile()) return skip('it is not a regular file')
    if (info.size > MAX_FILE_BYTES) return skip(`it is larger than ${mebibytes(MAX_FILE_BYTES)}`)
    const parsed = parseAgentFile(await readTextFile(path))
    return E.isLeft(parsed) ? skip(parsed.left) : [E.right({ ...parsed.right, path })]
  } catch (error) {
    const message = messageOf(error)
    const absent = /^(ENOENT|ENOTDIR)/.test(message) && !isMarkdown(path)
    return absent ? [] : skip(`it cannot be read (${message})`)
  }
}

/** Every Markdown file under a folder, at any depth, as an agent or the reason why it is none. */
export const readAgentFolder = (folder: string): Promise<readonly Found[]> =>
  visit(folder, new Set())
