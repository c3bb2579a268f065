// The first entries of each kind of stream that the simulated user makes.
import { adoptedEntries, fork, forkableHandoff, toEntries, withNextRuns } from '@baton/domain'
import { noBudget } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { exportAndImport } from '../story.js'
import { chance, newId, now, oneOf, upTo } from './clock.js'
import { created } from './landing.js'
import { agents, baseAt } from './turns.js'

const isoNow = () => new Date().toISOString()
const seat = () => ({ label: 'L', agent: agents.lead, choice: null, taskId: newId() })
const access = { sandbox: false, unattended: true }

/** Each gives a new stream's entries, or a refusal. */
export const creations = {
  task: (id) => {
    const issue = { type: 'IssueLinked', issue: { number: 1, url: 'u' }, forUnattended: null }
    return E.right(
      toEntries(
        0,
        [created(id, { isChat: chance(0.2) }), ...(chance(0.1) ? [issue] : [])],
        isoNow(),
      ),
    )
  },
  adopted: (id, { repo }) => {
    const beginning = [
      created(id),
      { type: 'SnapshotTaken', side: null, snapshot: repo.commit([]) },
    ]
    const exchanges = [{ input: 'Typed', output: 'Said', model: null, checkpoint: newId() }]
    return adoptedEntries({ beginning, agent: agents.lead, session: 'old', exchanges }, isoNow())
  },
  fork: (id, { disk }, task) =>
    E.flatMap(forkableHandoff(task, upTo(task.handoffCount)), (handoff) =>
      E.map(({ entries }) => entries)(
        fork(
          task,
          disk.streams.get(task.id).entries,
          handoff,
          { id, agent: handoff.agent, input: null },
          isoNow(),
        ),
      ),
    ),
  copy: (_, { disk }, state) => {
    const { entries, refusal } = exportAndImport()({
      state,
      entries: disk.streams.get(state.id).entries,
      nowMs: now(),
    })
    return refusal ? E.left(refusal) : E.right(entries)
  },
  race: (id, { repo }) =>
    E.right(
      toEntries(
        0,
        [
          {
            type: 'RaceCreated',
            id,
            description: 'R',
            repo: '/r',
            folder: null,
            base: baseAt(repo.tip),
            entrants: [seat(), seat()],
            judge: seat(),
            budget: noBudget,
            ...access,
          },
        ],
        isoNow(),
      ),
    ),
  replay: (id, { repo: { tip } }) => {
    const task = {
      taskId: 't',
      title: 'T',
      description: 'T',
      prompt: null,
      folder: null,
      branch: null,
      start: tip,
      solution: tip,
    }
    const budget = { ...noBudget, maxCostUsd: oneOf([null, 0.25, 5]) }
    const fact = {
      type: 'ReplayCreated',
      id,
      repo: '/r',
      command: 'check',
      tests: [],
      tasks: [task],
      entrants: [seat(), seat()],
      runIds: [newId(), newId()],
      budget,
      runBudget: noBudget,
      ...access,
    }
    return E.right(toEntries(0, withNextRuns(null, [fact], isoNow()), isoNow()))
  },
  schedule: (id) =>
    E.right(
      toEntries(
        0,
        [
          {
            type: 'ScheduleSet',
            id,
            cron: '* * * * *',
            task: { description: 'S' },
            start: {},
            timezone: 'UTC',
            paused: false,
          },
        ],
        isoNow(),
      ),
    ),
}
