import { groupings, spendingCsv, type Grouping } from '@baton/shared/internal'
import { call, fromResult, isReply, loading, updateWith, valueOf } from '../../core/index.js'
import type { Cmd, Handlers, MsgOf, Remote, ReplyTo, RuntimeMsg, Update } from '../../core/index.js'
import { filtersToSend, noFilters, type Filters } from '../search/filters.js'

export interface Model {
  readonly filters: Filters
  readonly spent: Readonly<Record<Grouping, Remote<ReplyTo<'usage'>>>>
}

export const init: Model = {
  filters: noFilters,
  spent: { day: loading, repo: loading, agent: loading, model: loading },
}

const load = (filters: Filters): readonly Cmd[] =>
  groupings.map((by) => call('usage', { query: { by, ...filtersToSend(filters) } }))

const handlers = {
  ChangedFilters: (_, { filters }: { filters: Filters }) => [{ filters }, load(filters)],
  ClickedCsv: ({ spent }, { by }: { by: Grouping }) => {
    // The mark tells a spreadsheet that the file is UTF-8.
    const text = `\ufeff${spendingCsv(valueOf(spent[by])?.items ?? [])}`
    return [{}, [{ type: 'SaveFile', filename: `baton-spending-by-${by}.csv`, text }]]
  },
} satisfies Handlers<Model>

export type Msg = MsgOf<typeof handlers>

export const update = updateWith<Model>(handlers)

export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (msg.type === 'Connected') return [model, load(model.filters)]
  if (!isReply(msg, 'usage')) return [model, []]
  const { by = 'day', ...asked } = msg.request.query ?? {}
  const isCurrent = JSON.stringify(asked) === JSON.stringify(filtersToSend(model.filters))
  return [
    isCurrent ? { ...model, spent: { ...model.spent, [by]: fromResult(msg.result) } } : model,
    [],
  ]
}
