import * as t from 'io-ts'
import { list, nullable, oneOf, tagged } from '../codec/combinators.js'
import { Timestamp } from '../codec/scalars.js'

export const Status = t.union(
  [
    tagged('pending', {}),
    tagged('planning', { agentName: t.string }),
    tagged('awaiting_input', {
      questionId: t.string,
      questions: list(t.string),
      agentName: nullable(t.string),
    }),
    tagged('planned', {}),
    tagged('active', {}),
    tagged('waiting', {
      reason: t.string,
      detail: nullable(t.string),
      until: nullable(Timestamp),
      permissionId: nullable(t.string),
    }),
    tagged('completed', {}),
    tagged('failed', { message: t.string }),
    tagged('cancelled', {}),
  ],
  'a status',
)
export type Status = t.TypeOf<typeof Status>

export const statusTypes: readonly Status['type'][] = [
  'pending',
  'planning',
  'awaiting_input',
  'planned',
  'active',
  'waiting',
  'completed',
  'failed',
  'cancelled',
]

export const waiting = (reason: string, detail: string, until: string | null = null): Status => ({
  type: 'waiting',
  reason,
  detail,
  until,
  permissionId: null,
})

/** The board's columns. */
export const Lane = oneOf('attention', 'working', 'ready', 'finished')
export type Lane = t.TypeOf<typeof Lane>

export const laneOf = (status: Status): Lane => {
  switch (status.type) {
    case 'awaiting_input':
      return 'attention'
    case 'waiting':
      // A quota pause ends by itself.
      return status.reason === 'quota' ? 'working' : 'attention'
    case 'planning':
    case 'active':
      return 'working'
    case 'pending':
    case 'planned':
      return 'ready'
    case 'completed':
    case 'failed':
    case 'cancelled':
      return 'finished'
  }
}
