// Gemini's conversations on disk. Each is a log of JSON lines that only grows, so the number of
// lines that it had at some time is a checkpoint.
import { createHash, randomUUID } from 'node:crypto'
import { constants, existsSync } from 'node:fs'
import { mkdir, readdir, readFile, realpath, writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import type { Environment } from '@baton/process'
import { jsonOrNull, match, nullable, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import { glob } from 'tinyglobby'

const Projects = struct({ projects: t.record(t.string, t.string) })
const Header = struct({ sessionId: t.string, kind: nullable(t.string) })

export interface Chat {
  readonly id: string
  readonly path: string
  readonly lines: readonly string[]
}

export const geminiHome = (env: Environment): string => env.GEMINI_CLI_HOME || env.HOME || homedir()
export const geminiFolder = (env: Environment): string => join(geminiHome(env), '.gemini')

const reservedName = (cwd: string): string =>
  `baton-${createHash('sha256').update(cwd).digest('hex').slice(0, 16)}`

/** Where the conversations held in `cwd` are. Null until Gemini has run there. */
export const chatsFolder = async (env: Environment, cwd: string): Promise<string | null> => {
  const text = await readFile(join(geminiFolder(env), 'projects.json'), 'utf8').catch(() => '')
  const projects = match(Projects, jsonOrNull(text))?.projects
  const name = projects?.[cwd] ?? projects?.[await realpath(cwd)]
  const folder = join(geminiFolder(env), 'tmp', name ?? reservedName(cwd))
  return name || existsSync(folder) ? join(folder, 'chats') : null
}

/** Gemini takes any folder whose `.project_root` names its own, also when `projects.json` lacks it. */
export const reserveChatsFolder = async (env: Environment, cwd: string): Promise<string> => {
  const chats =
    (await chatsFolder(env, cwd)) ?? join(geminiFolder(env), 'tmp', reservedName(cwd), 'chats')
  await mkdir(chats, { recursive: true })
  await writeFile(join(chats, '../.project_root'), await realpath(cwd))
  return chats
}

/** A sandboxed program could put a link or a pipe in place of a conversation. */
export const ONLY_A_FILE = constants.O_NOFOLLOW | constants.O_NONBLOCK

/** Leaves out a last line that is still being written. */
export const readLines = async (path: string): Promise<readonly string[]> =>
  (await readFile(path, { encoding: 'utf8', flag: ONLY_A_FILE }).catch(() => ''))
    .split('\n')
    .slice(0, -1)

/** Loading a conversation leaves a second, nearly empty file with its id. The longer one is real. */
const readChats = async (paths: readonly string[]): Promise<readonly Chat[]> => {
  const chats = new Map<string, Chat>()
  for (const path of paths) {
    const lines = await readLines(path)
    const header = match(Header, jsonOrNull(lines[0] ?? ''))
    if (!header || header.kind === 'subagent') continue
    const id = header.sessionId
    if (lines.length > (chats.get(id)?.lines.length ?? 0)) chats.set(id, { id, path, lines })
  }
  return [...chats.values()]
}

const endingOf = (id: string): string => `-${id.slice(0, 8)}.jsonl`

/** The conversations held in `cwd`: all of them, or the one with this `id`. */
export const chatsIn = async (
  env: Environment,
  cwd: string,
  id?: string,
): Promise<readonly Chat[]> => {
  const folder = await chatsFolder(env, cwd)
  if (!folder) return []
  const names = await readdir(folder).catch((): readonly string[] => [])
  const ending = id === undefined ? '.jsonl' : endingOf(id)
  const wanted = names.filter((name) => name.startsWith('session-') && name.endsWith(ending))
  const chats = await readChats(wanted.map((name) => join(folder, name)))
  return chats.filter((chat) => id === undefined || chat.id === id)
}

/**
 * Copies the start of a conversation, wherever it was held, for Gemini to continue in `cwd`. Gives
 * the copy's id, or null if there is no such conversation or Gemini has not run in `cwd`.
 */
export const copyChat = async (
  { env, cwd }: { readonly env: Environment; readonly cwd: string },
  session: string,
  checkpoint: string,
): Promise<string | null> => {
  const everywhere = { cwd: geminiFolder(env), absolute: true }
  const paths = await glob('tmp/*/chats/session-*.jsonl', everywhere)
  const chats = await readChats(paths.filter((path) => path.endsWith(endingOf(session))))
  const lines = chats.find(({ id }) => id === session)?.lines ?? []
  const [folder, count] = [await chatsFolder(env, cwd), Number(checkpoint)]
  if (!folder || !(count > 0 && count <= lines.length)) return null

  const [id, now] = [randomUUID(), new Date().toISOString()]
  const kept = lines
    .slice(0, count)
    .map((line) => line.replace(`"sessionId":"${session}"`, `"sessionId":"${id}"`))
  // Gemini deletes conversations that it takes to be old.
  const renewal = JSON.stringify({ $set: { sessionId: id, lastUpdated: now } })
  const name = `session-${now.slice(0, 16).replace(':', '-')}${endingOf(id)}`
  await mkdir(folder, { recursive: true })
  await writeFile(join(folder, name), `${[...kept, renewal].join('\n')}\n`, {
    mode: 0o600,
    flag: 'wx',
  })
  return id
}
