import type { Command, OfType, TaskState, TurnId, TurnMessage } from '@baton/domain'
import type { ActivityWriter } from '../../ports/activity-writer.js'
import type { PermissionReport } from '../permissions/apply-rules.js'

type Note = 'NoteSession' | 'NoteModel' | 'NoteUsage' | 'NoteSilence' | 'NoteGraph' | 'NoteSteer'
type Request = 'StartNode' | 'StopNode' | 'RecordIntent' | 'AskInTurn'
type Withdrawal = 'WithdrawPermission' | 'WithdrawQuestion'
type WithoutTurnId<C> = C extends unknown ? Omit<C, keyof TurnId> : never

/** What a running turn can tell its task. The port adds which turn it is. */
export type TurnReport =
  WithoutTurnId<OfType<Command, Note | Request | Withdrawal>> | PermissionReport

/** The task after a report. */
export interface Receipt {
  readonly handoffCount: number
  readonly isWaiting: boolean
}

export const receiptFor = ({ handoffCount, status }: TaskState): Receipt => ({
  handoffCount,
  isWaiting: status.type === 'waiting' || status.type === 'awaiting_input',
})

/** A running turn's one connection to its task: direct on a server, and over HTTP from a worker. */
export interface TurnPort {
  /** Gives null when the report was refused, or could not be stored. It never rejects. */
  readonly send: (report: TurnReport) => Promise<Receipt | null>
  /** Gives `listener` each message of the turn's inbox, from the first, until the result is called. */
  readonly subscribe: (listener: (message: TurnMessage) => void) => () => void
  readonly activity: ActivityWriter
}
