// A replay gives each of some landed tasks to each entrant, a few runs at a time, and grades them.
import type { Budget } from '@baton/shared'
import { addUsage, totalTokens, unknownUsage } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import type { OfType } from '../stream/facts.js'
import type { Decision } from '../stream/refusal.js'
import type { Effect, Entry, StreamRules, StreamState } from '../stream/stream.js'
import type { Grade, ReplayFact } from './facts.js'

const RUNS_AT_ONCE = 4
const MINUTE_MS = 60_000

export interface BegunRun {
  readonly budget: Budget
  readonly isSeated: boolean
  readonly grade: Grade | null
}

export interface ReplayState
  extends StreamState, Omit<OfType<ReplayFact, 'ReplayCreated'>, 'type'> {
  readonly createdAt: string
  /** Runs begin in their order, so these are the first ones. */
  readonly begun: readonly BegunRun[]
  readonly baselines: Readonly<Record<number, boolean | null>>
  readonly stopped: string | null
}

const evolve = (
  replay: ReplayState | null,
  { seq, at, fact }: Entry<ReplayFact>,
): ReplayState | null => {
  if (fact.type === 'ReplayCreated')
    return { ...fact, seq, createdAt: at, begun: [], baselines: {}, stopped: null }
  if (!replay) return null
  const changeRun = (run: number, change: Partial<BegunRun>): ReplayState => ({
    ...replay,
    seq,
    begun: replay.begun.map((it, index) => (index === run ? { ...it, ...change } : it)),
  })
  switch (fact.type) {
    case 'RunBegun':
      return {
        ...replay,
        seq,
        begun: [...replay.begun, { budget: fact.budget, isSeated: false, grade: null }],
      }
    case 'RunSeated':
      return changeRun(fact.run, { isSeated: true })
    case 'RunGraded':
      return changeRun(fact.run, { grade: fact.grade })
    case 'BaselineGraded':
      return { ...replay, seq, baselines: { ...replay.baselines, [fact.task]: fact.passes } }
    case 'ReplayStopped':
      return { ...replay, seq, stopped: fact.detail }
  }
}

export const placeOfRun = (
  { entrants }: ReplayState,
  run: number,
): Record<'task' | 'entrant', number> => ({
  task: Math.floor(run / entrants.length),
  entrant: run % entrants.length,
})

const LIMITS = ['maxCostUsd', 'maxTokens', 'maxMinutes'] as const

/** What is left of the replay's budget, but no more than one run may have. Null once any limit is spent. */
const budgetForNextRun = ({ budget, runBudget, begun }: ReplayState): Budget | null => {
  const grades = begun.flatMap(({ grade }) => grade ?? [])
  const usage = grades.map((it) => it.usage).reduce(addUsage, unknownUsage)
  const spent = {
    maxCostUsd: usage.costUsd ?? 0,
    maxTokens: totalTokens(usage) ?? 0,
    maxMinutes: grades.reduce((sum, { workedMs }) => sum + workedMs, 0) / MINUTE_MS,
  }
  const next = { ...runBudget }
  for (const limit of LIMITS) {
    const left = Number(((budget[limit] ?? Infinity) - spent[limit]).toFixed(9))
    if (left <= 0) return null
    if (left < (next[limit] ?? Infinity)) next[limit] = left
  }
  return next
}

/** Runs that share a budget take turns, so that each can be given exactly what is left. */
const nextFact = (replay: ReplayState): ReplayFact | null => {
  const { begun, runIds, budget, stopped } = replay
  const places = LIMITS.some((limit) => budget[limit] !== null) ? 1 : RUNS_AT_ONCE
  if (stopped || begun.length === runIds.length || begun.filter((it) => !it.grade).length >= places)
    return null
  const left = budgetForNextRun(replay)
  return left
    ? { type: 'RunBegun', run: begun.length, budget: left }
    : {
        type: 'ReplayStopped',
        detail: `Its budget was spent after ${begun.length} of ${runIds.length} runs.`,
      }
}

/** `facts`, and then those that follow from them. */
export const withNextRuns = (
  before: ReplayState | null,
  facts: readonly ReplayFact[],
  at: string,
): readonly ReplayFact[] => {
  const replay = facts.reduce((state, fact) => evolve(state, { seq: 0, at, fact }), before)
  const next = replay && nextFact(replay)
  return next ? [...facts, ...withNextRuns(replay, [next], at)] : facts
}

export type ReplayCommand = Exclude<ReplayFact, { type: 'ReplayCreated' | 'RunBegun' }>

const isNews = (replay: ReplayState, fact: ReplayCommand): boolean => {
  switch (fact.type) {
    case 'RunSeated':
      return replay.begun[fact.run]?.isSeated === false
    case 'RunGraded':
      return replay.begun[fact.run]?.grade === null
    case 'BaselineGraded':
      return !(fact.task in replay.baselines)
    case 'ReplayStopped':
      return replay.stopped === null && dueEffects(replay).length > 0
  }
}

const decide = (replay: ReplayState, fact: ReplayCommand, now: string): Decision<ReplayFact> =>
  E.right(isNews(replay, fact) ? withNextRuns(replay, [fact], now) : [])

export type ReplayEffect = Effect &
  (
    | { readonly type: 'MakeRun'; readonly run: number }
    | { readonly type: 'StopRun'; readonly run: number }
    | { readonly type: 'GradeBaseline'; readonly task: number }
  )

const dueEffects = (replay: ReplayState): readonly ReplayEffect[] => {
  const { begun, baselines, stopped } = replay
  const type = stopped ? 'StopRun' : 'MakeRun'
  const open = begun.flatMap(({ grade }, run) =>
    grade ? [] : ({ type, id: `${type}:${run}`, run } as const),
  )
  const graded = begun.flatMap(({ grade }, run) =>
    grade && grade.verdict !== 'stopped' ? placeOfRun(replay, run).task : [],
  )
  const tasks = [...new Set(graded)].filter((task) => !(task in baselines))
  return [
    ...open,
    ...tasks.map((task) => ({ type: 'GradeBaseline', id: `baseline:${task}`, task }) as const),
  ]
}

export const replayStream: StreamRules<ReplayState, ReplayFact, ReplayCommand, ReplayEffect> = {
  decide,
  evolve,
  dueEffects,
  isBusy: (replay) => dueEffects(replay).length > 0,
}
