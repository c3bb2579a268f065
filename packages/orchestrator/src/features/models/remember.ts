import type { AskedSettings } from '@baton/domain'
import type { Task } from '@baton/shared'
import type { Store } from '@baton/store'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { skip, type Fallible } from '../../engine/failure.js'
import { writeLastChoice } from '../repositories/last-choice.js'
import { asksForChoice } from './choose.js'

/** Follows a request that has been carried out, so a failure here does not fail it. */
export const rememberChoice = (
  store: Store,
  asked: AskedSettings,
): ((request: Fallible<Task>) => Fallible<Task>) =>
  TE.tapTask(({ repo, choice }: Task): Fallible<unknown> =>
    choice && asksForChoice(asked) ? writeLastChoice(store, repo, choice) : skip,
  )
