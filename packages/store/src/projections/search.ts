// Each task's whole description and its title, for the board's search.
import { sql, type Dialect, type Sql } from '../sql/query.js'
import type { Projection } from './projection.js'

/** Each database has its own rules for case, so the text and the words are both normalised here. */
const normalise = (text: string): string => text.normalize('NFC').toLowerCase()

export const search: Projection = {
  name: 'search',
  version: 2,
  key: 'task_id',
  columns: { task_id: 'text', text: 'text' },
  changedBy: ['TaskCreated', 'TaskDescribed', 'TaskRenamed', 'Rewound'],
  toRow: ({ id, description, title }) => [
    id,
    normalise(title ? `${description}\n${title}` : description),
  ],
}

/** The condition that each word is in the task's description or title, or is its id. */
export const hasWords = (dialect: Dialect, taskId: Sql, words: readonly string[]): Sql =>
  sql`EXISTS (SELECT 1 FROM baton.search WHERE search.task_id = ${taskId} AND NOT EXISTS (
    SELECT 1 FROM ${dialect.textList(words.map(normalise))}
    WHERE ${dialect.indexOf(sql`search.text`, sql`value`)} = 0 AND search.task_id != value))`
