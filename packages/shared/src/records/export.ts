import * as t from 'io-ts'
import { described, list, nullable, refine, struct } from '../codec/combinators.js'
import { Count, PositiveCount, Timestamp } from '../codec/scalars.js'
import { HistoryEvent, PhaseEvent } from './events.js'
import { Task } from './task.js'

const isBase64 = (text: string): boolean => text.length % 4 === 0 && !/[^A-Za-z0-9+/=]/.test(text)

const Base64 = refine(t.string, 'base64', isBase64, { contentEncoding: 'base64' })

/** A task's whole record. `task` and `history` are for readers, and an import checks `facts` against them. */
export const TaskExport = struct({
  format: PositiveCount,
  task: Task,
  history: list(HistoryEvent),
  facts: list(struct({ seq: PositiveCount, at: Timestamp, fact: t.UnknownRecord })),
  activityCount: Count,
  activity: list(PhaseEvent),
  attachments: list(struct({ filename: t.string, base64: Base64 })),
  snapshots: described(nullable(Base64), 'A git pack of what the snapshots add to the base.'),
})
export type TaskExport = t.TypeOf<typeof TaskExport>
