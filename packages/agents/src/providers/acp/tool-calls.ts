// A tool call, whether it came over the protocol or from a program's record, and how it is shown.
import { resolve } from 'node:path'
import { list, match, nullable, struct, withDefault } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { Action } from '../../permissions/policy.js'
import { BATON_TOOLS, detailOf, shownPath, todoList } from '../../turn/activity.js'
import { toolCall, toolResult, withDetails } from '../../turn/activity.js'
import { editCall, patchBetween } from '../../turn/edits.js'
import type { Activity } from '../../turn/turn.js'

export interface Call {
  readonly id: string
  readonly title: string | null
  /** One of the protocol's kinds, such as `execute` or `edit`. */
  readonly kind: string | null
  readonly status: string | null
  readonly input: unknown
  readonly paths: readonly string[]
  readonly edits: readonly { readonly path: string; readonly patch: string }[]
  readonly output: string
  readonly exitCode: number | null
}

const Content = struct({
  content: nullable(struct({ text: nullable(t.string) })),
  path: nullable(t.string),
  oldText: nullable(t.string),
  newText: nullable(t.string),
})

const Update = struct({
  toolCallId: t.string,
  title: nullable(t.string),
  kind: nullable(t.string),
  status: nullable(t.string),
  rawInput: t.unknown,
  rawOutput: t.unknown,
  locations: withDefault(list(struct({ path: t.string })), []),
  content: withDefault(list(Content), []),
})

/** The protocol leaves the form of `rawOutput` open. This one is opencode's. */
const Exit = struct({ metadata: struct({ exit: t.number }) })
export const exitCodeIn = (output: unknown): number | null =>
  match(Exit, output)?.metadata.exit ?? null

/** Reads an update or a request for permission. Null if it is about no tool call. */
export const callIn = (value: unknown): Call | null => {
  const update = match(Update, value)
  if (!update) return null
  const { toolCallId: id, title, kind, status, rawInput: input, locations, content } = update
  const paths = [...new Set([...locations, ...content].flatMap(({ path }) => path || []))]
  const edits = content.flatMap(({ path, oldText, newText }) =>
    path && newText !== null ? { path, patch: patchBetween(oldText ?? '', newText) } : [],
  )
  const output = content.flatMap((part) => part.content?.text ?? []).join('\n')
  const exitCode = exitCodeIn(update.rawOutput)
  return { id, title, kind, status, input, paths, edits, output, exitCode }
}

const TOOLS_BY_KIND: Readonly<Record<string, string>> = {
  execute: 'Bash',
  edit: 'Edit',
  delete: 'Edit',
  move: 'Edit',
  read: 'Read',
  search: 'Read',
  fetch: 'WebFetch',
}

/** Recognises one of Baton's tools by its title, such as `baton_handoff`, or by Gemini's call id. */
export const batonToolOf = ({ title, id, paths }: Call): string | undefined => {
  const byTitle = /^(?:mcp_+)?baton[-_./:]+([a-z_]+)$/.exec(title ?? '')?.[1]
  const name = byTitle ?? /^mcp_baton_(?:baton_)?([a-z_]+?)__/.exec(id)?.[1]
  return paths.length === 0 ? BATON_TOOLS.find((tool) => tool === name) : undefined
}

/** The folder that a command's input names, under any of the programs' names for it. */
export const folderNamedIn = (cwd: string, input: unknown): string | null => {
  const fields = match(t.UnknownRecord, input) ?? {}
  const named = ['workdir', 'cwd', 'dir_path', 'directory']
    .map((name) => fields[name])
    .find(t.string.is)
  return named === undefined ? null : resolve(cwd, named)
}

/** What the call would do, in the terms of the permission policy. */
export const actionOf = (call: Call): Action => {
  const { paths } = call
  const title = call.title ?? 'A tool'
  const tool = TOOLS_BY_KIND[call.kind ?? '']
  const batonTool = tool === 'Bash' || tool === 'Edit' ? undefined : batonToolOf(call)
  const detail = detailOf(call.input)
  if (batonTool) return { tool: `mcp__baton__${batonTool}`, detail }
  if (!tool) return { tool: title, detail: detail || paths.join('\n') }
  const aboutFiles = (tool === 'Edit' || tool === 'Read') && paths.length > 0
  return aboutFiles ? { tool, detail: paths.join('\n'), paths } : { tool, detail: detail || title }
}

/** The protocol and opencode say `content`, and Gemini says `description`. */
const Todo = t.union([
  struct({ content: t.string, status: t.string }),
  struct({ description: t.string, status: t.string }),
])

export const todosIn = (entries: unknown, raw?: string): Activity | null => {
  const todos = match(list(Todo), entries)?.filter(({ status }) => status !== 'cancelled')
  const shown = todos?.map((todo) => ({
    title: 'content' in todo ? todo.content : todo.description,
    state: ['in_progress', 'completed'].includes(todo.status) ? todo.status : 'pending',
  }))
  return shown ? todoList(shown, raw) : null
}

export const writesTodos = ({ id, title }: Call): boolean =>
  title === 'todowrite' || title === 'write_todos' || id.startsWith('write_todos__')

/** The `tool_call` events of a call: one, or one for each file that it edits. */
export const callStarted = (worktree: string, call: Call, raw: string): readonly Activity[] => {
  const { tool, detail, paths } = actionOf(call)
  if (call.edits.length > 0)
    return call.edits.map((edit) => editCall(worktree, { ...edit, callId: call.id, tool }, raw))
  const shown = paths?.map((path) => shownPath(worktree, path)).join('\n') ?? detail
  return [toolCall(call.id, { tool, detail: shown }, raw)]
}

export const callEnded = ({ id, status, output, exitCode }: Call, raw: string): Activity => {
  const failed = status === 'failed' || Boolean(exitCode)
  const result = toolResult(id, output || (status ?? ''), failed, raw)
  return exitCode === null ? result : withDetails(result, { exitCode })
}

/** All the events of a call that has ended. A change to the to-do list shows only as the list. */
export const wholeCall = (worktree: string, call: Call, raw: string): readonly Activity[] => {
  const entries = match(struct({ todos: t.unknown }), call.input)?.todos
  const todos = writesTodos(call) && call.status === 'completed' && todosIn(entries, raw)
  return todos ? [todos] : [...callStarted(worktree, call, raw), callEnded(call, raw)]
}
