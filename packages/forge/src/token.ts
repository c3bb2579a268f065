// Finds the token for a host, and no token that is for another.
import { childEnvironment, findOnPath, runCommand, type Environment } from '@baton/process'
import * as E from 'fp-ts/lib/Either.js'

const GH_TIME_LIMIT_MS = 20_000

export interface Token {
  readonly value: string
  /** For messages. */
  readonly source: string
}

/** gh would give its variables for an enterprise to whatever host it is asked about. */
export const tokenFromGh = async (
  host: string,
  env: Environment,
  signal: AbortSignal,
): Promise<Token | null> => {
  const gh = findOnPath('gh', env)
  if (!gh) return null
  const withheld =
    env.GH_HOST?.toLowerCase() === host
      ? {}
      : { GH_ENTERPRISE_TOKEN: undefined, GITHUB_ENTERPRISE_TOKEN: undefined }
  const command = {
    argv: [gh, 'auth', 'token', `--hostname=${host}`] as const,
    cwd: '/',
    env: { ...childEnvironment(env), ...withheld, GH_PROMPT_DISABLED: '1' },
    timeLimitMs: GH_TIME_LIMIT_MS,
  }
  const ran = await runCommand(command, signal)()
  const value = E.isRight(ran) && ran.right.code === 0 ? ran.right.stdout.trim() : ''
  return /^\S+$/.test(value) ? { value, source: "gh's token" } : null
}
