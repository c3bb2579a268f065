// The routes for issues, pull requests and schedules.
import * as t from 'io-ts'
import { fields, list, nullable, struct } from '../codec/combinators.js'
import { Text, Timestamp } from '../codec/scalars.js'
import { ForgeInfo, IssueInfo, PullRequestDraft } from '../records/forge.js'
import { Schedule, scheduleFields } from '../records/schedule.js'
import { Task } from '../records/task.js'
import { route } from './route.js'
import { inRepo } from './task-fields.js'

/** Without `timezone` it takes the server's. */
const ScheduleBody = fields(scheduleFields, { timezone: nullable(Text), paused: t.boolean })

export const forgeRoutes = {
  getForge: route('GET', '/forge', "Find a repository's forge, and try the token", {
    query: inRepo,
    reply: ForgeInfo,
  }),
  listIssues: route('GET', '/issues', "List the latest open issues of a repository's forge", {
    query: inRepo,
    reply: struct({ items: list(IssueInfo) }),
  }),
  draftPullRequest: route('GET', '/tasks/:id/pull-request-draft', 'Propose a title and a body', {
    reply: PullRequestDraft,
  }),
  followPullRequest: route('PUT', '/tasks/:id/follow', 'Begin or stop following the pull request', {
    body: struct({ follow: t.boolean }),
    reply: Task,
  }),

  listSchedules: route('GET', '/schedules', 'List the schedules, newest first', {
    reply: struct({ items: list(Schedule) }),
  }),
  createSchedule: route('POST', '/schedules', 'Run a task by cron', {
    body: ScheduleBody,
    reply: Schedule,
    status: 201,
  }),
  getSchedule: route('GET', '/schedules/:id', 'Read a schedule', { reply: Schedule }),
  putSchedule: route('PUT', '/schedules/:id', 'Replace a schedule', {
    body: ScheduleBody,
    reply: Schedule,
  }),
  pauseSchedule: route('PATCH', '/schedules/:id', 'Pause a schedule, or let it go on', {
    body: struct({ paused: t.boolean }),
    reply: Schedule,
  }),
  runSchedule: route('POST', '/schedules/:id/run', 'Run it now', { reply: Task, status: 201 }),
  deleteSchedule: route('DELETE', '/schedules/:id', 'Delete a schedule. Its tasks stay', {
    reply: struct({ id: t.string }),
  }),
  previewCron: route('GET', '/cron', 'List the next times of a cron expression', {
    query: fields({ cron: Text }, { timezone: Text }),
    reply: struct({ timezone: t.string, nextRuns: list(Timestamp) }),
  }),
} as const
