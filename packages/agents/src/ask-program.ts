import { findOnPath, withProcessScope, type Environment } from '@baton/process'
import { messageOf } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { findProvider, unknownProviderMessage } from './providers/registry.js'
import type { Machine } from './turn-setup.js'
import type { Answer, ProgramQueries, Query } from './turn/queries.js'

const TIME_LIMIT_MS = 60_000

interface ProgramPlace extends Pick<Query, 'cwd' | 'checkout' | 'trustedRepo'> {
  readonly provider: string
}

/** Why a provider cannot be used on the machine with this `env`, or with null on any machine. */
export const findProviderProblem = (provider: string, env: Environment | null): string | null => {
  const entry = findProvider(provider)
  if (!entry) return unknownProviderMessage(provider)
  const { vendor } = entry
  return vendor && env && !findOnPath(vendor.program, env)
    ? `${vendor.label} is not installed on the server's machine. Run: ${vendor.install}`
    : null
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
  const [entry, problem] = [findProvider(provider), findProviderProblem(provider, env)]
  if (problem) return E.left(problem)
  if (!entry?.vendor) return E.right(null)
  const { vendor } = entry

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
