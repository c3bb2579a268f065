// The repository's check of a task's own files. A result counts only while the files are those that it saw.
import { CommitId, nullable, Verdict, type CheckResult } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import type { HandoffFact } from '../handoffs/facts.js'
import type { ReviewFact } from '../review/facts.js'
import { reviewRules } from '../review/rules.js'
import { defineFact, type FactsOf, type OfType } from '../stream/facts.js'
import { noObstacle, prepend, refuse, unlessRefused, type Decision } from '../stream/refusal.js'
import type { Effect } from '../stream/stream.js'
import type { Reducers } from '../stream/tables.js'
import type { TaskFact } from '../tasks/facts.js'
import type { TerminalState } from '../terminal/terminal.js'
import type { WorkflowFact } from '../workflows/facts.js'
import { hasWorkUnderWay } from '../workflows/state.js'

export const checkFacts = {
  /** Whether the repository has a check that is to run by itself. */
  AutoCheckSet: defineFact({ enabled: t.boolean }, { internal: true }),

  CheckRequested: defineFact({ automatic: t.boolean }, {}),

  CheckStarted: defineFact(
    { command: t.string, tree: t.string, snapshot: CommitId },
    {
      snapshot: ({ snapshot }) => snapshot,
      history: ({ command }) => ['check_started', { text: command }],
    },
  ),

  CheckEnded: defineFact(
    { verdict: Verdict, detail: nullable(t.string), output: t.string },
    { history: ({ verdict, detail }) => [`check_${verdict}`, { text: detail }] },
  ),

  /** The files are no longer those of the check, or there turned out to be none to run. */
  CheckDropped: defineFact({}, {}),
}

export type CheckFact = FactsOf<typeof checkFacts>
export type CheckStart = Omit<OfType<CheckFact, 'CheckStarted'>, 'type'>
export type CheckEnd = Omit<OfType<CheckFact, 'CheckEnded'>, 'type'>

export interface TaskCheck {
  /** The `seq` of its request. */
  readonly seq: number
  readonly automatic: boolean
  readonly start: CheckStart | null
  readonly end: CheckEnd | null
}

export interface ChecksState extends TerminalState {
  readonly autoCheck: boolean
  /** True from a completion until its check is requested. */
  readonly wantsCheck: boolean
  readonly check: TaskCheck | null
}

export const initialChecks = { autoCheck: false, wantsCheck: false, check: null }

/** The latest check, unless the files have changed since it began. */
export const currentCheck = ({
  check,
  snapshot,
  checkedSnapshot,
}: ChecksState): TaskCheck | null =>
  check?.start && ![snapshot, checkedSnapshot].includes(check.start.snapshot) ? null : check

export const isChecking = ({ check }: ChecksState): boolean => check !== null && check.end === null

const needsCheck = (task: ChecksState): boolean => {
  const hasChanges = task.snapshot !== null && task.measured?.size.count !== 0
  const known = currentCheck(task)
  return task.autoCheck && hasChanges && (!known || known.end?.verdict === 'stopped')
}

export const checkReducers: Reducers<
  ChecksState,
  CheckFact,
  TaskFact | HandoffFact | WorkflowFact | ReviewFact
> = {
  AutoCheckSet: (_, { enabled }) => ({ autoCheck: enabled }),
  CheckRequested: (_, { automatic }, { seq }) => ({
    wantsCheck: false,
    check: { seq, automatic, start: null, end: null },
  }),
  CheckStarted: ({ check }, { type: _, ...start }) => ({ check: check && { ...check, start } }),
  CheckEnded: ({ check }, { type: _, ...end }) => ({ check: check && { ...check, end } }),
  CheckDropped: () => ({ check: null }),

  TaskSettled: (task, { status }) => ({
    wantsCheck: status.type === 'completed' && needsCheck(task),
  }),
  BaseBroughtIn: (task, { conflicts }) => ({
    wantsCheck: task.status.type === 'completed' && conflicts.length === 0 && needsCheck(task),
  }),
  HandoffOpened: () => ({ wantsCheck: false }),
  WorkflowStarted: () => ({ wantsCheck: false }),
  // A copy has run no check, and a file from elsewhere must not be able to claim one.
  Forked: () => initialChecks,
  Imported: () => initialChecks,
}

const isBeingChanged = (task: ChecksState): boolean =>
  hasWorkUnderWay(task) || task.terminal !== null

export const checkCancelled: CheckFact = {
  type: 'CheckEnded',
  verdict: 'stopped',
  detail: 'It was cancelled.',
  output: '',
}

export const advanceChecks = (task: ChecksState): readonly CheckFact[] => {
  if (isChecking(task)) {
    if (task.operation?.operation.type === 'free') return [checkCancelled]
    const isLate = task.check?.start ? !currentCheck(task) : isBeingChanged(task)
    if (isLate) return [{ type: 'CheckDropped' }]
  }
  const isFree = !isBeingChanged(task) && !task.operation
  return task.wantsCheck && isFree ? [{ type: 'CheckRequested', automatic: true }] : []
}

export const obstacleToCheck = (task: ChecksState): string | null => {
  if (isBeingChanged(task)) return 'Its files are still being changed. Try again when that is over.'
  if (task.operation?.operation.type === 'free') return "The task's worktree is being removed."
  return task.snapshot ? null : 'No agent has worked on the task yet.'
}

const fromCheck = (task: ChecksState, checkSeq: number, fact: CheckFact): Decision<CheckFact> =>
  isChecking(task) && task.check?.seq === checkSeq
    ? E.right([fact])
    : refuse('conflict', 'That check is over.')

export const checkRules = {
  SetAutoCheck: (task: ChecksState, { enabled }: { enabled: boolean }): Decision<CheckFact> =>
    E.right(enabled === task.autoCheck ? [] : [{ type: 'AutoCheckSet', enabled }]),

  /** A check that is running already serves for this request too. */
  RequestCheck: (task: ChecksState, { automatic }: { automatic: boolean }): Decision<CheckFact> =>
    isChecking(task)
      ? E.right([])
      : unlessRefused([noObstacle(obstacleToCheck(task))], { type: 'CheckRequested', automatic }),

  StopCheck: (task: ChecksState): Decision<CheckFact> =>
    unlessRefused([noObstacle(isChecking(task) ? null : 'No check is running.')], checkCancelled),

  /** As the rule of `review`. git may have found the files to be another `tree` than the check saw. */
  NoteStanding: (
    task: ChecksState,
    found: { seq: number; unmerged: boolean; unpushed: boolean; tree?: string },
  ): Decision<CheckFact | ReviewFact | HandoffFact> => {
    const seen = task.check?.start?.tree
    const isOutdated = found.seq === task.seq && seen && found.tree && seen !== found.tree
    return prepend(
      isOutdated ? [{ type: 'CheckDropped' } as const] : [],
      reviewRules.NoteStanding(task, found),
    )
  },

  BeginCheck: (
    task: ChecksState,
    command: { checkSeq: number; start: CheckStart },
  ): Decision<CheckFact> =>
    fromCheck(task, command.checkSeq, { type: 'CheckStarted', ...command.start }),

  /** Without `end`, there was no check to run. */
  EndCheck: (
    task: ChecksState,
    { checkSeq, end }: { checkSeq: number; end: CheckEnd | null },
  ): Decision<CheckFact> =>
    fromCheck(task, checkSeq, end ? { type: 'CheckEnded', ...end } : { type: 'CheckDropped' }),
}

export interface RunCheck extends Effect {
  readonly type: 'RunCheck'
  readonly check: TaskCheck
}

export const dueChecks = ({ check }: ChecksState): readonly RunCheck[] =>
  check && !check.end ? [{ type: 'RunCheck', id: `check:${check.seq}`, check }] : []

/** While anything may be writing the files, nobody knows whether a result still holds. */
export const checkView = (task: ChecksState): CheckResult | null => {
  const check = isBeingChanged(task) ? null : currentCheck(task)
  return (
    check && {
      state: check.end?.verdict ?? 'running',
      tree: check.start?.tree ?? null,
      command: check.start?.command ?? null,
      detail: check.end?.detail ?? null,
      output: check.end?.output ?? '',
    }
  )
}
