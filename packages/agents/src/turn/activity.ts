// The activity that every provider reports in the same way.
import { isAbsolute, relative } from 'node:path'
import { match, type ActivityDetails } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { Activity, PermissionRequest } from './turn.js'

const TURN_ENDING_TOOLS = ['handoff', 'ask_user', 'submit_plan', 'report_completion']
export const BATON_TOOLS: readonly string[] = [
  ...TURN_ENDING_TOOLS,
  'list_agents',
  'get_task',
  'why',
  'search',
]

const DETAIL_FIELDS = ['command', 'file_path', 'filePath', 'filepath', 'notebook_path', 'url']

/** The command, path or address in a tool's input. Failing that, the whole input as JSON. */
export const detailOf = (input: unknown): string => {
  const fields = match(t.UnknownRecord, input) ?? {}
  const main = DETAIL_FIELDS.map((name) => fields[name]).find(t.string.is)
  return main ?? (Object.keys(fields).length > 0 ? JSON.stringify(fields) : '')
}

/** All of a tool's input, for a prompt. Any field may matter in a tool that Baton does not know. */
export const wholeInput = (input: unknown): string =>
  Object.keys(match(t.UnknownRecord, input) ?? {}).length > 0 ? JSON.stringify(input, null, 2) : ''

export const toolCall = (
  callId: string,
  call: Pick<PermissionRequest, 'tool' | 'detail'>,
  raw: string,
): Activity => {
  const { tool, detail } = call
  return { type: 'tool_call', content: `${tool} ${detail}`.trim(), metadata: { tool, callId }, raw }
}

export const toolResult = (id: string, content: string, failed: boolean, raw: string): Activity => {
  return { type: 'tool_result', content, metadata: { callId: id, failed }, raw }
}

/** Adds to an event's metadata, such as a command's `exitCode` or a sub-agent's `parentCallId`. */
export const withDetails = (activity: Activity, details: ActivityDetails): Activity => ({
  ...activity,
  metadata: { ...activity.metadata, ...details },
})

/** A path as the activity shows it: relative to `folder`, unless it lies outside. */
export const shownPath = (folder: string, path: string): string => {
  const inner = isAbsolute(path) ? relative(folder, path) : path
  return inner === '' || /^\.\.(\/|$)/.test(inner) ? path : inner
}

type Todos = NonNullable<ActivityDetails['todos']>

export const todoList = (todos: Todos, raw?: string): Activity => {
  const lines = todos.map(({ title, state }) => `[${state === 'completed' ? 'x' : ' '}] ${title}`)
  return { type: 'todo', content: lines.join('\n'), metadata: { todos }, raw }
}

export const contextUse = (used: number, size: number): Activity => ({
  type: 'usage',
  content: `The context is ${Math.round((100 * used) / size)}% full.`,
  metadata: { context: { used, size } },
})

export const limitUse = (limit: NonNullable<ActivityDetails['limit']>): Activity => ({
  type: 'usage',
  content: `${Math.round(limit.usedPercent)}% of the ${limit.name} limit is used.`,
  metadata: { limit },
})

/** Something that Baton itself wants the user to know. */
export const notice = (content: string): Activity => ({
  type: 'progress',
  content,
  metadata: { notice: true },
})

/** A line that Baton has no use for, kept because a newer program may say something that matters. */
export const unknownLine = (line: string, kind?: string): Activity =>
  kind === undefined
    ? { type: 'progress', content: line }
    : { type: 'progress', content: kind, metadata: { unknown: true }, raw: line }

/**
 * Gives a test that is true for the first call of each tool that ends a turn, such as `handoff`.
 * Usage is not reported at such a call, so that a budget does not stop a turn that is ending anyway.
 */
export const turnEndDetector = (): ((tool: string) => boolean) => {
  const notYetCalled = new Set(TURN_ENDING_TOOLS.map((name) => `mcp__baton__${name}`))
  return (tool) => notYetCalled.delete(tool)
}
