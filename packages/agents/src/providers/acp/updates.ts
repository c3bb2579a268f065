// Turns an ACP program's `session/update` notifications into activity.
import { match, nullable, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import { contextUse, unknownLine } from '../../turn/activity.js'
import { textStream } from '../../turn/text-stream.js'
import type { Turn } from '../../turn/turn.js'
import {
  batonToolOf,
  callEnded,
  callIn,
  callStarted,
  todosIn,
  wholeCall,
  writesTodos,
} from './tool-calls.js'
import type { Call } from './tool-calls.js'

const Kind = struct({ sessionUpdate: t.string })
const Chunk = struct({ messageId: nullable(t.string), content: struct({ text: t.string }) })
const Plan = struct({ entries: t.unknown })
const Context = struct({ used: t.number, size: t.number })
const Cost = struct({ cost: struct({ amount: t.number, currency: t.literal('USD') }) })

/** Gemini announces a change of mode as if the model had said it. */
const MODE_UPDATE = /^\[MODE_UPDATE\] (\w+)$/
/** Gemini sends each thought whole, under a subject that may be empty. */
const THOUGHT_SUBJECT = /^\*\*(.*)\*\*\n/
const NOT_SHOWN = /_chunk$|^(available_commands|config_option|session_info)_update$/

/** A later piece of a call leaves out what has not changed. */
const merged = (earlier: Call, piece: Call, isAsking: boolean): Call => ({
  ...piece,
  // Copilot names a tool's server only in the piece before it asks.
  title: (isAsking && !batonToolOf(earlier) ? piece.title : null) ?? earlier.title ?? piece.title,
  kind: piece.kind ?? earlier.kind,
  // opencode's request for permission leaves out the folder that it named before.
  input:
    isAsking && t.UnknownRecord.is(earlier.input)
      ? { ...earlier.input, ...match(t.UnknownRecord, piece.input) }
      : (piece.input ?? earlier.input),
  paths: piece.paths.length > 0 ? piece.paths : earlier.paths,
  edits: piece.edits.length > 0 ? piece.edits : earlier.edits,
})

export interface UpdateReader {
  /** Call it again only when its promise has resolved. */
  readonly read: (update: unknown, raw: string) => Promise<void>
  /** Reports the call that the program asks permission for, and gives all that is known of it. */
  readonly readPermissionRequest: (request: unknown, raw: string) => Call | null
  /** Gives the last message, and the cost that the program reported for the whole conversation. */
  readonly close: () => { output: string; sessionCostUsd: number | null }
}

export const updateReader = (
  { host, worktree }: Turn,
  completeCall: (call: Call) => Promise<Call>,
): UpdateReader => {
  const text = textStream(host.emit)
  const thinking = textStream(host.emit, 'thinking')
  const calls = new Map<string, { call: Call; isShown: boolean; isEdit: boolean }>()
  let messageId: string | null = null
  let output = ''
  let sessionCostUsd: number | null = null

  const endText = (): void => void (output = text.finish() || output)
  const endMessage = (): void => {
    thinking.finish()
    endText()
  }

  /** A call is shown once it starts or asks. An edit also waits for its diff, and a to-do list for its end. */
  const onPiece = (piece: Call, raw: string, isAsking: boolean): Call => {
    const earlier = calls.get(piece.id)
    if (!earlier) endMessage()
    const call = earlier ? merged(earlier.call, piece, isAsking) : piece
    const isEdit = call.kind === 'edit' || (earlier?.isEdit ?? false)
    const hasStarted = isAsking || call.status === 'in_progress'
    const isReady = hasStarted && !writesTodos(call) && (!isEdit || call.edits.length > 0)
    if (isReady && !earlier?.isShown)
      callStarted(worktree, call, raw).forEach((it) => host.emit(it))
    calls.set(call.id, { call, isEdit, isShown: isReady || (earlier?.isShown ?? false) })
    return call
  }

  const onCall = async (piece: Call, raw: string): Promise<void> => {
    const known = onPiece(piece, raw, false)
    if (known.status !== 'completed' && known.status !== 'failed') return
    const isShown = calls.get(known.id)?.isShown
    calls.delete(known.id)
    const call = await completeCall(known)
    endMessage()
    for (const it of isShown ? [callEnded(call, raw)] : wholeCall(worktree, call, raw))
      host.emit(it)
  }

  const onText = (chunk: t.TypeOf<typeof Chunk>, raw: string): void => {
    const mode = MODE_UPDATE.exec(chunk.content.text)?.[1]
    thinking.finish()
    if (mode || chunk.messageId !== messageId) endText()
    messageId = chunk.messageId
    if (mode) host.emit({ type: 'progress', content: `The agent is now in ${mode} mode.`, raw })
    else text.add(chunk.content.text)
  }

  const onThought = (thought: string): void => {
    const subject = THOUGHT_SUBJECT.exec(thought)?.[1]
    endText()
    if (subject && thinking.peek()) thinking.add('\n\n')
    thinking.add(subject === '' ? thought.replace(THOUGHT_SUBJECT, '') : thought)
  }

  const onUsage = (update: unknown): void => {
    const context = match(Context, update)
    if (context && context.size > 0) host.emit(contextUse(context.used, context.size))
    sessionCostUsd = match(Cost, update)?.cost.amount ?? sessionCostUsd
  }

  return {
    read: async (update, raw) => {
      const kind = match(Kind, update)?.sessionUpdate ?? 'session/update'
      const [call, chunk] = [callIn(update), match(Chunk, update)]
      const todos = kind === 'plan' && todosIn(match(Plan, update)?.entries, raw)
      if (call) await onCall(call, raw)
      else if (chunk && kind === 'agent_message_chunk') onText(chunk, raw)
      else if (chunk && kind === 'agent_thought_chunk') onThought(chunk.content.text)
      else if (todos) host.emit(todos)
      else if (kind === 'usage_update') onUsage(update)
      else if (!NOT_SHOWN.test(kind)) host.emit(unknownLine(raw, kind))
    },
    readPermissionRequest: (request, raw) => {
      const call = callIn(request)
      return call && onPiece(call, raw, true)
    },
    close: () => {
      endMessage()
      return { output, sessionCostUsd }
    },
  }
}
