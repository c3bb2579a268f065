// The rules of bisecting, spending, searching and replaying.
import {
  authorshipNote,
  distinctTurns,
  evolve,
  findWords,
  gramsOf,
  gramsToLookUp,
  nextMove,
  replayStream,
  spendingBy,
  spendingOf,
  toEntries,
  toReplay,
  withNextRuns,
  wordsOf,
} from '@baton/domain'
import { noBudget, spendingCsv, unknownUsage } from '@baton/shared/internal'
import * as S from '@baton/testkit/story'
import fc from 'fast-check'
import { test } from 'uvu'
import * as assert from 'uvu/assert'

const SEEDED = { seed: 20, numRuns: 100 }
const NOW = '2030-01-01T00:00:00.000Z'

const version = (commit, parents, type = 'handoff') => ({
  commit: `${commit}`,
  parents: parents.map(String),
  author: { type, index: commit },
})
const inLine = (length) => [
  version(0, [], 'base'),
  ...Array.from({ length }, (_, at) => version(at + 1, [at])),
]

const bisect = (versions, resultOn) => {
  const trees = new Map(versions.map(({ commit }) => [commit, commit]))
  for (const runs = []; ;) {
    const move = nextMove(versions, trees, runs)
    if (move.type === 'end') return { found: move.culprit ?? move.reason, runs: runs.length }
    runs.push({
      tree: move.tree,
      result: resultOn(Number(move.tree), runs.length),
      detail: '',
      output: '',
    })
  }
}
const failsIf = (isBad) => (commit, run) => (isBad(commit, run) ? 'failed' : 'passed')

test('a bisect finds any handoff of n in about log2(n) + 2 runs', () => {
  const property = fc.property(fc.integer({ min: 1, max: 70 }), fc.nat(), (length, pick) => {
    const bad = 1 + (pick % length)
    const { found, runs } = bisect(
      inLine(length),
      failsIf((commit) => commit >= bad),
    )
    assert.is(found, bad)
    assert.ok(runs <= Math.ceil(Math.log2(length + 1)) + 2 + Number(bad === length))
  })
  fc.assert(property, SEEDED)
})

test('it says when nothing can be found, and looks inside parallel work', () => {
  const parallel = [
    ...inLine(2),
    version(3, [1]),
    version(4, [3]),
    version(5, [2, 4], 'merge'),
    version(6, [5]),
  ]
  assert.equal(
    [
      bisect(inLine(8), () => 'passed'),
      bisect(inLine(8), () => 'failed'),
      bisect(
        inLine(8),
        failsIf((_, run) => run % 2 === 0),
      ),
      bisect(
        inLine(8),
        failsIf((_, run) => run < 2),
      ),
      bisect(inLine(8), (commit) => (commit === 4 ? 'skipped' : commit < 6 ? 'passed' : 'failed')),
      bisect(
        parallel,
        failsIf((commit) => commit >= 3),
      ),
      bisect(
        parallel,
        failsIf((commit) => commit === 2 || commit >= 5),
      ),
      bisect(
        parallel,
        failsIf((commit) => commit >= 5),
      ),
    ].map(({ found }) => found),
    ['passes_now', 'failed_from_start', 'flaky', 'flaky', 6, 3, 2, 'parallel_merge'],
  )
})

test('files with conflict markers are not tried', () => {
  const versions = inLine(4).with(2, { ...version(2, [1], 'update'), hasConflicts: true })
  assert.is(
    bisect(
      versions,
      failsIf((commit) => commit === 2 || commit === 4),
    ).found,
    4,
  )
})

test('work that was rewound before a landing has not landed, whatever is rewound later', () => {
  const costs = (costUsd) =>
    S.turn('Done', {
      during: [S.report()],
      files: S.commit(costUsd),
      usage: { ...unknownUsage, costUsd },
    })
  const { state } = S.story(
    S.start('lead'),
    S.createWorktree,
    costs(1),
    S.message('More'),
    costs(2),
    S.rewindTo(1),
  )
  const later = [
    { type: 'MergeEnded', branch: 'main', commit: S.commit(9), error: null },
    { type: 'Rewound', handoffIndex: 0, snapshot: S.commit(7), kept: S.commit(8), diffSize: null },
  ]
  const { turns } = spendingOf(toEntries(state.seq, later, NOW).reduce(evolve, state))
  assert.equal(
    turns.map(({ fate }) => fate),
    ['landed', 'thrown_away'],
  )
})

test('a text has the grams of any part of it, and the snippet marks the match', () => {
  const text = fc.string({ unit: fc.constantFrom(...'aBéÉΣς請求ガｶﬁİ😀_ \n'), minLength: 1 })
  const property = fc.property(text, fc.nat(), fc.nat(), (whole, from, length) => {
    const characters = [...whole]
    const words = wordsOf(
      characters
        .slice(from % characters.length)
        .slice(0, 1 + (length % 9))
        .join(''),
    )
    const indexed = new Set(gramsOf(wordsOf(whole)))
    assert.ok(gramsToLookUp(words).every((gram) => indexed.has(gram)) && findWords(whole, words))
  })
  fc.assert(property, SEEDED)
  assert.equal(findWords('first\nthe ﬁne Re\u0301sume\u0301 here\nlast', wordsOf('RÉSUMÉ')), {
    snippet: 'the ﬁne Re\u0301sume\u0301 here',
    start: 8,
    end: 16,
  })
})

test('rewound work is thrown away and still counts, and a fork adds only its own turns', () => {
  const costs = (costUsd, files) =>
    S.turn('Done', {
      during: [S.report()],
      files: S.commit(files),
      usage: { ...unknownUsage, costUsd },
    })
  const twice = S.steps(
    S.start('lead'),
    S.createWorktree,
    costs(0.1, 1),
    S.message('More'),
    costs(0.2, 2),
  )
  const tasks = [
    S.story(twice, S.rewindTo(1)),
    S.story(twice, S.forkAt(1), S.createWorktree, costs(null, 3)),
  ]
  const [row] = spendingBy(
    'agent',
    distinctTurns(tasks.map(({ state }) => spendingOf(state))),
    String,
  )
  assert.equal(
    [row.handoffs, row.costUsd, row.thrownAwayUsd, row.turnsWithoutCost],
    [3, 0.3, 0.2, 1],
  )
  assert.match(
    spendingCsv([{ ...row, key: '=1+"x",y', costUsd: null }]),
    `\n"'=1+""x"",y",3,unknown,unknown,unknown,`,
  )
})

test('runs that share a budget take turns, each gets what is left, and the rest are not begun', () => {
  const created = {
    type: 'ReplayCreated',
    tasks: [{}, {}],
    entrants: [{}, {}],
    runIds: [...'abcd'],
    runBudget: noBudget,
  }
  const apply = (state, facts) =>
    toEntries(state?.seq ?? 0, facts, NOW).reduce(replayStream.evolve, state)
  const begin = (budget) =>
    apply(null, withNextRuns(null, [{ ...created, budget: { ...noBudget, ...budget } }], NOW))
  const grade = {
    verdict: 'passed',
    detail: '',
    usage: { ...unknownUsage, costUsd: 0.6 },
    costIncomplete: false,
    workedMs: 0,
  }
  const spent = [0, 1].reduce(
    (state, run) =>
      apply(state, replayStream.decide(state, { type: 'RunGraded', run, grade }, NOW).right),
    begin({ maxCostUsd: 1 }),
  )
  assert.equal(
    [
      begin({}).begun.length,
      spent.begun.map(({ budget }) => budget.maxCostUsd),
      toReplay(spent).runs.map(({ state }) => state),
    ],
    [4, [1, 0.4], ['passed', 'passed', 'stopped', 'stopped']],
  )
})

test('a note gives lines as ranges, and quotes a path with a space', () => {
  const author = { taskId: 't', handoffIndex: 0, tool: 'claude', conversation: 'c', model: null }
  const lines = [3, 4, 5, 9, 11, 12].map((line) => ({ path: 'read me.md', line, author }))
  assert.match(
    authorshipNote('c0', lines, () => 'f'.repeat(64)),
    /^"read me.md"\n {2}s_f{14}::t_f{14} 3-5,9,11-12\n---\n\{/,
  )
})

test.run()
