import { findOnPath, withProcessScope } from '@baton/process'
import { messageOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { findProvider, unknownProviderMessage } from './providers/registry.js'
import type { Machine } from './run-turn.js'
import type { Answer, ProgramQueries, Query } from './turn/queries.js'

const TIME_LIMIT_MS = 60_000

export interface ProgramPlace extends Pick<Query, 'cwd' | 'checkout' | 'trustedRepo'> {
  readonly provider: string
}

/**
 * Runs one of a provider's queries, and leaves no process behind. `ask` gives undefined when the
 * provider lacks the query, and the answer is then null. It never rejects.
 */
export const askProgram = async <A>(
  { env, turnsFolder }: Machine,
  { provider, ...place }: ProgramPlace,
  ask: (queries: ProgramQueries, query: Query) => Answer<A> | undefined,
  cancelled: AbortSignal,
): Answer<A | null> => {
  const entry = findProvider(provider)
  if (!entry) return E.left(unknownProviderMessage(provider))
  const { vendor } = entry
  if (!vendor) return E.right(null)
  if (!findOnPath(vendor.program, env))
    return E.left(`${vendor.label} is not installed on this machine. Run: ${vendor.install}`)

  const tooLate = AbortSignal.timeout(TIME_LIMIT_MS)
  const signal = AbortSignal.any([cancelled, tooLate])
  const queries = await entry.load()
  const answer = await withProcessScope(
    { recordsFolder: turnsFolder, cwd: place.cwd, env, signal },
    async (scope): Answer<A | null> => ask(queries, { ...scope, ...place, env }) ?? E.right(null),
  ).catch((error: unknown) => E.left(messageOf(error)))
  return E.isLeft(answer) && tooLate.aborted
    ? E.left(`${vendor.label} did not answer within ${TIME_LIMIT_MS / 1000} s.`)
    : answer
}
