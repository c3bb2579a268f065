// The streams that are no tasks. Each has the name of its kind at the start of its id.
import { randomUUID } from 'node:crypto'
import type { Effect, StreamRules, StreamState } from '@baton/domain'
import type { Store } from '@baton/store'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type * as t from 'io-ts'
import { fromPromise, recoverFrom, skip, type Fallible } from '../engine/failure.js'
import { createStreams, type Streams } from '../engine/streams.js'

const OTHER_KINDS = ['race', 'replay', 'schedule'] as const

type OtherKind = (typeof OTHER_KINDS)[number]
export type StreamKindName = 'task' | OtherKind

export const kindOf = (id: string): StreamKindName =>
  OTHER_KINDS.find((kind) => id.startsWith(`${kind}-`)) ?? 'task'

export interface ListedStreams<State, Fact, Command> extends Streams<State, Fact, Command> {
  readonly newId: () => string
  /** All of them, newest first. */
  readonly list: Fallible<readonly State[]>
}

type Dated = StreamState & { readonly createdAt: string }

export const createListedStreams = <State extends Dated, Fact extends { type: string }, Command>(
  store: Store,
  name: OtherKind,
  rules: StreamRules<State, Fact, Command, Effect>,
  codec: t.Decoder<unknown, Fact>,
): ListedStreams<State, Fact, Command> => {
  const hasId = (id: string): boolean => kindOf(id) === name
  const streams = createStreams(store, {
    name,
    hasId,
    rules,
    codec,
    extrasFor: ({ state }) => ({ isBusy: rules.isBusy(state) }),
  })
  return {
    ...streams,
    newId: () => `${name}-${randomUUID()}`,
    list: pipe(
      fromPromise(() => store.keyValues.list('stream')),
      TE.map((all) => all.map(({ key }) => key).filter(hasId)),
      TE.flatMap(TE.traverseSeqArray((id) => recoverFrom('not_found', skip)(streams.read(id)))),
      TE.map((states) =>
        states.filter((it) => it !== null).sort((a, b) => b.createdAt.localeCompare(a.createdAt)),
      ),
    ),
  }
}

/** The ids of the busy streams that are no tasks. */
export const busyOtherStreams = async (store: Store): Promise<readonly string[]> =>
  (await store.keyValues.list('stream')).flatMap(({ key, value }) => (value === 'true' ? key : []))
