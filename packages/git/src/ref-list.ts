// Lists a repository's branches and tags. It starts git only if one of them may have changed.
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import * as E from 'fp-ts/lib/Either.js'
import type { Git } from './command.js'
import { rememberAnswers } from './remembered.js'

const LISTED = ['refs/heads', 'refs/remotes', 'refs/tags']
const TABLES = ['packed-refs', 'reftable/tables.list']

/** git writes a ref by renaming a file, which changes the folder that it is in. */
const foldersFrom = (folder: string): readonly string[] => [
  folder,
  ...E.getOrElseW(() => [])(E.tryCatch(() => readdirSync(folder, { withFileTypes: true }), String))
    .filter((entry) => entry.isDirectory())
    .flatMap(({ name }) => foldersFrom(join(folder, name))),
]

const answer = rememberAnswers<string>()

/** As the file `packed-refs` has them. `gitFolder` is the one that all worktrees share. */
export const listRefs = (git: Git, gitFolder: string): Promise<string> =>
  answer({
    key: gitFolder,
    files: () => [
      ...TABLES.map((name) => join(gitFolder, name)),
      ...LISTED.flatMap((name) => foldersFrom(join(gitFolder, name))),
    ],
    ask: async () => {
      const lines = await git.output([
        'for-each-ref',
        '--format=%(objectname) %(refname)',
        ...LISTED,
      ])
      return lines && `${lines}\n`
    },
  })
