// The routes that ask the record: why, bisect, search, spending and replays.
import * as t from 'io-ts'
import { fields, list, nullable, oneOf, optionals, refine, struct } from '../codec/combinators.js'
import { Count, fromQuery, PositiveCount, Text } from '../codec/scalars.js'
import { entrantsFrom } from '../records/race.js'
import { MAX_REPLAYED_TASKS, Replay } from '../records/replay.js'
import { SearchHit } from '../records/search.js'
import { Grouping, SpendingRow } from '../records/spending.js'
import { Task } from '../records/task.js'
import { Blame, Why } from '../records/why.js'
import { pageFields, paging, route } from './route.js'
import { access, action, budget } from './task-fields.js'

const isMoment = (text: string): boolean =>
  /^\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?$/.test(text) &&
  !Number.isNaN(Date.parse(text)) &&
  new Date(text.slice(0, 10)).toISOString().startsWith(text.slice(0, 10))

const Moment = refine(
  t.string,
  'a day such as 2031-05-17, or an ISO 8601 time with its zone',
  isMoment,
)

/** Both ends are included. Days are those of `timeZone`, which by default is the server's. */
const period = { from: Moment, to: Moment, timeZone: Text }

/** A file is read at `rev`, or else as it is in the checkout. With `taskId` it is one side of that task's diff. */
const filePlace = {
  repo: Text,
  rev: Text,
  taskId: Text,
  side: oneOf('old', 'new'),
  handoffIndex: fromQuery(Count),
  unmerged: fromQuery(t.boolean),
  into: Text,
  since: Text,
}

const TaskIds = refine(
  list(Text),
  `a list of 1 to ${MAX_REPLAYED_TASKS} ids`,
  ({ length }) => length > 0 && length <= MAX_REPLAYED_TASKS,
  { minItems: 1, maxItems: MAX_REPLAYED_TASKS },
)

export const recordRoutes = {
  why: route('GET', '/why', 'Find the handoff that wrote a line', {
    query: fields({ path: Text, line: fromQuery(PositiveCount) }, filePlace),
    reply: Why,
  }),
  blame: route('GET', '/blame', "Read a file with each line's origin", {
    query: fields({ path: Text }, filePlace),
    reply: Blame,
  }),
  writeNotes: route('POST', '/notes', "Write authorship notes for Baton's commits", {
    // `rev` is a commit or a range, as git log takes it.
    body: optionals({ repo: nullable(Text), rev: nullable(Text) }),
    reply: struct({
      written: list(t.string),
      skipped: list(struct({ commit: t.string, reason: t.string })),
    }),
  }),

  bisectTask: action('/tasks/:id/bisect', 'Find the handoff after which a command first fails', {
    command: nullable(Text),
  }),
  stopBisect: route('DELETE', '/tasks/:id/bisect', 'Stop that search', { reply: Task }),

  search: route('GET', '/search', "Search all tasks' records, newest first", {
    query: fields({ q: t.string }, { repo: Text, agent: Text, ...period, ...paging }),
    // `complete` is false while older tasks are still being indexed.
    reply: struct({ ...pageFields(SearchHit), complete: t.boolean }),
  }),

  usage: route('GET', '/usage', 'Add up what was spent', {
    query: optionals({ by: Grouping, repo: Text, ...period }),
    reply: struct({ ...pageFields(SpendingRow), total: SpendingRow }),
  }),

  createReplay: route('POST', '/replays', 'Give landed tasks to entrants again, and grade them', {
    body: fields({ taskIds: TaskIds, entrants: entrantsFrom(1) }, { budget, ...access }),
    reply: Replay,
    status: 201,
  }),
  listReplays: route('GET', '/replays', 'List the replays, newest first', {
    reply: struct({ items: list(Replay) }),
  }),
  getReplay: route('GET', '/replays/:id', 'Read a replay', { reply: Replay }),
  cancelReplay: route('POST', '/replays/:id/cancel', 'Stop a replay. Its grades stay', {
    reply: Replay,
  }),
  deleteReplay: route('DELETE', '/replays/:id', 'Delete a replay with its runs', {
    reply: struct({ id: t.string }),
  }),
} as const
