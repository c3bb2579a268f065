// opencode's messages, as its API and its export give them.
import type { Usage } from '@baton/shared'
import { list, match, nullable, struct, unknownUsage, withDefault } from '@baton/shared/internal'
import * as t from 'io-ts'
import { patchBetween } from '../../../turn/edits.js'
import type { Activity } from '../../../turn/turn.js'
import { exitCodeIn, wholeCall, type Call } from '../tool-calls.js'

const Cache = struct({ read: t.number, write: t.number })
const Tokens = struct({ input: t.number, output: t.number, reasoning: t.number, cache: Cache })

export const Info = struct({
  id: t.string,
  sessionID: t.string,
  role: t.string,
  time: struct({ created: t.number, completed: nullable(t.number) }),
  agent: nullable(t.string),
  // A user's message has this.
  model: nullable(struct({ providerID: t.string, modelID: t.string, variant: nullable(t.string) })),
  // A reply has the rest. Its parent is the user's latest message that the model was given.
  parentID: nullable(t.string),
  providerID: nullable(t.string),
  modelID: nullable(t.string),
  cost: nullable(t.number),
  tokens: nullable(Tokens),
  error: t.unknown,
})
export type Info = t.TypeOf<typeof Info>

export const Part = struct({
  id: t.string,
  sessionID: t.string,
  messageID: t.string,
  type: t.string,
  metadata: t.unknown,
  text: withDefault(t.string, ''),
  /** True for text that opencode added, such as the content of a file that the user named. */
  synthetic: withDefault(t.boolean, false),
  time: nullable(struct({ end: nullable(t.number) })),
  /** The name of the command that gave a sub-agent its job. */
  command: nullable(t.string),
  tool: withDefault(t.string, ''),
  callID: withDefault(t.string, ''),
  state: nullable(
    struct({
      status: t.string,
      input: t.unknown,
      metadata: t.unknown,
      output: nullable(t.string),
      error: nullable(t.string),
    }),
  ),
})
export type Part = t.TypeOf<typeof Part>

export const Message = struct({ info: Info, parts: list(Part) })
export type Message = t.TypeOf<typeof Message>

export const usageOf = ({ tokens, cost, time }: Info): Usage => {
  if (!tokens || (!time.completed && tokens.input === 0)) return unknownUsage
  return {
    inputTokens: tokens.input + tokens.cache.read + tokens.cache.write,
    cachedInputTokens: tokens.cache.read,
    outputTokens: tokens.output + tokens.reasoning,
    // opencode gives 0 for a model whose price it does not know.
    costUsd: cost || null,
  }
}

const Refused = struct({ data: struct({ statusCode: t.number }) })
export const statusOf = ({ error }: Info): number | null =>
  match(Refused, error)?.data.statusCode ?? null

const KINDS: Readonly<Record<string, string>> = {
  bash: 'execute',
  edit: 'edit',
  write: 'edit',
  apply_patch: 'edit',
  read: 'read',
  webfetch: 'fetch',
}

const FileInput = struct({ filePath: t.string, content: nullable(t.string) })
const OneDiff = struct({ diff: t.string })
const Patches = struct({ files: list(struct({ filePath: t.string, patch: t.string })) })

const hunksOf = (diff: string): string => diff.slice(Math.max(0, diff.search(/^@@/m))).trimEnd()

/** The record of a `write` does not hold what the file had before, so all of it shows as new. */
const editsOf = (input: unknown, metadata: unknown): Call['edits'] => {
  const [file, diff] = [match(FileInput, input), match(OneDiff, metadata)?.diff]
  const files = match(Patches, metadata)?.files
  if (files) return files.map(({ filePath: path, patch }) => ({ path, patch: hunksOf(patch) }))
  const patch = diff ? hunksOf(diff) : patchBetween('', file?.content ?? '')
  return file ? [{ path: file.filePath, patch }] : []
}

const callOf = ({ callID: id, tool, state }: Part): Call => {
  const [kind, file] = [KINDS[tool] ?? null, match(FileInput, state?.input)]
  return {
    id,
    title: tool,
    kind,
    status: state?.status === 'completed' ? 'completed' : 'failed',
    input: state?.input,
    paths: file ? [file.filePath] : [],
    edits: kind === 'edit' ? editsOf(state?.input, state?.metadata) : [],
    output: state?.output ?? state?.error ?? '',
    exitCode: exitCodeIn(state),
  }
}

export const hasEnded = ({ time, state }: Part): boolean =>
  Boolean(time?.end) || state?.status === 'completed' || state?.status === 'error'

/** The activity of one part of a reply. */
export const activityOf = (worktree: string, part: Part): readonly Activity[] => {
  if (part.type === 'tool') return wholeCall(worktree, callOf(part), JSON.stringify(part))
  const type = part.type === 'reasoning' ? 'thinking' : 'text'
  return part.text ? [{ type, content: part.text, metadata: { message: part.id } }] : []
}
