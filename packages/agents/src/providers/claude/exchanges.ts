// Turns the entries of a saved conversation into the user's messages and what followed each.
import { match, struct, tagged, Timestamp } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { Exchange } from '../../turn/queries.js'
import { textStream } from '../../turn/text-stream.js'
import type { Activity } from '../../turn/turn.js'
import { blocksOf, SYNTHETIC, textOf } from './messages.js'
import { toolCalls } from './tool-calls.js'
import { canEndCopy, type Entry } from './transcript.js'

/** How messages begin that the program wrote in the user's name. */
const NOT_TYPED =
  /^\s*(\[Request interrupted by user|<(local-command-\w+|bash-\w+|task-notification|system-reminder)>)/

const MidTurnMessage = tagged('queued_command', {
  commandMode: t.literal('prompt'),
  prompt: t.unknown,
})

const inTag = (tag: string, text: string): string =>
  new RegExp(`<${tag}>([^]*?)</${tag}>`).exec(text)?.[1] ?? ''

export const isCommand = ({ message }: Entry): boolean =>
  /^\s*<command-(name|message)>/.test(textOf(message?.content))

/** What the user typed, if this entry is a message of theirs. */
export const typedIn = (entry: Entry): string | null => {
  const { type, message, isMeta, isCompactSummary, queueTranscriptOnly } = entry
  if (type !== 'user' || isMeta || isCompactSummary || queueTranscriptOnly) return null
  if (blocksOf(message?.content).some((block) => block.type === 'tool_result')) return null
  const text = textOf(message?.content)
  if (isCommand(entry))
    return `${inTag('command-name', text)} ${inTag('command-args', text)}`.trim()
  return text.trim() === '' || NOT_TYPED.test(text) ? null : text
}

/** The entries that lead to the last one, without the branches that the user went back from. */
const currentBranch = (all: readonly Entry[]): readonly Entry[] => {
  const entries = [...new Map(all.map((entry) => [entry.uuid, entry])).values()]
  const positions = new Map(entries.map(({ uuid }, index) => [uuid, index]))
  const kept = new Set<Entry>()
  let index = positions.get(all.at(-1)?.uuid ?? '') ?? -1
  for (let entry = entries[index]; entry && !kept.has(entry); entry = entries[index]) {
    kept.add(entry)
    const parent = entry.parentUuid ?? entry.logicalParentUuid
    // Where a damaged line breaks the chain, it goes on with the line before.
    index = parent ? (positions.get(parent) ?? index - 1) : -1
  }
  // Tool calls that ran in parallel, and their results, hang beside the chain.
  const replyIds = new Set([...kept].flatMap(({ message }) => message?.id || []))
  const isReply = (entry: Entry): boolean => replyIds.has(entry.message?.id ?? '')
  const callIds = new Set(
    entries
      .filter(isReply)
      .flatMap(({ message }) => blocksOf(message?.content))
      .flatMap((block) => (block.type === 'tool_use' ? block.id : [])),
  )
  const isResult = ({ message }: Entry): boolean =>
    blocksOf(message?.content).some(
      (it) => it.type === 'tool_result' && callIds.has(it.tool_use_id),
    )
  return entries.filter((entry) => kept.has(entry) || isReply(entry) || isResult(entry))
}

const isFromModel = ({ type, message }: Entry): boolean =>
  type === 'assistant' && message?.model !== SYNTHETIC

type Group = readonly [Entry, ...Entry[]]

/** Each begins with a message of the user's. A command that called no model, such as /exit, begins none. */
const groupsOf = (entries: readonly Entry[]): readonly Group[] => {
  const starts = entries.flatMap((entry, index) =>
    typedIn(entry) === null ? [] : { entry, index },
  )
  return starts
    .filter(
      ({ entry, index }, at) =>
        !isCommand(entry) || entries.slice(index, starts[at + 1]?.index).some(isFromModel),
    )
    .map(({ entry, index }, at, kept) => [entry, ...entries.slice(index + 1, kept[at + 1]?.index)])
}

/** Paths are shown relative to `folder`. */
export const exchangesOf = (folder: string, entries: readonly Entry[]): readonly Exchange[] => {
  const activity: Activity[] = []
  const emit = (event: Activity): void => void activity.push(event)
  const tools = toolCalls(folder, emit)

  const show = (entry: Entry): void => {
    const { raw, message, toolUseResult } = entry
    const source = { raw, parentCallId: null }
    const steer = match(struct({ attachment: MidTurnMessage }), entry)?.attachment
    if (steer) emit({ type: 'user', content: textOf(steer.prompt), raw })
    for (const block of blocksOf(message?.content))
      if (block.type === 'tool_result') tools.onResult(block, toolUseResult, source)
      else if (block.type === 'tool_use') tools.onCall(block, source)
      else if (isFromModel(entry))
        textStream(emit, block.type).finish(
          block.type === 'text' ? block.text : block.thinking,
          raw,
        )
  }

  return groupsOf(currentBranch(entries)).map((group): Exchange => {
    group.forEach(show)
    tools.showAll()
    const shown = activity.splice(0)
    return {
      startedAt: match(Timestamp, group[0].timestamp) ?? new Date(0).toISOString(),
      input: typedIn(group[0]) ?? '',
      output: shown.findLast(({ type }) => type === 'text')?.content ?? '',
      model: group.findLast(isFromModel)?.message?.model ?? null,
      activity: shown,
      checkpoint: group.findLast(canEndCopy)?.uuid ?? null,
    }
  })
}
