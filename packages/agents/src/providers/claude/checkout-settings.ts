// A worktree lacks the files that git does not carry. Claude Code finds some of them in the checkout
// by itself, such as settings.local.json and skills. Baton passes it the others.
import { existsSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { jsonOrNull, list, match, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { Turn } from '../../turn/turn.js'

const INSTRUCTION_FILES = ['CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md']

const McpFile = struct({ mcpServers: t.UnknownRecord })
const RejectedServers = struct({ disabledMcpjsonServers: list(t.string) })

interface CheckoutSettings {
  readonly instructions: readonly string[]
  readonly mcpServers: Readonly<Record<string, unknown>>
  readonly settingsFile: string | null
}

const isFile = (path: string): boolean => existsSync(path) && statSync(path).isFile()

/** Drops a byte-order mark. */
const textOf = (path: string): string => new TextDecoder().decode(readFileSync(path))

const jsonOf = (path: string | null): unknown =>
  path && isFile(path) ? jsonOrNull(textOf(path)) : null

export const settingsOnlyInCheckout = (turn: Turn): CheckoutSettings => {
  const { checkout, worktree, trustedRepo } = turn
  if (!checkout || !trustedRepo) return { instructions: [], mcpServers: {}, settingsFile: null }
  const find = (name: string): string | null =>
    isFile(join(checkout, name)) && !existsSync(join(worktree, name)) ? join(checkout, name) : null

  const servers = match(McpFile, jsonOf(find('.mcp.json')))?.mcpServers ?? {}
  const rejected = ['settings.json', 'settings.local.json'].flatMap(
    (name) =>
      match(RejectedServers, jsonOf(join(checkout, '.claude', name)))?.disabledMcpjsonServers ?? [],
  )
  return {
    instructions: INSTRUCTION_FILES.flatMap((name) => {
      const path = find(name)
      return path ? `The user's ${name} for this repository says:\n\n${textOf(path)}` : []
    }),
    mcpServers: Object.fromEntries(
      Object.entries(servers).filter(([name]) => !rejected.includes(name)),
    ),
    settingsFile: find('.claude/settings.json'),
  }
}
