// Opens a pull request with gh, where Baton itself finds no forge or no token.
import type { PullText } from '@baton/forge'
import { childEnvironment, runCommand, type Environment } from '@baton/process'
import { clip } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type { Failure, Fallible } from '../../engine/failure.js'

const TIME_LIMIT_MS = 120_000

interface GhRequest extends PullText, Readonly<Record<'repo' | 'base' | 'head', string>> {
  readonly env: Environment
}

const noPullRequest = (why: string): Failure => ({
  kind: 'conflict',
  detail: `The branch is pushed, but gh opened no pull request: ${clip(why.trim(), 1000)}`,
})

/** Gives its address. It is safe to run again, since gh names the pull request that is already open. */
export const openWithGh = (request: GhRequest, signal: AbortSignal): Fallible<string> => {
  const { repo: cwd, base, head, title, body: input } = request
  const env = { ...childEnvironment(request.env), GH_PROMPT_DISABLED: '1' }
  const flags = [`--base=${base}`, `--head=${head}`, `--title=${title}`]
  const argv = ['gh', 'pr', 'create', ...flags, '--body-file=-'] as const
  return pipe(
    runCommand({ argv, cwd, env, input, timeLimitMs: TIME_LIMIT_MS }, signal),
    TE.mapLeft((error) =>
      noPullRequest(error.type === 'not_started' ? error.cause.message : 'it was stopped.'),
    ),
    TE.flatMap(({ code, stdout, stderr }) => {
      const said = code === 0 ? stdout : stderr
      const url = /https?:\/\/\S+\/pull\/\d+/.exec(said)?.[0]
      return url && (code === 0 || said.includes('already exists'))
        ? TE.right(url)
        : TE.left(noPullRequest(said))
    }),
  )
}
