// Tasks as text for a terminal. Everything here is pure.
import type { HandoffRecord, Plan, Status, Task, TaskSummary } from '@baton/shared'
import {
  accessOf,
  behindText,
  clip,
  firstLine,
  isReplayRun,
  laneOf,
  ranMs,
  totalTokens,
} from '@baton/shared/internal'
import { exitCodes, formatTable, sanitize } from '../core/terminal.js'
import { describePermission } from './permission-text.js'
import { describeQuestions } from './questions.js'

export const SHORT_ID_CHARS = 8

export const shortId = (id: string): string => id.slice(0, SHORT_ID_CHARS)

export const minuteOf = (timestamp: string): string => timestamp.replace(/:[\d.]+Z/, 'Z')

export const dollars = (costUsd: number | null): string =>
  costUsd === null ? 'unknown' : `$${costUsd.toFixed(4)}`

export const titleOf = (description: string): string => clip(firstLine(description), 70)

/** A server of an earlier release gives no title. */
const nameOf = ({ title, description }: TaskSummary): string => title || titleOf(description)

const warningOf = ({ workflow }: TaskSummary): string | null =>
  workflow?.warning ? `Warning: ${workflow.warning}` : null

export const checkText = ({ check }: TaskSummary): string | null =>
  check &&
  `The check ${check.state === 'running' ? 'is running' : `has ${check.state}`}.${check.state === 'passed' || !check.detail ? '' : ` ${check.detail}`}`

export const landingText = ({ landing }: TaskSummary): string | null => {
  if (!landing) return null
  const { state, position, branch, commit, detail } = landing
  const start = {
    queued: `It is number ${position ?? '?'} in the queue for ${branch}.`,
    checking: `It is being checked for ${branch}.`,
    repairing: 'Its agent is repairing it.',
    landed: commit ? `Landed as ${shortId(commit)}.` : '',
    failed: 'It could not land.',
  }[state]
  return `${start} ${detail ?? ''}`.trim()
}

export const statusText = (status: Status): string =>
  status.type === 'waiting' ? `waiting (${status.reason})` : status.type

/** Why the task has stopped: its open questions, its error, or what it waits for. */
const stopReasonOf = (task: TaskSummary): string | null => {
  const { status } = task
  if (status.type === 'awaiting_input') return describeQuestions(task)
  if (status.type === 'failed') return status.message
  if (status.type !== 'waiting') return null
  const asked = task.permissions.find((it) => it.permissionId === status.permissionId)
  return asked ? describePermission(asked) : status.detail
}

export const lastHandoffOf = ({ agentChain }: Task): HandoffRecord | undefined =>
  agentChain.findLast(({ parentIndex, rewound }) => parentIndex === null && !rewound)

/** The output of the last top-level handoff, or the summary of its report if it printed nothing. */
export const resultOf = (task: Task): string => {
  const last = lastHandoffOf(task)
  return last?.output.trimEnd() || (last?.completionReport?.summary ?? '')
}

/** What has become of completed work. */
const fateOf = ({ status, merged, unmerged, check }: TaskSummary): string => {
  if (status.type !== 'completed') return ''
  if (merged && !unmerged) return ' (merged)'
  return check?.state === 'failed' ? ' (check failed)' : ''
}

export const describeTaskList = (tasks: readonly TaskSummary[]): string => {
  const rows = tasks.map((task) => [
    shortId(task.id),
    statusText(task.status) + fateOf(task),
    minuteOf(task.updatedAt),
    `${task.forkedFrom ? '(fork) ' : ''}${nameOf(task)}`,
  ])
  return formatTable([['ID', 'STATUS', 'CHANGED', 'TITLE'], ...rows])
}

export const describePlan = (plan: Plan): string => {
  const section = (
    title: string,
    items: readonly string[],
    mark: (at: number) => string,
  ): string =>
    items.length > 0 ? [title, ...items.map((item, at) => `  ${mark(at)} ${item}`)].join('\n') : ''
  const sections = [
    plan.summary,
    section('Requirements', plan.requirements, () => '-'),
    section('Steps', plan.steps, (at) => `${at + 1}.`),
    section('Acceptance criteria', plan.acceptanceCriteria, () => '-'),
  ]
  return sections.filter(Boolean).join('\n\n')
}

const stateOf = ({
  state,
  outcome,
  interrupted,
  rewound,
  inTerminal,
  completionReport: report,
}: HandoffRecord): string =>
  [
    interrupted ? 'interrupted' : (outcome ?? state),
    report && report.status !== 'complete' && `reported ${report.status}`,
    inTerminal && 'in its terminal',
    rewound && 'rewound',
  ]
    .filter(Boolean)
    .join(', ')

/** The index is the handoff's number everywhere: here, in the page and in the API. */
const describeHandoffs = (chain: readonly HandoffRecord[]): string => {
  const hasModels = chain.some(({ model, effort }) => model ?? effort)
  const ifModels = (...cells: string[]): readonly string[] => (hasModels ? cells : [])
  const heading = [
    'INDEX',
    'AGENT',
    'PROVIDER',
    ...ifModels('MODEL', 'EFFORT'),
    'STATE',
    'TIME',
    'TOKENS',
    'COST',
  ]
  const rows = chain.map((record, index) => [
    String(index),
    record.agentName,
    record.ranOn ? `${record.provider} on ${record.ranOn}` : record.provider,
    ...ifModels(record.model ?? '-', record.effort ?? '-'),
    stateOf(record),
    `${(ranMs(record) / 1000).toFixed(1)} s`,
    String(totalTokens(record.usage) ?? '-'),
    record.usage.costUsd === null ? '-' : `$${record.usage.costUsd.toFixed(4)}`,
  ])
  return formatTable([heading, ...rows])
}

export const pullRequestText = ({ pullRequest, pushed }: TaskSummary): string | null => {
  if (!pullRequest) return pushed?.pullRequest ?? null
  const { url, state, checks, follow, problem } = pullRequest
  const facts = [state, checks && `checks ${checks}`, follow && state === 'open' && 'followed']
  return `${url} (${facts.filter(Boolean).join(', ')})${problem ? `. ${problem}` : ''}`
}

export const describeTask = (task: Task): string => {
  const { status, merged, unmerged, base, forkedFrom, choice } = task
  const fields = Object.entries({
    Task: `${task.id}  ${nameOf(task)}`,
    Status: statusText(status),
    Permissions: accessOf(task),
    Operation: task.operation,
    Chosen: choice && [choice.provider, choice.model, choice.effort].filter(Boolean).join(', '),
    Queued: task.queuedMessages.map(titleOf).join(' · '),
    Repository: task.repo,
    Folder: task.folder,
    Base: base && behindText(base),
    Branch: task.branch,
    Worktree: task.worktree,
    'Forked from': forkedFrom && `${shortId(forkedFrom.taskId)}, index ${forkedFrom.handoffIndex}`,
    Merged: merged && !unmerged && `${shortId(merged.commit)} in ${merged.branch}`,
    Issue: task.issue?.url,
    'Pull request': pullRequestText(task),
    Check: checkText(task),
    Landing: task.willLand ? 'It joins the merge queue when it completes.' : landingText(task),
    After: task.after.map(shortId).join(', '),
    Unmerged: unmerged && `It has work that ${merged?.branch ?? base?.branch ?? 'its base'} lacks.`,
  })
  const sections = [
    formatTable(fields.flatMap(([name, value]) => (value ? [[name, value]] : []))),
    task.agentChain.length > 0 && describeHandoffs(task.agentChain),
    resultOf(task),
    stopReasonOf(task),
    warningOf(task),
  ]
  return sanitize(sections.filter(Boolean).join('\n\n'))
}

/** The flag that raises the budget which a status names. */
const budgetFlag = (detail: string | null): string => {
  const [, cost, unit] = /budget of (?:(\$)|\S+ (handoff|token|minute))/.exec(detail ?? '') ?? []
  if (cost) return ' --max-cost-usd NUMBER'
  return unit ? ` --max-${unit}s NUMBER` : ''
}

const nextCommand = (id: string, { status, openQuestions, check, dependencies }: Task): string => {
  if (status.type === 'completed' && check?.state === 'failed')
    return `land ${id}, which gives the failure to the agent, or baton bisect ${id}`
  if (status.type === 'completed') return `${check ? 'land' : 'merge'} ${id}`
  if (laneOf(status) === 'ready') return `start ${id}`
  const reason = status.type === 'waiting' ? status.reason : ''
  if (status.type === 'waiting' && reason === 'budget')
    return `resume ${id}${budgetFlag(status.detail)}`
  if (reason === 'landing') return `land ${id}`
  if (reason === 'pull_request') return `follow ${id}`
  if (reason === 'dependency')
    return `${dependencies.some(({ state }) => state === 'failed' || state === 'deleted') ? 'resume' : 'start'} ${id}`
  if (reason === 'attached') return `detach ${id}`
  if (reason === 'stopped' || reason === 'rewound') return `say ${id} "TEXT"`
  const needsResume =
    laneOf(status) === 'finished' || ['interrupted', 'permission'].includes(reason)
  const answerCount = status.type === 'awaiting_input' ? status.questions.length : 1
  const which = openQuestions.length > 1 ? ` --question ${openQuestions[0]?.questionId}` : ''
  return needsResume ? `resume ${id}` : `answer ${id}${which}${' "TEXT"'.repeat(answerCount)}`
}

/** How a task has stopped, and the command that the user is likely to want next. */
export const describeStop = (task: Task): string => {
  const { id, status } = task
  const state = `Task ${shortId(id)} is ${statusText(status).replace('_', ' ')}.`
  const hasLanded = task.landing?.state === 'landed'
  const advice = !isReplayRun(task) && `Next: baton ${nextCommand(shortId(id), task)}`
  const next = hasLanded ? landingText(task) : advice
  const check = task.landing ? null : checkText(task)
  return sanitize(
    [state, stopReasonOf(task), warningOf(task), check, next].filter(Boolean).join('\n'),
  )
}

export const exitCodeFor = (status: Status): number => {
  if (laneOf(status) !== 'finished') return exitCodes.needsUser
  return status.type === 'completed' ? exitCodes.done : exitCodes.failed
}
