import type { RequestOf, Routes } from '@baton/shared'
import {
  call,
  fromResult,
  fromSegment,
  isReply,
  loading,
  mapRemote,
  updateWith,
  valueOf,
} from '../../core/index.js'
import type { Handlers, MsgOf, Remote, ReplyTo, RuntimeMsg, Update } from '../../core/index.js'
import { filtersToSend, noFilters, type Filters } from './filters.js'

export const SEARCH_BOX = 'search-box'

export interface Model {
  readonly text: string
  readonly agent: string
  readonly filters: Filters
  readonly found: Remote<ReplyTo<'search'>>
}

export const init: Model = { text: '', agent: '', filters: noFilters, found: loading }

const queryOf = ({ text, agent, filters }: Model): RequestOf<Routes['search']>['query'] => ({
  q: text,
  ...(agent.trim() && { agent: agent.trim() }),
  ...filtersToSend(filters),
})

const search = (model: Model): Update<Model> => [model, [call('search', { query: queryOf(model) })]]

const handlers = {
  ChangedSearch: (model, { change }: { change: Partial<Model> }) => search({ ...model, ...change }),
  ClickedMore: (model) => [
    {},
    [
      call('search', {
        query: { ...queryOf(model), cursor: valueOf(model.found)?.next ?? undefined },
      }),
    ],
  ],
} satisfies Handlers<Model>

export type Msg = MsgOf<typeof handlers>

export const update = updateWith<Model>(handlers)

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (msg.type === 'Arrived') {
    const text = fromSegment(msg.path.split('/')[2] ?? '').replace(/^q=/, '')
    return [{ ...model, text: model.text || text }, [{ type: 'Focus', id: SEARCH_BOX }]]
  }
  if (msg.type === 'Connected') return search(model)
  if (!isReply(msg, 'search')) return [model, []]
  const { cursor, ...asked } = msg.request.query
  const known = valueOf(model.found)
  if (
    JSON.stringify(asked) !== JSON.stringify(queryOf(model)) ||
    (cursor && cursor !== known?.next)
  )
    return [model, []]
  const earlier = cursor ? (known?.items ?? []) : []
  const found = mapRemote(fromResult(msg.result), (page) => ({
    ...page,
    items: [...earlier, ...page.items],
  }))
  return [{ ...model, found }, []]
}
