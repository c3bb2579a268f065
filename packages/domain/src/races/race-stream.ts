// A race gives one job to several tasks, waits until each is at rest and checked, and ranks them.
import * as E from 'fp-ts/lib/Either.js'
import type { OfType } from '../stream/facts.js'
import { refuse, type Decision } from '../stream/refusal.js'
import type { Effect, Entry, StreamRules, StreamState } from '../stream/stream.js'
import type { EntrantResult, RaceFact, Seat } from './facts.js'

type Fields<Type> = Omit<OfType<RaceFact, Type>, 'type'>

export interface RaceState extends StreamState, Fields<'RaceCreated'> {
  readonly createdAt: string
  /** The ids of the tasks that have been made. */
  readonly seated: readonly string[]
  readonly results: Readonly<Record<string, EntrantResult>>
  readonly isConfirmed: boolean
  readonly judged: Fields<'RaceJudged'> | null
  readonly kept: string | null
  readonly cleared: Fields<'OthersCleared'> | null
}

const evolve = (race: RaceState | null, { seq, at, fact }: Entry<RaceFact>): RaceState | null => {
  if (fact.type === 'RaceCreated')
    return {
      ...fact,
      seq,
      createdAt: at,
      seated: [],
      results: {},
      isConfirmed: false,
      judged: null,
      kept: null,
      cleared: null,
    }
  if (!race) return null
  switch (fact.type) {
    case 'SeatTaken':
      return { ...race, seq, seated: [...race.seated, fact.taskId] }
    case 'EntrantFinished':
      return { ...race, seq, results: { ...race.results, [fact.taskId]: fact.result } }
    case 'ResultsConfirmed':
      return { ...race, seq, results: fact.results, isConfirmed: true }
    case 'RaceJudged':
      return { ...race, seq, judged: fact }
    case 'EntrantKept':
      return { ...race, seq, kept: fact.taskId }
    case 'OthersCleared':
      return { ...race, seq, cleared: fact }
  }
}

/** A race has no consequences to work out, so each command is the fact that it asks for. */
export type RaceCommand = Exclude<RaceFact, { type: 'RaceCreated' }>

const decide = (race: RaceState, fact: RaceCommand): Decision<RaceFact> => {
  const once = (isKnown: boolean): Decision<RaceFact> => E.right(isKnown ? [] : [fact])
  switch (fact.type) {
    case 'SeatTaken':
      return once(race.seated.includes(fact.taskId))
    case 'EntrantFinished':
      return once(fact.taskId in race.results || race.kept !== null)
    case 'ResultsConfirmed':
      return once(race.isConfirmed || race.kept !== null)
    case 'RaceJudged':
      return once(race.judged !== null || race.kept !== null)
    case 'OthersCleared':
      return once(race.cleared !== null)
    case 'EntrantKept':
      if (!race.entrants.some(({ taskId }) => taskId === fact.taskId))
        return refuse('unusable', `The task ${fact.taskId} is not an entrant of this race.`)
      return race.kept === null || race.kept === fact.taskId
        ? once(race.kept !== null)
        : refuse('conflict', 'Another entrant has been kept already.')
  }
}

export const hasWork = (result?: EntrantResult): boolean => (result?.diffSize?.count ?? 0) > 0

/** The indexes of the entrants that a judge ranks: those with work that passes, or all with work if none was checked. */
export const finalists = ({ entrants, results }: RaceState): readonly number[] => {
  const isUnchecked = Object.values(results).every(({ check }) => check === null)
  return entrants.flatMap(({ taskId }, index) =>
    hasWork(results[taskId]) && (isUnchecked || results[taskId]?.check === 'passed') ? index : [],
  )
}

export type RaceEffect = Effect &
  (
    | { readonly type: 'RunEntrant'; readonly seat: Seat }
    | { readonly type: 'RunJudge'; readonly seat: Seat }
    | { readonly type: 'ConfirmResults' }
    | { readonly type: 'ClearOthers' }
  )

const dueEffects = (race: RaceState): readonly RaceEffect[] => {
  if (race.kept) return race.cleared ? [] : [{ type: 'ClearOthers', id: 'clear' }]
  const running = race.entrants.filter(({ taskId }) => !(taskId in race.results))
  if (running.length > 0)
    return running.map((seat) => ({ type: 'RunEntrant', id: seat.taskId, seat }))
  if (!race.isConfirmed) return [{ type: 'ConfirmResults', id: 'confirm' }]
  return race.judge && !race.judged && finalists(race).length > 1
    ? [{ type: 'RunJudge', id: 'judge', seat: race.judge }]
    : []
}

export const raceStream: StreamRules<RaceState, RaceFact, RaceCommand, RaceEffect> = {
  decide,
  evolve,
  dueEffects,
  isBusy: (race) => dueEffects(race).length > 0,
}
