// Tasks as text for a terminal. Everything here is pure.
import type { Status, Task, TaskSummary } from '@baton/shared'
import { behindText, clip, firstLine, laneOf, ranMs, totalTokens } from '@baton/shared/internal'
import { exitCodes, formatTable, sanitize } from '../core/terminal.js'

export const SHORT_ID_CHARS = 8

export const shortId = (id: string): string => id.slice(0, SHORT_ID_CHARS)

const titleOf = (description: string): string => clip(firstLine(description), 70)

export const statusText = (status: Status): string =>
  status.type === 'waiting' ? `waiting (${status.reason})` : status.type

/** Why the task has stopped: its open questions, its error, or what it waits for. */
export const stopReasonOf = (status: Status): string | null => {
  if (status.type === 'awaiting_input') return status.questions.join('\n')
  if (status.type === 'failed') return status.message
  return status.type === 'waiting' ? status.detail : null
}

/** The output of the last top-level handoff, or the summary of its report if it printed nothing. */
export const resultOf = ({ agentChain }: Task): string => {
  const last = agentChain.findLast(({ parentIndex }) => parentIndex === null)
  return last?.output.trimEnd() || (last?.completionReport?.summary ?? '')
}

export const describeTaskList = (tasks: readonly TaskSummary[]): string => {
  const rows = tasks.map(({ id, status, updatedAt, forkedFrom, description }) => [
    shortId(id),
    statusText(status),
    updatedAt.replace(/:[\d.]+Z/, 'Z'),
    `${forkedFrom ? '(fork) ' : ''}${titleOf(description)}`,
  ])
  return formatTable([['ID', 'STATUS', 'CHANGED', 'DESCRIPTION'], ...rows])
}

export const describeTask = (task: Task): string => {
  const { status, merged, unmerged, base, forkedFrom } = task
  const fields = Object.entries({
    Task: `${task.id}  ${titleOf(task.description)}`,
    Status: statusText(status),
    Operation: task.operation,
    Repository: task.repo,
    Folder: task.folder,
    Base: base && behindText(base),
    Branch: task.branch,
    Worktree: task.worktree,
    'Forked from': forkedFrom && `${shortId(forkedFrom.taskId)}, index ${forkedFrom.handoffIndex}`,
    Merged: merged && !unmerged && `${shortId(merged.commit)} in ${merged.branch}`,
    Unmerged: unmerged && `It has work that ${merged?.branch ?? base?.branch ?? 'its base'} lacks.`,
  })
  const heading = ['INDEX', 'AGENT', 'PROVIDER', 'STATE', 'TIME', 'TOKENS', 'COST']
  const handoffs = task.agentChain.map((record, index) => [
    String(index),
    record.agentName,
    record.ranOn ? `${record.provider} on ${record.ranOn}` : record.provider,
    record.outcome ?? record.state,
    `${(ranMs(record) / 1000).toFixed(1)} s`,
    String(totalTokens(record.usage) ?? '-'),
    record.usage.costUsd === null ? '-' : `$${record.usage.costUsd.toFixed(4)}`,
  ])
  const sections = [
    formatTable(fields.flatMap(([name, value]) => (value ? [[name, value]] : []))),
    handoffs.length > 0 && formatTable([heading, ...handoffs]),
    resultOf(task),
    stopReasonOf(status),
  ]
  return sanitize(sections.filter(Boolean).join('\n\n'))
}

const nextCommand = (id: string, status: Status): string => {
  if (status.type === 'completed') return `merge ${id}`
  const needsResume =
    laneOf(status) === 'finished' ||
    (status.type === 'waiting' && ['budget', 'interrupted', 'permission'].includes(status.reason))
  const answerCount = status.type === 'awaiting_input' ? status.questions.length : 1
  return needsResume ? `resume ${id}` : `answer ${id}${' "TEXT"'.repeat(answerCount)}`
}

/** How a task has stopped, and the command that the user is likely to want next. */
export const describeStop = ({ id, status }: Task): string => {
  const state = `Task ${shortId(id)} is ${statusText(status).replace('_', ' ')}.`
  const next = `Next: baton ${nextCommand(shortId(id), status)}`
  return sanitize([state, stopReasonOf(status), next].filter(Boolean).join('\n'))
}

export const exitCodeFor = (status: Status): number => {
  if (laneOf(status) !== 'finished') return exitCodes.needsUser
  return status.type === 'completed' ? exitCodes.done : exitCodes.failed
}
