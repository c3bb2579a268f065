// Lists git's settings. Where it is sure which files they come from, it starts git only once one has changed.
import { homedir } from 'node:os'
import { isAbsolute, join } from 'node:path'
import type { Environment } from '@baton/process'
import type { Git } from './command.js'
import { rememberAnswers } from './remembered.js'

export interface Setting {
  /** In lower case, apart from a subsection's name. */
  readonly key: string
  readonly value: string
  /** As git names it, such as `system` or `local`. */
  readonly scope: string
  /** Null for one from the command line or the environment. */
  readonly file: string | null
}

const CHOOSES_SETTINGS = /^(GIT_CONFIG.*|GIT_DIR|HOME|PATH|XDG_CONFIG_HOME)$/
/** Only git can tell which files these bring in. */
const BRINGS_IN_FILES = /^(include\.path|includeif\..*|extensions\.worktreeconfig)$/s
const LISTED = /([^\0]*)\0(?:file:([^\0]*)|[^\0]*)\0([^\n\0]*)(?:\n([^\0]*))?\0/g

export const usersGitFolder = (env: Environment): string =>
  `${env.XDG_CONFIG_HOME || join(homedir(), '.config')}/git`

/** git may have been built with another place for the system's. That one counts once it has a setting. */
const usualFiles = (env: Environment): readonly string[] => [
  env.GIT_CONFIG_SYSTEM ?? '/etc/gitconfig',
  env.GIT_CONFIG_GLOBAL ?? `${homedir()}/.gitconfig`,
  `${usersGitFolder(env)}/config`,
]

const askGit = async (git: Git): Promise<readonly Setting[]> => {
  const listed = await git.output(['config', '-z', '--list', '--show-scope', '--show-origin'])
  return [...listed.matchAll(LISTED)].map(
    ([, scope = '', file = null, key = '', value = 'true']) => ({ key, value, scope, file }),
  )
}

const answer = rememberAnswers<readonly Setting[]>()

/** In git's order, in which a later one replaces an earlier. `gitFolder` is the one that all worktrees share. */
export const readSettings = (git: Git, gitFolder: string): Promise<readonly Setting[]> => {
  const env = { ...process.env, ...git.env }
  const variables = Object.entries(env).filter(([name]) => CHOOSES_SETTINGS.test(name))
  const filesOf = (settings: readonly Setting[]): readonly string[] => {
    const system = settings.flatMap(({ scope, file }) => (scope === 'system' && file) || [])
    const all = new Set([...usualFiles(env), join(gitFolder, 'config'), ...system])
    // `resolve` would drop a `..` that follows a symlink, and so name another file than git reads.
    return [...all].map((path) => (isAbsolute(path) ? path : `${git.cwd}/${path}`))
  }
  return answer({
    key: JSON.stringify([git.cwd, git.config, variables]),
    files: (last = []) =>
      last.some(({ key }) => BRINGS_IN_FILES.test(key)) ? null : filesOf(last),
    ask: () => askGit(git),
  })
}
