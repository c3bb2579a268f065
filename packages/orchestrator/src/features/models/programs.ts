// Asks the agent programs on this server what they offer.
import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { askProgram } from '@baton/agents'
import type { ModelInfo } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, type Fallible } from '../../engine/failure.js'
import type { Ports, Programs } from '../../ports/ports.js'

/** Asking starts the program, which takes seconds. */
const LIST_LASTS_MS = 5 * 60_000

type Models = ReturnType<Fallible<readonly ModelInfo[] | null>>

export const programsOn = ({
  agents,
  machine,
  server,
}: Ports<'agents' | 'machine' | 'server'>): Programs => {
  const ask: Programs['ask'] = ({ provider, repo, cwd }, query, signal) =>
    pipe(
      repo === null ? TE.right(false) : agents.isTrusted(repo),
      TE.flatMap((trustedRepo) =>
        pipe(
          () => askProgram(machine, { provider, cwd, checkout: repo, trustedRepo }, query, signal),
          TE.mapLeft((detail) => ({ kind: 'unusable', detail }) as const),
        ),
      ),
    )

  /** Only a trusted repository's settings can add models. */
  const folderFor = (repo: string | null): Fallible<string> => {
    const empty = join(server.dataDir, 'empty')
    return TE.flatMap(repo === null ? TE.right(false) : agents.isTrusted(repo), (isTrusted) =>
      repo !== null && isTrusted
        ? TE.right(repo)
        : TE.as(
            fromPromise(() => mkdir(empty, { recursive: true })),
            empty,
          ),
    )
  }

  const lists = new Map<string, { readonly askedAtMs: number; readonly models: Models }>()

  const models: Programs['models'] = (provider, repo, maxAgeMs = LIST_LASTS_MS) =>
    TE.flatMap(folderFor(repo), (cwd) => () => {
      const key = `${provider} ${cwd}`
      const known = lists.get(key)
      if (known && Date.now() - known.askedAtMs < maxAgeMs) return known.models
      const place = { provider, repo: cwd === repo ? repo : null, cwd }
      const asking = ask(place, (program, query) => program.listModels?.(query), server.stopping)()
      lists.set(key, { askedAtMs: Date.now(), models: asking })
      return asking.then((answer) => (E.isLeft(answer) && lists.delete(key), answer))
    })

  return { ask, models }
}
