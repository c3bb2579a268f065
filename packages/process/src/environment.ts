import { createRequire } from 'node:module'
import { delimiter, isAbsolute } from 'node:path'
import type Which from 'which'

export type Environment = Readonly<Record<string, string | undefined>>

const BATON_SECRET = /^BATON_(TOKEN|MCP_TOKEN|FORGE_TOKEN|DATABASE_URL|TEMPORAL_API_KEY)$/
/** A program that inherits these takes itself for a nested copy of the one that started Baton. */
const NESTING_FLAG = /^(CLAUDECODE|CLAUDE_CODE_ENTRYPOINT)$/
/** Set when Baton is started from a git hook. They would point a child at the user's checkout. */
const GIT_LOCATION = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX)$/
const WITHHELD = [BATON_SECRET, NESTING_FLAG, GIT_LOCATION]

/** The environment without the variables that no child process may inherit. */
export const childEnvironment = (env: Environment): Environment =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !WITHHELD.some((it) => it.test(name))))

/** Loaded on first use, so that the server starts sooner. */
let which: typeof Which | undefined

/** The absolute path of a program, or null. Relative folders in PATH, such as `.`, do not count. */
export const findOnPath = (program: string, env: Environment): string | null => {
  which ??= createRequire(import.meta.url)('which') as typeof Which
  const path = (env.PATH ?? '').split(delimiter).filter(isAbsolute).join(delimiter)
  const found = which.sync(program, { path, nothrow: true })
  return found !== null && isAbsolute(found) ? found : null
}
