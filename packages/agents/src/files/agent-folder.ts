import { existsSync } from 'node:fs'
import { readdir, realpath, stat } from 'node:fs/promises'
import { join } from 'node:path'
import type { AgentDefinition, SkippedFile } from '@baton/shared'
import { mebibytes, messageOf, slugOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import {
  editAgentFile,
  parseAgentFile,
  printAgentFile,
  type ParsedAgentFile,
} from './agent-file.js'
import { readTextFile, writeAtomically } from './text-file.js'

const MAX_FILE_BYTES = 1024 * 1024

const NoSuchPath = t.type({ code: t.keyof({ ENOENT: null, ENOTDIR: null }) })

type Found = E.Either<SkippedFile, ParsedAgentFile & { readonly path: string }>

const isMarkdown = (path: string): boolean => /\.(md|markdown)$/i.test(path)

/** Every Markdown file under a folder, at any depth, as an agent or the reason for skipping it. */
export const readAgentFolder = async (path: string, visited = new Set()): Promise<Found[]> => {
  const skip = (reason: string): Found[] => [E.left({ path, reason })]
  try {
    const info = await stat(path)
    if (info.isDirectory()) {
      // Links may lead in a circle.
      const real = await realpath(path)
      if (visited.has(real)) return []
      visited.add(real)
      const names = (await readdir(path)).filter((name) => !/^(\.|node_modules$)/.test(name))
      const found: Found[] = []
      for (const name of names.sort())
        found.push(...(await readAgentFolder(join(path, name), visited)))
      return found
    }
    if (!isMarkdown(path)) return []
    if (!info.isFile()) return skip('it is not a regular file')
    if (info.size > MAX_FILE_BYTES) return skip(`it is larger than ${mebibytes(MAX_FILE_BYTES)}`)
    const parsed = parseAgentFile(await readTextFile(path), path)
    return E.isLeft(parsed) ? skip(parsed.left) : [E.right({ ...parsed.right, path })]
  } catch (error) {
    // A folder need not exist, but a broken link to an agent file is worth reporting.
    if (NoSuchPath.is(error) && !isMarkdown(path)) return []
    return skip(`it cannot be read (${messageOf(error)})`)
  }
}

/** A path in `folder` that no file has yet. The name cannot lead out of the folder. */
export const newAgentPath = (folder: string, name: string, copy = 1): string => {
  const path = join(folder, `${slugOf(name) || 'agent'}${copy > 1 ? `-${copy}` : ''}.md`)
  return existsSync(path) ? newAgentPath(folder, name, copy + 1) : path
}

/** Writes an agent's file, keeping the keys of the `original` file that Baton does not know. */
export const saveAgent = async (
  path: string,
  definition: AgentDefinition,
  original = path,
): Promise<void> => {
  const old = existsSync(original) ? parseAgentFile(await readTextFile(original), original) : null
  const file =
    old && E.isRight(old) ? editAgentFile(old.right, definition) : { definition, otherKeys: {} }
  await writeAtomically(path, printAgentFile(file))
}
