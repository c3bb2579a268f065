// When a cron expression is next due, in a time zone.
import { clip, messageOf } from '@baton/shared/internal'
import { Cron } from 'croner'
import * as E from 'fp-ts/lib/Either.js'
import { passed, refuse, type Check } from '../stream/refusal.js'

export type Timing = Readonly<Record<'cron' | 'timezone', string>>

const LONGEST_CRON = 200

/** `timing` must have passed `checkTiming`. */
export const runsAfter = (
  { cron, timezone }: Timing,
  after: string,
  count: number,
): readonly string[] =>
  new Cron(cron, { timezone, mode: '5-part' })
    .nextRuns(count, new Date(after))
    .map((time) => time.toISOString())

export const checkTiming = ({ cron, timezone }: Timing, now: string): Check => {
  const wrong = (why: string): Check => refuse('unusable', `cron "${clip(cron, 100)}" ${why}`)
  if (E.isLeft(E.tryCatch(() => new Intl.DateTimeFormat('en', { timeZone: timezone }), String)))
    return refuse(
      'unusable',
      `timezone "${clip(timezone, 100)}" is not a time zone, such as Europe/Paris.`,
    )
  // croner would also take a date, or a nickname such as @daily.
  if (cron.length > LONGEST_CRON || !/^\s*([^\s:]+\s+){4}[^\s:]+\s*$/.test(cron))
    return wrong(
      'must have five fields: minute, hour, day of the month, month and day of the week.',
    )
  const next = E.tryCatch(() => runsAfter({ cron, timezone }, now, 1), messageOf)
  if (E.isLeft(next)) return wrong(`is not valid: ${next.left.replace(/^CronPattern: /, '')}`)
  return next.right.length > 0 ? passed : wrong('names a day that never comes.')
}
