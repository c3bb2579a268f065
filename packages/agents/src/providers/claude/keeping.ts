// When a Claude Code that is still running may take the next turn.
import { readFile, stat } from 'node:fs/promises'
import { dirname, join, resolve } from 'node:path'
import { jsonOrNull, match, struct, withDefault } from '@baton/shared/internal'
import * as t from 'io-ts'
import { glob } from 'tinyglobby'
import { homeOf } from '../../turn/program-needs.js'
import type { Keeping } from '../../turn/turn.js'
import { typedCommand } from '../../turn/typed.js'
import { configFolder, readTranscriptEnd, stateFile } from './transcript.js'

const IN_SETTINGS_FOLDER = [
  'settings*.json',
  'CLAUDE.md',
  '{agents,commands,output-styles,rules}/**/*.md',
  'skills/*/SKILL.md',
  'plugins/installed_plugins.json',
]

const IN_PROJECT = [
  '{CLAUDE,CLAUDE.local,AGENTS}.md',
  '.mcp.json',
  ...IN_SETTINGS_FOLDER.map((pattern) => `.claude/${pattern}`),
]

/** These can bring in other files, as `@path`. */
const INSTRUCTIONS = /(^|\/)((CLAUDE(\.local)?|AGENTS)\.md$|rules\/)/
const IMPORT = /(?<=(?:^|\s)@)(?:\\ |[^\s#])+/g
const IMPORT_DEPTH = 5
const MOST_BYTES_READ = 1_000_000

/** Of the files, and of those that they import, `depth` levels down. */
const stampsOf = async (
  paths: readonly string[],
  home: string,
  depth: number,
): Promise<readonly string[]> => {
  const stamps: string[] = []
  const imported = new Set<string>()
  for (const path of paths) {
    const file = await stat(path).catch(() => null)
    if (!file?.isFile()) continue
    stamps.push(`${path} ${file.size} ${file.mtimeMs}`)
    if (depth === 0 || file.size > MOST_BYTES_READ) continue
    for (const name of (await readFile(path, 'utf8')).match(IMPORT) ?? [])
      imported.add(
        resolve(
          dirname(path),
          name.replaceAll('\\ ', ' ').replace(/^~(?=\/)/, () => home),
        ),
      )
  }
  return imported.size > 0
    ? [...stamps, ...(await stampsOf([...imported], home, depth - 1))]
    : stamps
}

const stampsIn = async (
  cwd: string,
  patterns: readonly string[],
  home: string,
): Promise<readonly (readonly string[])[]> =>
  Promise.all(
    (await glob([...patterns], { cwd, dot: true }))
      .sort()
      .map((name) => stampsOf([join(cwd, name)], home, INSTRUCTIONS.test(name) ? IMPORT_DEPTH : 0)),
  )

const Servers = struct({ mcpServers: withDefault(t.UnknownRecord, {}) })
const Projects = struct({ projects: t.record(t.string, Servers) })

/** The rest of that file changes with each start. */
const serversIn = async (path: string): Promise<unknown> => {
  const json = jsonOrNull(await readFile(path, 'utf8').catch(() => ''))
  const projects = Object.values(match(Projects, json)?.projects ?? {})
  return [match(Servers, json), ...projects].flatMap((it) => Object.entries(it?.mcpServers ?? {}))
}

const foldersUpTo = (top: string, folder: string): readonly string[] =>
  folder.length > top.length ? [folder, ...foldersUpTo(top, dirname(folder))] : [top]

export const keeping: Keeping = {
  describeSettings: async (request, env) => {
    // The program would count a budget over all its turns. A command can change it in any way.
    if (request.maxCostUsd !== null || typedCommand(request)) return null
    const { worktree, cwd, checkout } = request
    const projects = [...foldersUpTo(worktree, cwd), ...(checkout ? [checkout] : [])]
    return JSON.stringify(
      await Promise.all([
        serversIn(stateFile(env)),
        stampsIn(configFolder(env), IN_SETTINGS_FOLDER, homeOf(env)),
        ...projects.map((folder) => stampsIn(folder, IN_PROJECT, homeOf(env))),
      ]),
    )
  },
  readCheckpoint: async (place, session) =>
    (await readTranscriptEnd(place, session))?.checkpoint ?? null,
}
