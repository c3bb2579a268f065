import {
  Count,
  list,
  nullable,
  QuestionOptions,
  struct,
  tagged,
  withDefault,
} from '@baton/shared/internal'
import * as t from 'io-ts'

export const Signal = struct({ type: t.string, message: nullable(t.string), data: t.unknown })

const step = Count
/** The step that a subgraph runs in. Null for the workflow itself. */
const parent = nullable(Count)

/** What the executor writes as a workflow runs, and replays to find its place. It is stored. */
export const JournalRecord = t.union([
  tagged('RunBegan', { parent, state: t.UnknownRecord }),
  tagged('StepStarted', {
    step,
    parent,
    nodeId: t.string,
    phaseName: nullable(t.string),
    phaseIcon: t.string,
  }),
  tagged('StepFinished', {
    step,
    update: t.UnknownRecord,
    next: list(t.string),
    signals: list(Signal),
    message: nullable(t.string),
    warning: nullable(t.string),
  }),
  tagged('StepFailed', { step, error: t.string }),
  tagged('Noted', { step, key: t.string, value: t.unknown }),
  tagged('Asked', {
    step,
    key: t.string,
    questions: list(t.string),
    options: withDefault(list(QuestionOptions), []),
  }),
  tagged('Answered', { step, key: t.string, answers: list(t.string) }),
  tagged('RunEnded', { error: nullable(t.string) }),
])
export type JournalRecord = t.TypeOf<typeof JournalRecord>

export type RecordOf<T extends JournalRecord['type']> = Extract<JournalRecord, { type: T }>
