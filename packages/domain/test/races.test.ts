import { blindOrder, raceStream, readVerdicts, toEntries, toRace } from '@baton/domain'
import { test } from 'uvu'
import * as assert from 'uvu/assert'

const result = (check, count, more = {}) => ({
  ending: 'finished',
  check,
  diffSize: { count, additions: count, deletions: 0 },
  costUsd: 1,
  workedMs: 1000,
  ...more,
})

const raceOf = (...results) => {
  const entrants = results.map((_, at) => ({ taskId: `t${at}`, label: `${at}` }))
  const facts = [
    {
      type: 'RaceCreated',
      id: 'race-1',
      description: 'Job',
      base: { commit: 'c' },
      entrants,
      judge: null,
    },
    ...results.map((it, at) => ({ type: 'EntrantFinished', taskId: `t${at}`, result: it })),
    {
      type: 'ResultsConfirmed',
      results: Object.fromEntries(results.map((it, at) => [`t${at}`, it])),
    },
  ]
  return toEntries(0, facts, '2030-01-01T00:00:00Z').reduce(raceStream.evolve, null)
}

const ranks = (...results) => toRace(raceOf(...results)).entrants.map(({ rank }) => rank)

test('the check comes first, and no change never beats work that passes, however cheap it is', () => {
  const free = { costUsd: 0, workedMs: 1 }
  assert.equal(
    ranks(
      result('passed', 0, free),
      result('failed', 1, free),
      result('passed', 1, { costUsd: 9 }),
      result(null, 1),
    ),
    [2, 4, 1, 3],
  )
})

test('among equals the cheaper wins, unless a cost is unknown', () => {
  const slowAndCheap = result('passed', 1, { costUsd: 0.5, workedMs: 9000 })
  assert.equal(
    [
      ranks(result('passed', 1), slowAndCheap),
      ranks(result('passed', 1, { costUsd: null }), slowAndCheap),
    ],
    [
      [2, 1],
      [1, 2],
    ],
  )
})

test("a judge's last line for each letter counts, and a ranking that leaves one out does not", () => {
  const race = raceOf(result('passed', 1), result('failed', 1), result('passed', 1))
  const [a, b] = blindOrder(race)
  assert.equal([a, b].sort(), [0, 2])
  assert.equal(
    readVerdicts(race, '1. A: at first\r\nOn reflection:\r\n1) **B** — simpler\r\n2) A: longer')
      .verdicts,
    [
      { entrant: b, reason: 'simpler' },
      { entrant: a, reason: 'longer' },
    ],
  )
  const partial = readVerdicts(race, '1. B: simpler')
  assert.equal([partial.verdicts, partial.problem !== null], [[], true])
})

test.run()
