import type { Routes } from '@baton/shared'
import type { BodyOf, ParamsOf, QueryOf, ReplyOf, Route } from '@baton/shared/internal'
import type { KeyedRequest } from '@baton/store'
import type { Outcome } from '../runtime/outcome.js'

/** A request that its route's codecs have accepted. */
export interface Call<R extends Route> {
  readonly params: ParamsOf<R>
  readonly query: QueryOf<R>
  readonly body: BodyOf<R>
  /** To be committed with the request's facts, when it has an Idempotency-Key. */
  readonly request?: KeyedRequest
}

export type Handler<R extends Route> = (call: Call<R>) => Promise<Outcome<ReplyOf<R>>>

export type Handlers = { readonly [Name in keyof Routes]: Handler<Routes[Name]> }

/** What the server was started with. */
export interface ServerFacts {
  readonly version: string
  readonly demo: boolean
  readonly repo: string | null
  readonly dataDir: string
  readonly maxAgents: number
}

export const DEFAULT_PAGE_ITEMS = 200
