// The `from`, `to` and `timeZone` of a request.
import * as E from 'fp-ts/lib/Either.js'
import type { Failure } from '../../engine/failure.js'

export interface Period {
  /** Such as 2031-05-17. */
  readonly dayOf: (at: string) => string
  readonly includes: (at: string) => boolean
}

const DAY_CHARS = 10

export const periodOf = ({
  from,
  to,
  timeZone,
}: Partial<Record<'from' | 'to' | 'timeZone', string>>): E.Either<Failure, Period> =>
  E.tryCatch(
    () => {
      // Swedish dates are in ISO order.
      const days = new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short' })
      const dayOf = (at: string): string => days.format(new Date(at))
      const compare = (at: string, end: string): number =>
        end.length === DAY_CHARS ? dayOf(at).localeCompare(end) : Date.parse(at) - Date.parse(end)
      return {
        dayOf,
        includes: (at) => (!from || compare(at, from) >= 0) && (!to || compare(at, to) <= 0),
      }
    },
    () => ({
      kind: 'malformed',
      detail: `timeZone must be a zone such as Asia/Tokyo, not "${timeZone}".`,
    }),
  )
