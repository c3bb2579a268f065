// A user who asks for anything at any moment, and a forge that has news.
import { mayDelete, openQuestions, pendingPermissions } from '@baton/domain'
import * as E from 'fp-ts/lib/Either.js'
import { somePlan } from '../story.js'
import { chance, newId, oneOf, upTo, weighted } from './clock.js'
import { creations } from './creations.js'
import { newPiece } from './git.js'
import { startCommand } from './landing.js'
import { agents, workflowRun } from './turns.js'

const MOST_TASKS = 5

const recipient = E.right(agents.lead)
const branches = { into: null, from: null, anyway: false, expectTree: null, message: 'M' }
const operation = (fields) => ({
  type: 'RequestOperation',
  operation: { ...branches, ...fields },
  request: null,
})
const message = (fields) => ({
  type: 'SendMessage',
  text: `<message ${newId()}>`,
  recipient,
  ...fields,
})
const someBudget = () =>
  oneOf([
    { maxHandoffs: 1 + upTo(6) },
    { maxCostUsd: 0.5 + upTo(3) },
    { maxTokens: 200 + upTo(900) },
    { maxMinutes: 0.002 + upTo(2) },
  ])
const maybeBudget = (odds) => (chance(odds) ? someBudget() : null)

/** The answer to whatever the task has asked, if it has. */
export const replyTo = (task) => {
  const [permission] = task.openHandoffs.flatMap(pendingPermissions)
  const [asked] = openQuestions(task)
  if (permission)
    return {
      type: 'DecidePermission',
      permissionId: permission.permissionId,
      decision: oneOf(['once', 'deny']),
      reason: null,
    }
  return (
    asked && {
      type: 'Answer',
      answers: asked.questions.map(() => 'Yes'),
      questionId: asked.questionId,
    }
  )
}

/** What one look at the forge finds. A finding stays there until the next push. */
const newsOf = (world, { pullRequest: { pushed } }) => {
  const state = weighted({ open: 12, closed: 1, merged: 1 })
  const findings = [{ key: pushed.commit, summary: 'a check', text: `<finding ${pushed.commit}>` }]
  const merge =
    state === 'merged'
      ? { branch: 'main', commit: world.repo.tip, parent: null, snapshot: pushed.commit }
      : null
  const news = {
    number: 1,
    state,
    checks: 'failed',
    pushed: pushed.commit,
    merge,
    findings,
    conflictKey: null,
  }
  return { type: 'NotePullRequest', news, problem: chance(0.1) ? 'Away.' : null }
}

/** Each has its weight, and gives a command or nothing. */
const commands = {
  start: [
    3,
    () =>
      startCommand({
        agent: agents[weighted({ lead: 6, helper: 2, stream: 1 })],
        budget: maybeBudget(0.3),
        land: chance(0.4),
        unattended: chance(0.5),
      }),
  ],
  startWorkflow: [
    1,
    () => ({
      ...startCommand({ budget: maybeBudget(0.3) }),
      type: 'StartWorkflow',
      run: workflowRun,
    }),
  ],
  plan: [
    1,
    () =>
      chance(0.7) ? { type: 'Plan', agent: agents.lead } : { type: 'SetPlan', plan: somePlan },
  ],
  message: [
    4,
    () =>
      message({
        budget: maybeBudget(0.1),
        choice: chance(0.1)
          ? { agentName: 'lead', provider: null, model: newId(), effort: null }
          : null,
      }),
  ],
  steer: [4, () => message({ when: 'now' })],
  withdraw: [
    1,
    ({ queuedMessages: [first] }) =>
      first && {
        type: oneOf(['WithdrawMessages', 'EditMessage']),
        messageSeq: first.seq,
        text: `${first.text} edited`,
      },
  ],
  interrupt: [2, () => ({ type: oneOf(['Interrupt', 'Interrupt', 'RestartTurn']) })],
  resume: [
    3,
    () => ({
      type: 'Resume',
      recipient,
      takeover: chance(0.2) ? agents.helper : null,
      budget: maybeBudget(0.3),
    }),
  ],
  cancel: [1.5, () => ({ type: oneOf(['Cancel', 'Cancel', 'Complete']) })],
  rewind: [
    2,
    (task) =>
      operation({ type: 'rewind', handoffIndex: chance(0.3) ? null : upTo(task.handoffCount) }),
  ],
  land: [5, () => operation({ type: 'queue', repairs: 1, noVerify: false })],
  leave: [0.5, () => ({ type: oneOf(['LeaveQueue', 'StopCheck', 'StopBisect']) })],
  merge: [
    2,
    () =>
      operation({
        type: oneOf(['merge', 'merge', 'update', 'resolve', 'free']),
        agentName: 'lead',
      }),
  ],
  push: [
    2,
    () =>
      operation({
        type: 'push',
        remote: null,
        pullRequest: true,
        title: null,
        body: null,
        follow: true,
        isFollowUp: false,
        noVerify: false,
      }),
  ],
  follow: [0.5, () => ({ type: 'SetFollow', follow: chance(0.8) })],
  check: [
    1,
    ({ snapshot }) =>
      chance(0.6)
        ? { type: 'RequestCheck', automatic: false }
        : { type: 'StartBisect', command: 'check', snapshot },
  ],
  standing: [
    0.5,
    ({ seq }) => ({ type: 'NoteStanding', seq, unmerged: chance(0.5), unpushed: false }),
  ],
  label: [
    1,
    () =>
      oneOf([
        { type: 'Rename', title: newId() },
        { type: 'Attach', filename: 'a.txt', size: 1 },
        { type: 'Detach', filename: 'a.txt' },
        { type: 'SetAccess', sandbox: chance(0.5) },
      ]),
  ],
  editByHand: [
    0.5,
    ({ checkedSnapshot: previous }, { repo }) =>
      previous && {
        type: 'NoteHandEdits',
        previous,
        snapshot: repo.commit([...repo.workIn(previous), newPiece()]),
        files: ['a'],
        count: 1,
      },
  ],
  snapshot: [
    0.3,
    ({ snapshot: previous }, { repo }) =>
      previous && {
        type: 'ReplaceSnapshot',
        worktree: null,
        previous,
        snapshot: repo.commit(repo.workIn(previous)),
      },
  ],
  attach: [1, () => ({ type: 'AttachTerminal', session: 'terminal' })],
  depend: [
    1,
    ({ id }, world) => {
      const other = oneOf(tasksOn(world).filter((it) => it.id !== id))
      return (
        other && {
          type: 'SetDependencies',
          dependencies: [{ taskId: other.id, title: 'Other', state: 'working' }],
        }
      )
    },
  ],
  split: [
    0.3,
    () => {
      const start = {
        agentName: null,
        choice: {},
        budget: null,
        sandbox: false,
        unattended: true,
        land: true,
      }
      return {
        type: 'Split',
        parts: [{ id: newId(), description: 'A part', after: [] }],
        baseBranch: null,
        start,
      }
    },
  ],
}
const weights = Object.fromEntries(
  Object.entries(commands).map(([name, [weight]]) => [name, weight]),
)

export const tasksOn = ({ disk }) => [...disk.streams.values()].flatMap(({ task }) => task ?? [])

/** More often than not, what the task waits for. */
const commandFor = (world, task) => {
  const exchanges = [{ input: 'Typed', output: 'Said', model: null, checkpoint: newId() }]
  const [comment] = task.pullRequest?.comments ?? []
  const awaited =
    replyTo(task) ??
    (task.terminal && { type: 'DetachTerminal', exchanges, files: null }) ??
    (comment && { type: 'NoteComment', commentSeq: comment.seq }) ??
    (task.pullRequest?.state === 'open' ? newsOf(world, task) : null)
  if (awaited && chance(0.6)) return awaited
  const likely = { pending: 'start', completed: 'land', waiting: 'resume' }[task.status.type]
  return commands[likely && chance(0.35) ? likely : weighted(weights)][1](task, world)
}

const commandForGroup = (id, { entries: [{ fact }] }) =>
  ({
    RaceCreated: () => ({ type: 'EntrantKept', taskId: oneOf(fact.entrants).taskId }),
    ReplayCreated: () => ({ type: 'ReplayStopped', detail: 'Cancelled.' }),
    ScheduleSet: () => ({ type: 'Change', settings: { paused: chance(0.3) } }),
  })[fact.type]()

/** The next request, as `{ id, command }`, `{ id, entries }` or `{ id, mayRemove }`. Null for none. */
export const nextRequest = (world) => {
  const tasks = tasksOn(world)
  const task = oneOf(tasks)
  const groups = [...world.disk.streams].filter(([, it]) => !it.task)
  const what = task
    ? weighted({
        command: 40,
        create: tasks.length < MOST_TASKS ? 3 : 0,
        remove: 1,
        commit: 0.5,
        group: groups.length,
      })
    : 'create'
  if (what === 'commit') return (world.repo.commitByHand(), null)
  if (what === 'remove') return { id: task.id, mayRemove: mayDelete }
  if (what === 'group')
    return ((group) => ({ id: group[0], command: commandForGroup(...group) }))(oneOf(groups))
  if (what === 'command')
    return ((command) => command && { id: task.id, command })(commandFor(world, task))
  const kind = task
    ? weighted({ task: 10, fork: 5, adopted: 0.5, copy: 0.5, race: 1, replay: 1, schedule: 1 })
    : 'task'
  const id = kind === 'copy' ? kind : `${kind}-${newId()}`
  const entries = creations[kind](id, world, task)
  return E.isRight(entries) && !world.disk.deleted.has(id) ? { id, entries: entries.right } : null
}
