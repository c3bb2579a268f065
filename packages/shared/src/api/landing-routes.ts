// The routes of checks, the merge queue, dependencies and races.
import * as t from 'io-ts'
import { fields, list, nullable, refine, struct } from '../codec/combinators.js'
import { Count, Text } from '../codec/scalars.js'
import { Drift, Parts } from '../records/landing.js'
import { entrantsFrom, Judge, Race } from '../records/race.js'
import { Task, TaskSummary } from '../records/task.js'
import { route } from './route.js'
import { access, action, agentName, branches, budget, inRepo } from './task-fields.js'

const MAX_REPAIRS = 10

const Repairs = refine(Count, `a whole number up to ${MAX_REPAIRS}`, (it) => it <= MAX_REPAIRS, {
  maximum: MAX_REPAIRS,
})

const Summaries = struct({ items: list(TaskSummary) })

export const landingRoutes = {
  checkTask: action('/tasks/:id/check', "Run the repository's check on the task's files", {}),
  stopCheck: route('DELETE', '/tasks/:id/check', 'Stop that check', { reply: Task }),
  landTask: action('/tasks/:id/land', 'Join the merge queue of the base branch', {
    message: nullable(Text),
    // How often a conflict, a failed check or a refusing hook goes back to the agent.
    repairs: Repairs,
    noVerify: t.boolean,
    ...branches,
  }),
  leaveQueue: route('DELETE', '/tasks/:id/land', 'Leave the merge queue', { reply: Task }),
  listQueue: route('GET', '/queue', 'List the tasks in the merge queues, in order', {
    query: inRepo,
    reply: Summaries,
  }),
  getDrift: route('GET', '/tasks/:id/drift', 'Compare the task with its base and other tasks', {
    reply: Drift,
  }),
  updateTask: action('/tasks/:id/update', "Bring the base branch into the task's files", branches),

  setDependencies: route('PUT', '/tasks/:id/after', 'Change which tasks it waits for', {
    body: struct({ after: list(Text) }),
    reply: Task,
  }),
  listRelated: route('GET', '/tasks/:id/related', 'List the tasks that dependencies join it to', {
    reply: Summaries,
  }),
  splitTask: action('/tasks/:id/split', 'Turn the task into several that depend on each other', {
    // Without them, the planner proposes some in `proposedParts`.
    tasks: Parts,
    agentName,
    // `start` starts them all, and `land` has each land as well.
    start: t.boolean,
    land: t.boolean,
    budget,
    ...access,
  }),

  createRace: route('POST', '/races', 'Give one job to several programs or models', {
    body: fields(
      { description: Text, entrants: entrantsFrom(2) },
      {
        repo: nullable(Text),
        baseBranch: nullable(Text),
        judge: nullable(Judge),
        budget,
        ...access,
      },
    ),
    reply: Race,
    status: 201,
  }),
  listRaces: route('GET', '/races', 'List the races, newest first', {
    reply: struct({ items: list(Race) }),
  }),
  getRace: route('GET', '/races/:id', 'Read a race', { reply: Race }),
  keepEntrant: route('POST', '/races/:id/keep', 'Keep one task of a race, and delete the others', {
    body: struct({ taskId: Text }),
    reply: Race,
  }),
  deleteRace: route('DELETE', '/races/:id', 'Forget a race. Its tasks stay', {
    reply: struct({ id: t.string }),
  }),
} as const
