// A repository's own files can steer an agent or run code, so they count only once it is trusted.
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { TurnRequest } from '../turn/turn.js'

/** Each such file or folder, and the providers that go without it until then. */
const HELD_BACK: Readonly<Record<string, readonly string[]>> = {
  '.baton': [],
  'CLAUDE.md': ['claude-code'],
  'CLAUDE.local.md': ['claude-code'],
  'AGENTS.md': ['claude-code'],
  '.claude': ['claude-code'],
  '.mcp.json': ['claude-code', 'copilot', 'qwen'],
  '.codex': ['codex'],
  '.gemini': ['gemini'],
  '.opencode': ['opencode'],
  'opencode.json': ['opencode'],
  'opencode.jsonc': ['opencode'],
  '.github/hooks': ['copilot'],
  '.github/mcp.json': ['copilot'],
  '.cursor/hooks.json': ['cursor'],
  '.cursor/mcp.json': ['cursor'],
  '.cursor/cli.json': ['cursor'],
  '.qwen': ['qwen'],
  '.goose': ['goose'],
  '.factory': ['droid'],
  '.amp': ['amp'],
  '.pi': ['pi'],
  '.augment': ['auggie'],
  '.kimi': ['kimi'],
  '.vibe': ['vibe'],
}

export const settingsFilesOf = (provider: string): readonly string[] =>
  Object.keys(HELD_BACK).filter((name) => HELD_BACK[name]?.includes(provider))

/** Those of the files that are in a folder. */
export const findSettingsFiles = (folder: string): readonly string[] =>
  Object.keys(HELD_BACK).filter((name) => existsSync(join(folder, name)))

const foldersUpTo = (top: string, folder: string): readonly string[] =>
  folder.startsWith(`${top}/`) ? [folder, ...foldersUpTo(top, dirname(folder))] : [top]

/** Tells the user which files this turn's program goes without. Null if there are none. */
export const describeHeldBack = (request: TurnRequest, program: string): string | null => {
  const { agent, trustedRepo, cwd, worktree, checkout } = request
  if (trustedRepo) return null
  const folders = [...foldersUpTo(worktree, cwd), ...(checkout ? [checkout] : [])]
  const found = new Set(folders.flatMap(findSettingsFiles))
  const names = [...found].filter((name) => HELD_BACK[name]?.includes(agent.provider))
  if (names.length === 0) return null
  const files = new Intl.ListFormat('en-GB').format(names)
  return `This repository is not trusted, so ${program} runs without its ${files}. To trust it, choose "Trust it" on the task's page, or give it to baton run as --repo.`
}
