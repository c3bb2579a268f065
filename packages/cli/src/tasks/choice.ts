// The flags --provider, --model and --effort, and the command that lists what they take.
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { formatTable, printResult } from '../core/terminal.js'
import { request } from './request.js'
import { chooseRepo, withSession, type SessionOptions } from './session.js'

type Setting = 'provider' | 'model' | 'effort'

export type ChoiceOptions = Readonly<Partial<Record<Setting, string>>>

/** A flag that is left out changes nothing, and an empty one goes back to the agent's own. */
export const choiceOf = (flags: ChoiceOptions): Record<Setting, string | null | undefined> => {
  const read = (text?: string): string | null | undefined =>
    text?.trim() === '' ? null : text?.trim()
  return {
    provider: read(flags.provider?.toLowerCase()),
    model: read(flags.model),
    effort: read(flags.effort),
  }
}

export const models = (provider: string, options: SessionOptions): Promise<number> =>
  withSession(options, (session) =>
    pipe(
      options.repo === undefined ? TE.right(undefined) : chooseRepo(session, options),
      TE.flatMap((repo) =>
        request(session, 'listModels', {
          params: { name: provider.toLowerCase() },
          query: { repo },
        }),
      ),
      TE.map(({ items }) => {
        const rows = items.map(({ id, name, isDefault, efforts }) => [
          id,
          isDefault && !/default/i.test(name) ? `${name} (default)` : name,
          efforts.join(', '),
        ])
        const table = formatTable([['MODEL', 'NAME', 'EFFORTS'], ...rows])
        return printResult(
          options,
          { items },
          rows.length > 0 ? table : `${provider} lists no models.`,
        )
      }),
    ),
  )
