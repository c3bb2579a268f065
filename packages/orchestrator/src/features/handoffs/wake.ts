import type { Wake } from '@baton/domain'
import * as E from 'fp-ts/lib/Either.js'
import { cancelled, type Fallible } from '../../engine/failure.js'
import { pauseUntil } from '../../engine/waiting.js'
import type { TaskEffectRun } from '../../ports/tasks.js'

export const wake =
  ({ effect: { atMs }, signal, deliver }: TaskEffectRun<Wake>): Fallible<unknown> =>
  async () => {
    await pauseUntil(atMs, signal)
    return signal.aborted ? E.left(cancelled) : deliver({ type: 'Tick' })()
  }
