// A task's latest bisect. Each run is a fact, so a restart goes on where it was.
import {
  commandText,
  BisectReason,
  CommitId,
  Count,
  nullable,
  oneOf,
  type Bisect,
} from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { obstacleToCheck, type ChecksState } from '../checks/checks.js'
import { defineFact, type FactsOf, type OfType } from '../stream/facts.js'
import { noObstacle, refuse, unlessRefused, type Decision } from '../stream/refusal.js'
import type { Effect } from '../stream/stream.js'
import type { Reducers } from '../stream/tables.js'
import type { TaskFact } from '../tasks/facts.js'

export const bisectFacts = {
  /** `command` is a line for the shell, or a list of arguments. `snapshot` has the files on which it fails. */
  BisectStarted: defineFact(
    { command: t.union([t.string, t.readonlyArray(t.string)]), snapshot: CommitId },
    {
      snapshot: ({ snapshot }) => snapshot,
      history: ({ command }) => ['bisect_started', { text: commandText(command) }],
    },
  ),

  BisectRan: defineFact(
    {
      tree: t.string,
      result: oneOf('passed', 'failed', 'skipped'),
      detail: t.string,
      output: t.string,
    },
    {},
  ),

  BisectEnded: defineFact(
    {
      culprit: nullable(Count),
      reason: nullable(BisectReason),
      detail: t.string,
      output: t.string,
    },
    { history: ({ culprit, detail }) => ['bisect_ended', { culprit, text: detail }] },
  ),
}

export type BisectFact = FactsOf<typeof bisectFacts>
type Fields<Type> = Omit<OfType<BisectFact, Type>, 'type'>
export type BisectRun = Fields<'BisectRan'>
export type BisectEnd = Fields<'BisectEnded'>

export interface TaskBisect extends Fields<'BisectStarted'> {
  /** The `seq` of its start. */
  readonly seq: number
  readonly runs: readonly BisectRun[]
  readonly end: BisectEnd | null
}

export interface BisectState extends ChecksState {
  readonly bisect: TaskBisect | null
}

export const bisectReducers: Reducers<BisectState, BisectFact, TaskFact> = {
  BisectStarted: (_, { command, snapshot }, { seq }) => ({
    bisect: { command, snapshot, seq, runs: [], end: null },
  }),
  BisectRan: ({ bisect }, { type: _, ...run }) => ({
    bisect: bisect && { ...bisect, runs: [...bisect.runs, run] },
  }),
  BisectEnded: ({ bisect }, { type: _, ...end }) => ({ bisect: bisect && { ...bisect, end } }),
  // A file from elsewhere must not be able to have a command run.
  Forked: () => ({ bisect: null }),
  Imported: () => ({ bisect: null }),
}

export const isBisecting = ({ bisect }: BisectState): boolean => bisect !== null && !bisect.end

export const bisectCancelled: BisectFact = {
  type: 'BisectEnded',
  culprit: null,
  reason: 'stopped',
  detail: 'It was cancelled.',
  output: '',
}

export const advanceBisect = (task: BisectState): readonly BisectFact[] =>
  isBisecting(task) && task.operation?.operation.type === 'free' ? [bisectCancelled] : []

export const obstacleToBisect = (task: BisectState): string | null =>
  isBisecting(task)
    ? 'A bisect is running already. Wait for it, or stop it.'
    : obstacleToCheck(task)

export const bisectRules = {
  StartBisect: (
    task: BisectState,
    { command, snapshot }: Fields<'BisectStarted'>,
  ): Decision<BisectFact> =>
    unlessRefused([noObstacle(obstacleToBisect(task))], {
      type: 'BisectStarted',
      command,
      snapshot,
    }),

  StopBisect: (task: BisectState): Decision<BisectFact> =>
    unlessRefused(
      [noObstacle(isBisecting(task) ? null : 'No bisect is running.')],
      bisectCancelled,
    ),

  NoteBisect: (
    task: BisectState,
    {
      bisectSeq,
      fact,
    }: { bisectSeq: number; fact: OfType<BisectFact, 'BisectRan' | 'BisectEnded'> },
  ): Decision<BisectFact> =>
    isBisecting(task) && task.bisect?.seq === bisectSeq
      ? E.right([fact])
      : refuse('conflict', 'That bisect is over.'),
}

export interface BisectStep extends Effect {
  readonly type: 'BisectStep'
  readonly bisect: TaskBisect
}

export const dueBisectSteps = ({ bisect }: BisectState): readonly BisectStep[] =>
  bisect && !bisect.end
    ? [{ type: 'BisectStep', id: `bisect:${bisect.seq}:${bisect.runs.length}`, bisect }]
    : []

export const bisectView = ({ bisect }: BisectState): Bisect | null => {
  if (!bisect) return null
  const { command, runs, end } = bisect
  return {
    state: !end ? 'running' : end.culprit === null ? 'not_found' : 'found',
    command: commandText(command),
    handoffIndex: end?.culprit ?? null,
    runs: runs.length,
    reason: end?.reason ?? null,
    detail: end?.detail ?? null,
    output: end?.output ?? '',
  }
}
