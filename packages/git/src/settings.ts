// Lists git's settings. It starts git only if a file that they may come from has changed.
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { findOnPath, type Environment } from '@baton/process'
import type { Git } from './command.js'
import { rememberAnswers } from './remembered.js'

export interface Setting {
  /** In lower case, apart from a subsection's name. */
  readonly key: string
  readonly value: string
  /** Null for one from the command line or the environment. */
  readonly file: string | null
}

const CHOOSES_SETTINGS = /^(GIT_CONFIG.*|GIT_DIR|HOME|PATH|XDG_CONFIG_HOME)$/
const INCLUDE = /^include(if\..*)?\.path$/s
/** With one of these, the settings also depend on files in a worktree's own git folder. */
const BY_WORKTREE = /^(includeif\.onbranch:.*|extensions\.worktreeconfig)$/s
/** git works these out in ways of its own: `~name/` and `%(prefix)/`. */
const SPECIAL_PATH = /^(~[^/]|%\()/

export const usersGitFolder = (env: Environment): string =>
  join(env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git')

const usualFiles = (env: Environment): readonly string[] => [
  env.GIT_CONFIG_SYSTEM ?? '/etc/gitconfig',
  join(dirname(findOnPath('git', env) ?? ''), '../etc/gitconfig'),
  env.GIT_CONFIG_GLOBAL ?? join(homedir(), '.gitconfig'),
  join(usersGitFolder(env), 'config'),
]

/** An included file counts even while it is missing or empty. */
const filesBehind = ({ key, value, file }: Setting): readonly string[] => [
  ...(file ? [file] : []),
  ...(INCLUDE.test(key) ? [resolve(dirname(file ?? ''), value.replace(/^~/, homedir))] : []),
]

const hasUnknownFiles = ({ key, value }: Setting): boolean =>
  BY_WORKTREE.test(key) || (INCLUDE.test(key) && SPECIAL_PATH.test(value))

const askGit = async (git: Git): Promise<readonly Setting[]> => {
  const listed = await git.output(['config', '-z', '--list', '--show-origin'])
  return [...listed.matchAll(/(?:file:([^\0]*)|[^\0]*)\0([^\n\0]*)(?:\n([^\0]*))?\0/g)].map(
    ([, file, key = '', value = 'true']) => ({
      key,
      value,
      file: file ? resolve(git.cwd, file) : null,
    }),
  )
}

const answer = rememberAnswers<readonly Setting[]>()

/** In git's order, in which a later one replaces an earlier. `gitFolder` is the one that all worktrees share. */
export const readSettings = (git: Git, gitFolder: string): Promise<readonly Setting[]> => {
  const env = { ...process.env, ...git.env }
  const variables = Object.entries(env).filter(([name]) => CHOOSES_SETTINGS.test(name))
  return answer({
    key: JSON.stringify([git.cwd, git.config, variables]),
    files: (last = []) =>
      last.some(hasUnknownFiles)
        ? null
        : [
            ...new Set([
              ...usualFiles(env),
              join(gitFolder, 'config'),
              ...last.flatMap(filesBehind),
            ]),
          ],
    ask: () => askGit(git),
  })
}
