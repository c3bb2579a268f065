// Shows Codex's items as activity, for a running turn and for a past conversation alike.
import type { Action } from '../../permissions/policy.js'
import { detailOf, notice, shownPath, toolCall, toolResult } from '../../turn/activity.js'
import { withDetails } from '../../turn/activity.js'
import { editCall, patchBetween, patchOfAll } from '../../turn/edits.js'
import type { Activity } from '../../turn/turn.js'
import { commandAction, type Change, type Item, type ToolItem } from './messages.js'

export const compacted = notice('Codex compacted the conversation.')

export const thinkingOf = ({ summary, content }: Extract<Item, { type: 'reasoning' }>): string =>
  (summary.length > 0 ? summary : content).join('\n\n')

export const actionOf = (item: ToolItem): Action => {
  switch (item.type) {
    case 'commandExecution':
      return commandAction(item.command)
    case 'mcpToolCall':
      return { tool: `mcp__${item.server}__${item.tool}`, detail: detailOf(item.arguments) }
    case 'fileChange': {
      const paths = item.changes.flatMap(({ path, kind }) => [path, kind.move_path ?? []].flat())
      return {
        tool: 'Edit',
        detail: paths.join('\n'),
        paths,
        patch: patchOfAll(item.changes.map(editOf)),
      }
    }
    case 'collabAgentToolCall':
      return { tool: item.tool === 'spawnAgent' ? 'Agent' : item.tool, detail: item.prompt }
    case 'subAgentActivity':
      return { tool: 'Agent', detail: item.agentPath.replace(/^\/root\//, '') }
    case 'webSearch':
      return { tool: 'WebSearch', detail: item.query }
    case 'imageView':
      return { tool: 'Read', detail: item.path }
  }
}

/** False for an item that only says that a sub-agent has ended. */
export const isToolCall = (item: Item): item is ToolItem =>
  'status' in item && (item.type !== 'subAgentActivity' || item.kind !== 'completed')

/** For a file that is added or deleted, `diff` is its text. For a moved one it ends in a remark. */
const editOf = ({ path, kind, diff }: Change): { path: string; patch: string } => {
  if (kind.type === 'add') return { path, patch: patchBetween('', diff) }
  if (kind.type === 'delete') return { path, patch: patchBetween(diff, '') }
  const patch = diff.replace(/\n\nMoved to: .*$/, '').replace(/\n$/, '')
  return { path: kind.move_path ?? path, patch }
}

/** Codex takes a command apart only if it knows every part. Otherwise it gives the script whole. */
const shownDetail = (worktree: string, item: ToolItem): string => {
  const [first, ...rest] = item.type === 'commandExecution' ? item.commandActions : []
  if (first?.type === 'unknown' && rest.length === 0) return first.command
  return item.type === 'imageView' ? shownPath(worktree, item.path) : actionOf(item).detail
}

export const callsOf = (worktree: string, item: ToolItem, raw: string): readonly Activity[] =>
  item.type === 'fileChange'
    ? item.changes
        .map(editOf)
        .map((edit) => editCall(worktree, { callId: item.id, tool: 'Edit', ...edit }, raw))
    : [toolCall(item.id, { ...actionOf(item), detail: shownDetail(worktree, item) }, raw)]

const outputOf = (item: ToolItem): string => {
  if (item.type === 'commandExecution' && item.exitCode !== null) return item.aggregatedOutput
  if (item.type === 'commandExecution') return item.aggregatedOutput || item.status
  if (item.type !== 'mcpToolCall') return item.status
  return item.error?.message ?? item.result?.content.map((it) => it.text).join('\n') ?? item.status
}

export const resultOf = (item: ToolItem, raw: string): Activity => {
  const result = toolResult(item.id, outputOf(item), !['', 'completed'].includes(item.status), raw)
  const exitCode = item.type === 'commandExecution' ? item.exitCode : null
  return exitCode === null ? result : withDetails(result, { exitCode })
}

/** The threads of the sub-agents that a call is about, and whether it has just started them. */
export const subAgentsOf = (item: Item): { threads: readonly string[]; areNew: boolean } => {
  if (item.type === 'collabAgentToolCall')
    return { threads: item.receiverThreadIds, areNew: item.tool === 'spawnAgent' }
  if (item.type === 'subAgentActivity')
    return { threads: [item.agentThreadId], areNew: item.kind === 'started' }
  return { threads: [], areNew: false }
}
