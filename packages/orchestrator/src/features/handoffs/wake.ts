import type { Wake } from '@baton/domain'
import * as E from 'fp-ts/lib/Either.js'
import { cancelled, type Fallible } from '../../engine/failure.js'
import { pause } from '../../engine/waiting.js'
import type { TaskEffectRun } from '../../ports/tasks.js'

/** Timers stand still while a laptop sleeps, so a long wait looks at the clock this often. */
const LONGEST_SLEEP_MS = 10_000

export const wake =
  ({ effect: { atMs }, signal, deliver }: TaskEffectRun<Wake>): Fallible<unknown> =>
  async () => {
    while (!signal.aborted && Date.now() < atMs)
      await pause(Math.min(atMs - Date.now(), LONGEST_SLEEP_MS), signal)
    return signal.aborted ? E.left(cancelled) : deliver({ type: 'Tick' })()
  }
