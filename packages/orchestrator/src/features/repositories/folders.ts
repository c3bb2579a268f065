import { existsSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { expandPath } from '@baton/git'
import type { Folder } from '@baton/shared'
import { limits, messageOf } from '@baton/shared/internal'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type { Fallible } from '../../engine/failure.js'

const readFolder = async (path: string): Promise<Folder> => {
  const names = (await readdir(path)).filter(
    // With the slash, only a folder or a link to one exists.
    (name) => !name.startsWith('.') && existsSync(`${join(path, name)}/`),
  )
  const folders = names
    .sort((a, b) => a.localeCompare(b))
    .slice(0, limits.pageItems)
    .map((name) => ({ name, path: join(path, name), isRepo: existsSync(join(path, name, '.git')) }))
  return { path, parent: dirname(path) === path ? null : dirname(path), folders }
}

/** The visible folders in a folder, for the repository picker. */
export const listFolders = (typed: string): Fallible<Folder> =>
  TE.tryCatch(
    () => readFolder(expandPath(typed)),
    (error) => ({
      kind: 'unusable',
      detail: `Cannot list the folder ${typed}: ${messageOf(error)}`,
    }),
  )
