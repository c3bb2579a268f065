// Shows Claude Code's tool calls as activity, for a running turn and for a saved conversation alike.
import { list, match, nullable, struct, withDefault } from '@baton/shared/internal'
import * as t from 'io-ts'
import { EDIT_TOOLS } from '../../permissions/tool-rules.js'
import { detailOf, shownPath, todoList, toolCall, toolResult } from '../../turn/activity.js'
import { withDetails } from '../../turn/activity.js'
import { editCall, patchBetween } from '../../turn/edits.js'
import type { Activity } from '../../turn/turn.js'
import { flag, textOf, words, type BlockOf } from './messages.js'
import { AskedQuestions } from './requests.js'
import { TODO_TOOLS, todosAfter, type Todos } from './todos.js'

const Hunk = struct({
  oldStart: t.number,
  oldLines: t.number,
  newStart: t.number,
  newLines: t.number,
  lines: list(t.string),
})
const EditOutput = struct({ structuredPatch: withDefault(list(Hunk), []) })
const EditInput = struct({
  old_string: words,
  new_string: words,
  content: words,
  new_source: words,
})
const CommandOutput = struct({
  stdout: t.string,
  interrupted: flag,
  backgroundTaskId: nullable(t.string),
  /** Set for an exit code that is not 0 and yet no failure, as when grep finds nothing. */
  returnCodeInterpretation: nullable(t.string),
})
/** A sub-agent's report, without the warnings that the model gets around it. */
const AgentOutput = struct({ agentId: t.string, content: t.UnknownArray })
const Described = struct({ description: t.string })

/** The program's own patch has the file's line numbers. Without it, the input tells the change. */
const patchOf = (input: unknown, output: unknown): string => {
  const lines = (match(EditOutput, output)?.structuredPatch ?? []).flatMap((hunk) => [
    `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    ...hunk.lines.filter((line) => !line.startsWith('\\')),
  ])
  const edit = match(EditInput, input)
  return lines.length > 0 || !edit
    ? lines.join('\n')
    : patchBetween(edit.old_string, edit.new_string || edit.content || edit.new_source)
}

const shownDetail = (worktree: string, { name, input }: BlockOf<'tool_use'>): string => {
  switch (name) {
    case 'Read':
      return shownPath(worktree, detailOf(input))
    case 'Agent':
    case 'Task':
      return match(Described, input)?.description ?? detailOf(input)
    case 'AskUserQuestion':
      return (match(AskedQuestions, input)?.questions ?? []).map((it) => it.question).join(' ')
    case 'ExitPlanMode':
      return ''
    default:
      return detailOf(input)
  }
}

/** Claude Code states the code only for a failure. Null where it cannot be told. */
const exitCodeOf = (content: string, failed: boolean, output: unknown): number | null => {
  const stated = failed ? /^Exit code (\d+)/.exec(content)?.[1] : undefined
  if (stated) return Number(stated)
  const run = failed ? null : match(CommandOutput, output)
  return run && !run.interrupted && !run.backgroundTaskId && !run.returnCodeInterpretation
    ? 0
    : null
}

/** Where a block came from: its line, and the call whose sub-agent wrote it. */
export interface Source {
  readonly raw: string
  readonly parentCallId: string | null
}

export const nested = (activity: Activity, { parentCallId }: Source): Activity =>
  parentCallId ? withDetails(activity, { parentCallId }) : activity

interface ToolCalls {
  readonly onCall: (call: BlockOf<'tool_use'>, source: Source) => void
  /** `output` is the program's structured form of the result. Sub-agents' results have none. */
  readonly onResult: (result: BlockOf<'tool_result'>, output: unknown, source: Source) => void
  /** Shows a call now, if it was waiting for its result. */
  readonly show: (callId: string) => void
  readonly showAll: () => void
}

/** An edit is shown once its result brings the patch, and a change of the to-do list as the list. */
export const toolCalls = (
  worktree: string,
  emit: (activity: Activity) => void,
  earlierTodos: Todos = new Map(),
): ToolCalls => {
  const running = new Map<string, { call: BlockOf<'tool_use'>; source: Source; isShown: boolean }>()
  let todos = earlierTodos

  const show = (callId: string, output?: unknown): void => {
    const entry = running.get(callId)
    if (!entry || entry.isShown) return
    running.set(callId, { ...entry, isShown: true })
    const { call, source } = entry
    const { name: tool, input } = call
    const activity = EDIT_TOOLS.includes(tool)
      ? editCall(
          worktree,
          { callId, tool, path: detailOf(input), patch: patchOf(input, output) },
          source.raw,
        )
      : toolCall(callId, { tool, detail: shownDetail(worktree, call) }, source.raw)
    emit(nested(activity, source))
  }

  const onResult: ToolCalls['onResult'] = (result, output, source) => {
    const { tool_use_id: callId, is_error: failed } = result
    const call = running.get(callId)?.call
    const changed = call && TODO_TOOLS.includes(call.name) && todosAfter(todos, call.input, output)
    if (changed) {
      todos = changed
      emit(nested(todoList([...todos.values()], source.raw), source))
    } else {
      show(callId, output)
      const content = textOf(match(AgentOutput, output)?.content ?? result.content)
      const exitCode = call?.name === 'Bash' ? exitCodeOf(content, failed, output) : null
      const activity = toolResult(callId, content, failed, source.raw)
      emit(nested(exitCode === null ? activity : withDetails(activity, { exitCode }), source))
    }
    running.delete(callId)
  }

  return {
    onCall: (call, source) => {
      running.set(call.id, { call, source, isShown: false })
      if (!EDIT_TOOLS.includes(call.name) && !TODO_TOOLS.includes(call.name)) show(call.id)
    },
    onResult,
    show: (callId) => show(callId),
    showAll: () => [...running.keys()].forEach((callId) => show(callId)),
  }
}
