import * as t from 'io-ts'
import { list, nullable, oneOf, optionals, tagged } from '../codec/combinators.js'
import { Timestamp } from '../codec/scalars.js'

const Waiting = tagged('waiting', {
  reason: t.string,
  detail: nullable(t.string),
  until: nullable(Timestamp),
  permissionId: nullable(t.string),
})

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
    // `needsUser` marks a wait for other tasks that will not end by itself.
    t.intersection([Waiting, optionals({ needsUser: t.boolean })], 'an object'),
    tagged('completed', {}),
    tagged('failed', { message: t.string }),
    tagged('cancelled', {}),
  ],
  'a status',
)
export type Status = t.TypeOf<typeof Status>

export const statusTypes = Status.types.map(
  (codec) => ('types' in codec ? Waiting : codec).type.type.props.type.value,
)

type Waiting = t.TypeOf<typeof Waiting>

export const waiting = (reason: string, detail: string, until: string | null = null): Waiting => ({
  type: 'waiting',
  reason,
  detail,
  until,
  permissionId: null,
})

/** The board's columns. */
export const Lane = oneOf('attention', 'working', 'ready', 'finished')
export type Lane = t.TypeOf<typeof Lane>

const endsByItself = ({ reason, needsUser }: Extract<Status, Waiting>): boolean =>
  reason === 'quota' || (reason === 'dependency' && !needsUser)

export const laneOf = (status: Status): Lane => {
  switch (status.type) {
    case 'awaiting_input':
      return 'attention'
    case 'waiting':
      return endsByItself(status) ? 'working' : 'attention'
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

/** What the user can ask of a task. A message is always accepted. */
export type UserAction =
  | 'plan'
  | 'start'
  | 'answer'
  | 'resume'
  | 'complete'
  | 'cancel'
  | 'delete'
  | 'merge'
  | 'push'
  | 'land'
  | 'update'

/** The agent has replied or is blocked, the user has interrupted or rewound it, or its work cannot land or be followed up. */
const waitsForMessage = (status: Status): boolean =>
  status.type === 'waiting' &&
  ['no_report', 'blocked', 'stopped', 'rewound', 'landing', 'pull_request'].includes(status.reason)

/** Whether the work is over unless the user asks for more. */
export const hasEnded = (status: Status): boolean =>
  laneOf(status) === 'finished' || waitsForMessage(status)

/** What each status allows. The server refuses the rest, and the page does not offer it. */
export const allows = (
  { status, operation }: { readonly status: Status; readonly operation?: string | null },
  action: UserAction,
): boolean => {
  const lane = laneOf(status)
  const stopped = status.type === 'failed' || status.type === 'cancelled'
  const isAttached = status.type === 'waiting' && status.reason === 'attached'
  switch (action) {
    case 'plan':
      return lane === 'ready' || stopped
    case 'start':
    case 'delete':
    case 'merge':
    case 'push':
    case 'land':
    case 'update':
      return lane === 'ready' || hasEnded(status)
    case 'answer':
      return status.type === 'awaiting_input'
    case 'resume':
      return stopped || (status.type === 'waiting' && status.reason !== 'permission' && !isAttached)
    case 'complete':
      return status.type === 'waiting' && !isAttached
    case 'cancel':
      return (lane !== 'finished' && !isAttached) || Boolean(operation)
  }
}
