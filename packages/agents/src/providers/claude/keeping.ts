// When a Claude Code that is still running may take the next turn.
import { readFile, stat } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { jsonOrNull, match, struct, withDefault } from '@baton/shared/internal'
import * as t from 'io-ts'
import { glob } from 'tinyglobby'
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

const stampsIn = async (cwd: string, patterns: readonly string[]): Promise<readonly string[]> =>
  Promise.all(
    (await glob([...patterns], { cwd, dot: true })).sort().map(async (name) => {
      const { size, mtimeMs } = await stat(join(cwd, name))
      return `${name} ${size} ${mtimeMs}`
    }),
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
        stampsIn(configFolder(env), IN_SETTINGS_FOLDER),
        ...projects.map((folder) => stampsIn(folder, IN_PROJECT)),
      ]),
    )
  },
  readCheckpoint: async (place, session) =>
    (await readTranscriptEnd(place, session))?.checkpoint ?? null,
}
