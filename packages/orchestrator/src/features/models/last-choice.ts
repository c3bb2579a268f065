// The latest choice in each repository, with which the page begins a new task there.
import type { AskedSettings } from '@baton/domain'
import type { Task } from '@baton/shared'
import { jsonOrNull, match, ModelChoice } from '@baton/shared/internal'
import type { Store } from '@baton/store'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, skip, type Fallible } from '../../engine/failure.js'
import { asksForChoice } from './choose.js'

export const readLastChoice = (store: Store, address: string): Fallible<ModelChoice | null> =>
  fromPromise(async () => {
    const stored = await store.keyValues.get('choice', address)
    return stored === null ? null : match(ModelChoice, jsonOrNull(stored))
  })

/** Follows a request that has been carried out, so a failure here does not fail it. */
export const rememberChoice = (
  store: Store,
  asked: AskedSettings,
): ((request: Fallible<Task>) => Fallible<Task>) =>
  TE.tapTask(({ repo, choice }: Task): Fallible<unknown> =>
    choice && asksForChoice(asked)
      ? fromPromise(() => store.keyValues.put('choice', repo, JSON.stringify(choice)))
      : skip,
  )
