// Reads the lines of one of Gemini's conversations.
import type { Usage } from '@baton/shared'
import { addUsage, jsonOrNull, list, match, nullable, struct } from '@baton/shared/internal'
import { unknownUsage, withDefault } from '@baton/shared/internal'
import * as t from 'io-ts'
import { patchBetween } from '../../../turn/edits.js'
import type { Call } from '../tool-calls.js'

const count = withDefault(t.number, 0)
const Content = t.union([t.string, list(struct({ text: nullable(t.string), thought: t.unknown }))])

const ToolCall = struct({
  id: t.string,
  name: t.string,
  args: t.unknown,
  status: nullable(t.string),
  /** What the model was given. */
  result: t.unknown,
  /** What the user was shown. */
  resultDisplay: t.unknown,
})

const Message = struct({
  id: t.string,
  type: t.string,
  timestamp: t.string,
  content: withDefault(Content, ''),
  /** What the user typed, where `content` also holds the files that it names. */
  displayContent: nullable(Content),
  model: nullable(t.string),
  thoughts: withDefault(list(struct({ subject: t.string, description: t.string })), []),
  toolCalls: withDefault(list(ToolCall), []),
  tokens: nullable(struct({ input: count, output: count, cached: count, thoughts: count })),
})

/** `line` is where in the log the message first appears. */
export type Message = t.TypeOf<typeof Message> & { readonly line: number }

const Rewind = struct({ $rewindTo: t.string })
const Replacement = struct({ $set: struct({ messages: list(t.unknown) }) })

/**
 * A message is written again each time that it changes. Lines that only shorten what the model
 * remembers are passed over, but what the user has rewound is left out.
 */
export const messagesIn = (lines: readonly string[]): readonly Message[] => {
  const messages = new Map<string, Message>()
  lines.map(jsonOrNull).forEach((record, line) => {
    const rewound = messages.get(match(Rewind, record)?.$rewindTo ?? '')
    if (rewound)
      for (const it of messages.values()) if (it.line >= rewound.line) messages.delete(it.id)
    const listed = match(Replacement, record)?.$set.messages
    for (const message of (listed ?? [record]).flatMap((it) => match(Message, it) ?? [])) {
      const earlier = messages.get(message.id)
      if (!earlier || !listed) messages.set(message.id, { ...message, line: earlier?.line ?? line })
    }
  })
  return [...messages.values()]
}

const Removal = struct({ $patch: struct({ removeIds: list(t.string) }) })

/**
 * Cancelled during a model call, Gemini ends its log by removing the prompt and all that followed
 * it. This gives the lines of those messages, which put them back when they are appended.
 */
export const removedAtEnd = (lines: readonly string[]): readonly string[] => {
  const records = lines.map(jsonOrNull)
  const ids = records.map((record) => match(Message, record)?.id ?? '')
  const tail = records.slice(ids.findLastIndex(Boolean) + 1)
  const removed = tail.flatMap((record) => {
    const first = match(Rewind, record)?.$rewindTo
    if (first) return ids.includes(first) ? ids.slice(ids.indexOf(first)) : []
    return match(Removal, record)?.$patch.removeIds ?? []
  })
  return lines.filter((_, index) => ids[index] && removed.includes(ids[index] ?? ''))
}

export const textOf = (content: t.TypeOf<typeof Content>): string =>
  typeof content === 'string'
    ? content
    : content.flatMap(({ text, thought }) => (text && !thought ? text : [])).join('\n')

export const usageOf = (messages: readonly Message[]): Usage =>
  messages
    .flatMap(({ tokens }) => tokens ?? [])
    .map(({ input, output, cached, thoughts }): Usage => ({
      inputTokens: input,
      cachedInputTokens: cached,
      outputTokens: output + thoughts,
      costUsd: null,
    }))
    .reduce(addUsage, unknownUsage)

const KINDS: Readonly<Record<string, string>> = {
  run_shell_command: 'execute',
  write_file: 'edit',
  replace: 'edit',
  read_file: 'read',
  web_fetch: 'fetch',
}

const Response = struct({ output: nullable(t.string), error: nullable(t.string) })
const Result = struct({ functionResponse: struct({ id: t.string, response: Response }) })
const Diff = struct({
  filePath: t.string,
  originalContent: nullable(t.string),
  newContent: t.string,
})
const File = struct({ file_path: t.string })

/** The lines that Gemini adds to a command's output. It names no exit code when that is 0. */
const COMMAND_END =
  /(?:\nExit Code: (\d+))?(\nSignal: \S+)?(?:\nBackground PIDs: .*)?\nProcess Group PGID: \d+/g

export const callOf = (call: t.TypeOf<typeof ToolCall>): Call => {
  const { id, name, args: input, resultDisplay: display } = call
  const results = match(list(t.unknown), call.result)?.map(
    (it) => match(Result, it)?.functionResponse,
  )
  const response = results?.find((it) => it?.id === id)?.response
  const told = response?.output ?? response?.error ?? ''
  const end = name === 'run_shell_command' ? [...told.matchAll(COMMAND_END)].at(-1) : undefined
  const [diff, file] = [match(Diff, display), match(File, input)]
  const patch = diff ? patchBetween(diff.originalContent ?? '', diff.newContent) : ''
  return {
    id,
    title: name,
    kind: KINDS[name] ?? null,
    status: call.status === 'success' ? 'completed' : 'failed',
    input,
    paths: file ? [file.file_path] : [],
    edits: diff ? [{ path: diff.filePath, patch }] : [],
    output: typeof display === 'string' ? display : told,
    exitCode: end && !end[2] ? Number(end[1] ?? 0) : null,
  }
}
