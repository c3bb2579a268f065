import type { Race } from '@baton/shared'
import type { EntrantResult } from './facts.js'
import { hasWork, raceStream, type RaceState } from './race-stream.js'

export const toMinutes = (ms: number): number => Math.round(ms / 600) / 100

/** Best first. An entrant belongs to the first tier that holds for it. */
const tiers: readonly (readonly [(result: EntrantResult) => boolean, reason: string])[] = [
  [(it) => it.check === 'passed' && hasWork(it), 'Its work passes the check.'],
  [(it) => it.check === 'passed', 'It changed nothing.'],
  [(it) => it.check === null && hasWork(it), 'Its work was not checked.'],
  [hasWork, 'Its work fails the check.'],
  [(it) => it.ending !== 'deleted', 'It changed nothing.'],
  [() => true, 'Its task was deleted.'],
]

interface Ranked {
  readonly index: number
  readonly reason: string
}

/** By the check, then by the judge. After those, one that finished is ahead, and then the cheaper and the quicker. */
const rank = ({ entrants, results, judged }: RaceState): readonly Ranked[] => {
  const verdicts = judged?.verdicts ?? []
  // A cost that is unknown must not count as none.
  const comparesCosts = Object.values(results).every(({ costUsd }) => costUsd !== null)
  const scored = entrants.flatMap(({ taskId }, index) => {
    const result = results[taskId]
    if (!result) return []
    const tier = tiers.findIndex(([holds]) => holds(result))
    const place = verdicts.findIndex(({ entrant }) => entrant === index)
    const isUnfinished = result.ending === 'unfinished'
    const own = `${tiers[tier]?.[1]}${isUnfinished ? ' Its agent did not finish.' : ''}`
    const cost = comparesCosts ? (result.costUsd ?? 0) : 0
    const scores = [
      tier,
      place < 0 ? verdicts.length : place,
      Number(isUnfinished),
      cost,
      result.workedMs,
    ]
    return { index, scores, reason: verdicts[place]?.reason || own }
  })
  return scored.sort(
    (a, b) => a.scores.map((score, at) => score - (b.scores[at] ?? 0)).find(Boolean) ?? 0,
  )
}

export const toRace = (race: RaceState): Race => {
  const { id, description, repo, base, createdAt, judge, seated, kept, judged, cleared } = race
  const isDecided = kept !== null || !raceStream.isBusy(race)
  const ranking = isDecided ? rank(race) : []
  return {
    id,
    state: isDecided ? 'decided' : 'running',
    description,
    repo,
    commit: base.commit,
    createdAt,
    entrants: race.entrants.map(({ taskId, label }, index) => {
      const result = race.results[taskId]
      const place = ranking.findIndex((it) => it.index === index)
      return {
        taskId,
        label,
        finished: result !== undefined,
        check: result?.check ?? null,
        diffSize: result?.diffSize ?? null,
        costUsd: result?.costUsd ?? null,
        minutes: result ? toMinutes(result.workedMs) : null,
        rank: place < 0 ? null : place + 1,
        reason: ranking[place]?.reason ?? null,
      }
    }),
    judgeTaskId: judge && seated.includes(judge.taskId) ? judge.taskId : null,
    detail: [judged?.problem, cleared?.problem].filter(Boolean).join(' ') || null,
    kept,
  }
}
