// Finds and reads the files in which Claude Code keeps its conversations, one JSON object a line.
import { readdir, readFile, realpath } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import type { Environment } from '@baton/process'
import { jsonOrNull, match, nullable, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import { homeOf } from '../../turn/program-needs.js'
import { plainFilesIn } from '../../turn/worktree-paths.js'
import { blocksOf, flag, words } from './messages.js'

/** Claude Code cuts a longer folder name here, and adds a hash. */
const FOLDER_NAME_CHARS = 200
const SESSION_FILE = /^([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\.jsonl$/i

export interface Place {
  readonly env: Environment
  readonly cwd: string
}

export const configFolder = (env: Environment): string =>
  env.CLAUDE_CONFIG_DIR || join(env.HOME ?? homedir(), '.claude')

/** It has the program's own state, and also lists MCP servers. */
export const stateFile = (env: Environment): string =>
  join(env.CLAUDE_CONFIG_DIR || homeOf(env), '.claude.json')

const namesIn = (folder: string): Promise<readonly string[]> => readdir(folder).catch(() => [])

/** The name of the folder for the conversations held in `cwd`. Of a long one, only the start is known. */
export const projectName = async (
  cwd: string,
): Promise<{ whole: string | null; start: string }> => {
  const real = await realpath(cwd).catch(() => cwd)
  const name = real.normalize('NFC').replace(/[^a-zA-Z0-9]/g, '-')
  return {
    whole: name.length > FOLDER_NAME_CHARS ? null : name,
    start: name.slice(0, FOLDER_NAME_CHARS),
  }
}

/** The paths of the conversations that were held in `cwd`, by their ids. */
export const findTranscripts = async ({
  env,
  cwd,
}: Place): Promise<ReadonlyMap<string, string>> => {
  const projects = join(configFolder(env), 'projects')
  const { whole, start } = await projectName(cwd)
  const folders = whole ? [whole] : (await namesIn(projects)).filter((it) => it.startsWith(start))
  const paths = new Map<string, string>()
  for (const folder of folders)
    for (const file of await plainFilesIn(join(projects, folder))) {
      const id = SESSION_FILE.exec(file)?.[1]
      if (id) paths.set(id, join(projects, folder, file))
    }
  return paths
}

/** A line that is part of the conversation. These form a tree, since a user can go back. */
const Entry = struct({
  type: t.string,
  uuid: t.string,
  parentUuid: nullable(t.string),
  /** At a compaction, the entry that came before it. */
  logicalParentUuid: nullable(t.string),
  timestamp: words,
  isSidechain: flag,
  isMeta: flag,
  isCompactSummary: flag,
  /** True for a `noteLine`. */
  queueTranscriptOnly: flag,
  message: nullable(struct({ id: words, model: nullable(t.string), content: t.unknown })),
  toolUseResult: t.unknown,
  attachment: t.unknown,
})
export type Entry = t.TypeOf<typeof Entry> & { readonly raw: string }

/** Null for a line of another kind, a sub-agent's line, or one that was cut short. */
export const entryOf = (raw: string): Entry | null => {
  const entry = match(Entry, jsonOrNull(raw))
  return entry && !entry.isSidechain ? { ...entry, raw } : null
}

/** Claude Code drops thinking and tool calls that lead nowhere, so a copy cannot end at them. */
export const canEndCopy = ({ type, message }: Entry): boolean =>
  type === 'assistant'
    ? blocksOf(message?.content).some((block) => block.type === 'text')
    : ['user', 'attachment', 'system'].includes(type)

const lastCheckpoint = (bytes: Buffer): string | null => {
  for (let end = bytes.length; end > 0;) {
    const lineBreak = bytes.lastIndexOf('\n', end - 1)
    const entry = entryOf(bytes.toString('utf8', lineBreak + 1, end))
    if (entry && canEndCopy(entry)) return entry.uuid
    end = lineBreak
  }
  return null
}

interface TranscriptEnd {
  readonly checkpoint: string | null
  /** Whether the conversation has the message that was sent with this `uuid`. */
  readonly holds: (uuid: string) => boolean
}

/** Parses only the last lines, since the file can have many megabytes. Null if there is no file. */
export const readTranscriptEnd = async (
  place: Place,
  session: string,
): Promise<TranscriptEnd | null> => {
  const path = (await findTranscripts(place)).get(session)
  const bytes = path && (await readFile(path).catch(() => null))
  if (!bytes) return null
  return {
    checkpoint: lastCheckpoint(bytes),
    holds: (uuid) => ['uuid', 'source_uuid'].some((key) => bytes.includes(`"${key}":"${uuid}"`)),
  }
}
