// The latest choice of a model in each repository, with which the page begins a new task there.
import { jsonOrNull, match, ModelChoice } from '@baton/shared/internal'
import type { Store } from '@baton/store'
import { fromPromise, type Fallible } from '../../engine/failure.js'

export const readLastChoice = (store: Store, address: string): Fallible<ModelChoice | null> =>
  fromPromise(async () => {
    const stored = await store.keyValues.get('choice', address)
    return stored === null ? null : match(ModelChoice, jsonOrNull(stored))
  })

export const writeLastChoice = (
  store: Store,
  address: string,
  choice: ModelChoice,
): Fallible<void> =>
  fromPromise(() => store.keyValues.put('choice', address, JSON.stringify(choice)))
