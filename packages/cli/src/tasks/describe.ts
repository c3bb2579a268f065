// Tasks and their events as lines for a terminal.
import type { Status, Task } from '@baton/shared'
import { clip, firstLine, ranMs, totalTokens } from '@baton/shared/internal'
import { print, printTable, tame } from '../terminal.js'
import { ID_CHARS } from './session.js'

export const short = (id: string): string => id.slice(0, ID_CHARS)

export const statusText = (status: Status): string =>
  status.type === 'waiting' ? `waiting (${status.reason})` : status.type

/** What a task says for itself where it has stopped. */
export const causeOf = (status: Status): string | null => {
  if (status.type === 'awaiting_input') return status.questions.join('\n')
  return status.type === 'failed'
    ? status.message
    : status.type === 'waiting'
      ? status.detail
      : null
}

/** The last word of an agent that nobody else called. */
export const resultOf = ({ agentChain }: Task): string => {
  const last = agentChain.findLast(({ parentIndex }) => parentIndex === null)
  return last?.output.trimEnd() || (last?.completionReport?.summary ?? '')
}

export const printTask = (task: Task): void => {
  const { id, status, repo, branch, worktree, merged, forkedFrom, agentChain } = task
  const facts = {
    Task: `${id}  ${clip(firstLine(task.description), 70)}`,
    Status: statusText(status),
    Repository: repo,
    Branch: branch,
    Worktree: worktree,
    'Forked from': forkedFrom && `${short(forkedFrom.taskId)}, index ${forkedFrom.handoffIndex}`,
    Merged: merged && `${short(merged.commit)} in ${merged.branch}`,
  }
  printTable(Object.entries(facts).flatMap(([name, value]) => (value ? [[name, value]] : [])))
  if (agentChain.length > 0) {
    print('')
    printTable([
      ['INDEX', 'AGENT', 'PROVIDER', 'STATE', 'TIME', 'TOKENS', 'COST'],
      ...agentChain.map((record, index) => [
        String(index),
        record.agentName,
        record.ranOn ? `${record.provider} on ${record.ranOn}` : record.provider,
        record.outcome ?? record.state,
        `${(ranMs(record) / 1000).toFixed(1)} s`,
        String(totalTokens(record.usage) ?? '-'),
        record.usage.costUsd === null ? '-' : `$${record.usage.costUsd.toFixed(4)}`,
      ]),
    ])
  }
  for (const text of [resultOf(task), causeOf(status)]) if (text) print(`\n${tame(text)}`)
}
