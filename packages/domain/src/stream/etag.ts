import type * as E from 'fp-ts/lib/Either.js'
import { passed, refuse, type Check, type Refusal } from './refusal.js'

/**
 * Passes if a request has no If-Match, or names the `current` ETag, which is null for something
 * that does not exist. A proxy that compresses a reply marks its ETag as weak, so that is ignored.
 */
export const isUnchanged = (what: string, current: string | null, ifMatch?: string): Check => {
  if (ifMatch === undefined) return passed
  const tags = ifMatch.split(',').map((tag) => tag.trim().replace(/^W\//, ''))
  return current !== null && (tags.includes(current) || tags.includes('*'))
    ? passed
    : changedSinceRead(what)
}

export const changedSinceRead = (what: string): E.Either<Refusal, never> =>
  refuse('stale', `Nothing was saved: something else has changed ${what} meanwhile.`)
