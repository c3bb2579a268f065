// Reads git's raw lists of changed paths, and writes entries to an index.
import { linesOf, nulEnded, type Git } from './command.js'

export const GITLINK = '160000'
export const SYMLINK = '120000'
export const FOLDER = '040000'
export const ABSENT = '000000'

/** One version of a path. Where there is none, `mode` is `ABSENT` and `id` is all zeros. */
export interface Version {
  readonly mode: string
  readonly id: string
}

export interface Entry extends Version {
  readonly path: string
}

/** A path as it is after a change, and `old` as it was before. */
export interface Change extends Entry {
  readonly old: Version
}

export const isFile = ({ mode }: Version): boolean => mode.startsWith('100')

/** Runs `diff-tree`, `diff-index` or `log`. A rename counts as two changes. */
export const rawChanges = async (
  git: Git,
  command: string,
  ...args: string[]
): Promise<Change[]> => {
  const flags = ['--raw', '-r', '-z', '--no-abbrev', '--no-renames', '--ignore-submodules=none']
  const output = await git.output([command, ...flags, ...args])
  return [...output.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]*)\0/g)].map(
    ([, oldMode = '', mode = '', oldId = '', id = '', path = '']) => {
      return { path, mode, id, old: { mode: oldMode, id: oldId } }
    },
  )
}

export const changedPaths = async (git: Git, from: string, to: string): Promise<Set<string>> =>
  new Set((await rawChanges(git, 'diff-tree', from, to)).map(({ path }) => path))

/** Parses what `ls-tree -z` or `ls-files --stage -z` lists. */
export const toEntry = (line: string): Entry => {
  const [, mode = '', id = '', path = ''] = /^(\d+) (?:[a-z]+ )?(\w+).*?\t(.*)$/s.exec(line) ?? []
  return { mode, id, path }
}

/** Puts the entries in the index, in order. One that is `ABSENT` takes its path out. */
export const setEntries = async (git: Git, entries: readonly Entry[]): Promise<void> => {
  const input = nulEnded(entries.map(({ mode, id, path }) => `${mode} ${id}\t${path}`))
  if (input) await git.output(['update-index', '-z', '--index-info'], { input })
}

export const removed = (entry: Entry): Entry => ({ ...entry, mode: ABSENT })

/** The ids that files would have as blobs. `--no-filters` takes their bytes as they are. */
export const hashFiles = async (
  git: Git,
  paths: readonly string[],
  ...flags: string[]
): Promise<readonly string[]> => {
  const quoted = paths.map(
    (path) => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"\n`,
  )
  return linesOf(
    await git.output(['hash-object', ...flags, '--stdin-paths'], { input: quoted.join('') }),
  )
}
