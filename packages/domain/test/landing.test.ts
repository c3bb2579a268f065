import { placeInQueue, tasksAhead } from '@baton/domain'
import * as S from '@baton/testkit/story'
import * as E from 'fp-ts/lib/Either.js'
import { test } from 'uvu'
import * as assert from 'uvu/assert'

const { commit, send, steps, story } = S

const changed = { count: 1, additions: 1, deletions: 0, files: [] }
const works = (files) => S.turn('Done', { during: [S.report()], files, changed })
const completed = (fields) => steps(S.start('lead', fields), S.createWorktree, works(commit(1)))

const options = {
  into: null,
  from: null,
  anyway: false,
  expectTree: null,
  message: 'm',
  repairs: 1,
  noVerify: false,
}
const inOperation = (command) => (world) =>
  send({ ...command, operationSeq: world.state.operation.seq })(world)
const inAttempt = (command) => (world) =>
  send({ ...command, attemptSeq: world.state.landing.attempt.seq })(world)
const joined = inOperation({ type: 'JoinQueue', options, branch: 'main', snapshot: commit(1) })
const joins = steps(
  send({ type: 'RequestOperation', operation: { type: 'queue', ...options }, request: null }),
  joined,
)
const placed =
  (turn, parent, position = 1) =>
  (world) =>
    send({
      type: 'NotePlace',
      entrySeq: world.state.landing.entry.seq,
      place: { position, turn, parent },
    })(world)
const notes = (fact) => inAttempt({ type: 'NoteAttempt', fact })
const prepared = notes({ type: 'LandingPrepared', commit: commit('c') })
const passes = notes({ type: 'LandingPassed', command: 'test' })
const setBack = (cause) =>
  notes({
    type: 'LandingSetBack',
    setback: { cause, detail: 'It broke.', files: [], output: 'Expected 2' },
  })
const moves = inAttempt({ type: 'MoveBranch' })
const ends = (refusal = null) => inOperation({ type: 'EndOperation', refusal })
const updated = inOperation({
  type: 'EndUpdate',
  fact: null,
  news: { branch: 'main', commits: ['abc Other'], conflicts: [] },
  recipient: E.right(S.agent('lead')),
})
const queued = steps(completed(), joins)
const stepsDue = ({ effects }) =>
  effects.map(({ type }) => type).filter((type) => type !== 'WatchQueue')

test('the branch moves only for a commit that has passed, on the tip, with nobody ahead', () => {
  const tried = [
    [placed('next', commit(0)), prepared],
    [placed('behind', commit(0)), prepared, passes],
    [placed('next', commit(0)), prepared, passes, placed('next', commit(2))],
    [placed('next', commit(0)), prepared, setBack('check')],
  ].map((before) => story(queued, ...before, moves).refusal?.kind)
  assert.equal(tried, Array(4).fill('conflict'))
  const { task } = story(
    queued,
    placed('behind', commit(0), 2),
    prepared,
    passes,
    placed('next', commit(0)),
    moves,
    ends(),
  )
  assert.equal(
    [task.landing.state, task.landing.commit, task.landing.checked, task.unmerged, task.busy],
    ['landed', commit('c'), true, false, false],
  )
})

test('a failure counts only on the tip, and only once the base is known to be green', () => {
  const failed = steps(queued, placed('behind', commit(2), 2), prepared, setBack('check'))
  assert.equal(
    [stepsDue(story(failed)), stepsDue(story(failed, placed('next', commit(0))))],
    [[], ['PrepareLanding']],
  )
  const next = steps(failed, placed('next', commit(2)))
  assert.equal(stepsDue(story(next)), ['CheckBase'])
  const red = story(next, notes({ type: 'LandingHeld', reason: 'red_base', detail: 'Red.' }))
  assert.equal([red.status, red.chain.length, stepsDue(red)], ['landing', 1, []])
  const { request, task } = story(next, notes({ type: 'BaseFoundGreen' }), updated)
  assert.match(request.prompt, /It broke[^]*Expected 2[^]*abc Other/)
  assert.is(task.landing.state, 'repairing')
})

test('a message that a budget holds back keeps the task out of the queue, which it would block', () => {
  const { refusal, task } = story(
    completed({ budget: { maxHandoffs: 1 } }),
    send({ type: 'RequestOperation', operation: { type: 'queue', ...options }, request: null }),
    S.message('One more thing'),
    joined,
  )
  assert.equal([refusal.kind, task.status.reason, task.landing], ['conflict', 'budget', null])
})

test('while its branch moves, a task cannot be started with a new plan to land', () => {
  const moving = steps(queued, placed('next', commit(0)), prepared, passes, moves)
  const again = S.start('lead', { land: true })
  assert.match(story(moving, again).refusal.detail, 'being put on the branch')
  assert.is(story(moving, ends(), again).task.willLand, true)
})

const sentBack = steps(queued, placed('next', commit(0)), setBack('conflict'), updated)

test('a repaired task joins again, until its tries are spent or its agent gives up', () => {
  const again = steps(
    sentBack,
    works(commit(3)),
    joined,
    placed('next', commit(0)),
    setBack('hook'),
  )
  assert.equal([story(again).status, story(again).task.landing.state], ['landing', 'failed'])
  assert.equal(
    [story(again, send({ type: 'Complete' })).status, story(again, joins).task.landing.repairs],
    ['completed', 0],
  )
  const gaveUp = story(sentBack, S.report('blocked'), S.end())
  assert.equal([gaveUp.status, gaveUp.task.landing.state], ['blocked', 'failed'])
})

test('a message, a cancel, a rewind or a fork takes it out, but not while the branch is moving', () => {
  for (const before of [queued, sentBack])
    for (const step of [S.message('Wait'), S.cancel, S.forkAt(0), S.exportAndImport()])
      assert.is(story(before, step).task.landing, null)
  assert.is(story(queued, S.rewindTo(0)).task.landing, null)
  const moving = steps(queued, placed('next', commit(0)), prepared, passes, moves)
  assert.is(story(moving, send({ type: 'LeaveQueue' })).refusal.kind, 'conflict')
  assert.equal(story(moving, S.message('More'), ends()).told('landing_landed', 'text').length, 1)
})

test('with land it joins when it completes, and a refusal there is not tried for ever', () => {
  const { task } = story(completed({ land: true }))
  assert.equal([task.operation, task.willLand], ['queue', true])
  const refused = story(completed({ land: true }), ends({ kind: 'unusable', detail: 'Untrusted.' }))
  assert.equal([refused.status, refused.effects], ['landing', []])
  assert.is(story(S.start('lead', { land: true }), S.cancel).task.willLand, false)
})

test('a completion is checked only where that is turned on, and the result goes with the files', () => {
  const auto = steps(send({ type: 'SetAutoCheck', enabled: true }), completed())
  assert.equal([stepsDue(story(completed())), stepsDue(story(auto))], [[], ['RunCheck']])
  const inCheck = (command) => (world) =>
    send({ ...command, checkSeq: world.state.check.seq })(world)
  const passed = steps(
    auto,
    inCheck({ type: 'BeginCheck', start: { command: 'test', tree: 't', snapshot: commit(1) } }),
    inCheck({ type: 'EndCheck', end: { verdict: 'passed', detail: null, output: '' } }),
  )
  const stateAfter = (...more) => story(passed, ...more).task.check?.state ?? null
  assert.equal(
    [
      stateAfter(),
      stateAfter(S.message('Why?')),
      stateAfter(S.message('Why?'), works(commit(1))),
      stateAfter(S.message('More'), works(commit(2))),
      stateAfter(S.editsByHand(commit(2), 'a')),
      stateAfter(S.exportAndImport()),
    ],
    ['passed', null, 'passed', 'running', null, null],
  )
})

test('a task builds on the last one ahead that may land, as far as there are places', () => {
  const entrant = (id, attempt = {}, sandbox = false) => ({
    id,
    sandbox,
    landing: {
      stage: 'queued',
      entry: { branch: 'main', at: id },
      attempt: { commit: `c${id}`, ...attempt },
    },
  })
  const place = (ahead, places = 4) => {
    const { turn, parent } = placeInQueue(
      entrant('9'),
      tasksAhead(entrant('9'), ahead),
      'tip',
      places,
    )
    return `${turn} ${parent}`
  }
  const [failed, red] = [{ setback: {} }, { setback: {}, hold: { reason: 'red_base' } }]
  assert.equal(
    [
      place([entrant('2'), entrant('1')]),
      place([entrant('1'), entrant('2', failed)]),
      place([entrant('1', failed)]),
      place([entrant('1', red)]),
      place([entrant('1', { commit: null })]),
      place([entrant('1'), entrant('2')], 2),
      place([entrant('1', {}, true)]),
    ],
    ['behind c2', 'behind c1', 'behind tip', 'next tip', 'later null', 'later null', 'later null'],
  )
})

test.run()
