// The palette of tasks and actions, and the list of keys.
import type { SearchHit, TaskSummary } from '@baton/shared'
import { call, type Handlers, type Reply } from '../core/index.js'

const TASKS_FOUND = 20
const HITS_FOUND = 12

export interface Model {
  readonly dialog: 'palette' | 'keys' | null
  readonly query: string
  readonly selectedEntry: number
  /** What the server found for `query`, which may be older than the tasks of the side list. */
  readonly found: readonly TaskSummary[]
  readonly hits: readonly SearchHit[]
}

export const init: Model = { dialog: null, query: '', selectedEntry: 0, found: [], hits: [] }

export const entryId = (at: number): string => `palette-${at}`

export const handlers = {
  ChoseDialog: (_, { dialog }: Pick<Model, 'dialog'>) => [{ ...init, dialog }, []],
  TypedQuery: (_, { text }: { text: string }) => [
    { query: text, selectedEntry: 0, found: [], hits: [] },
    text.trim()
      ? [
          call('listTasks', { query: { q: text, limit: TASKS_FOUND } }),
          call('search', { query: { q: text, limit: HITS_FOUND } }),
        ]
      : [],
  ],
  MovedInPalette: (_, { to }: { to: number }) => [
    { selectedEntry: to },
    [{ type: 'Reveal', id: entryId(to) }],
  ],
} satisfies Handlers<Model>

export const onFound = (
  { query }: Model,
  { request, result }: Reply<'listTasks'>,
): Partial<Model> =>
  request.query?.q === query && result._tag === 'Right' ? { found: result.right.items } : {}

export const onHits = ({ query }: Model, { request, result }: Reply<'search'>): Partial<Model> =>
  request.query.q === query && result._tag === 'Right'
    ? { hits: result.right.items.filter(({ kind }) => kind !== 'description') }
    : {}
