// Sets opencode up through its environment, so that no settings file is written.
import { existsSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import type { Environment } from '@baton/process'
import { jsonOrNull, list, match } from '@baton/shared/internal'
import * as t from 'io-ts'
import { isInsideWorktree } from '../../../turn/worktree-paths.js'
import type { Turn } from '../../../turn/turn.js'

export const CONFIG_FILES = ['opencode.json', 'opencode.jsonc']
const TOOLS_THAT_ASK = ['edit', 'bash', 'webfetch', 'websearch', 'external_directory']

export const WITHOUT_PROJECT_SETTINGS = { OPENCODE_DISABLE_PROJECT_CONFIG: '1' }

type Place = Pick<Turn, 'cwd' | 'checkout' | 'trustedRepo' | 'env'>

export const hasProjectSettings = (folder: string): boolean =>
  [...CONFIG_FILES, '.opencode'].some((name) => existsSync(join(folder, name)))

/** In a trusted repository, a settings file that git does not carry is taken from the checkout. */
export const projectEnvironment = ({ cwd, checkout, trustedRepo, env }: Place): Environment => {
  if (!trustedRepo) return WITHOUT_PROJECT_SETTINGS
  const isOnlyInCheckout = (name: string): boolean =>
    checkout !== null && existsSync(join(checkout, name)) && !existsSync(join(cwd, name))
  const name = CONFIG_FILES.find(isOnlyInCheckout)
  return checkout && name && !env.OPENCODE_CONFIG ? { OPENCODE_CONFIG: join(checkout, name) } : {}
}

const foldersUpTo = (top: string, folder: string): readonly string[] =>
  relative(top, folder) === '' || dirname(folder) === folder
    ? [folder]
    : [folder, ...foldersUpTo(top, dirname(folder))]

/** The files that opencode would read by itself, had it not been told to skip the project's settings. */
const instructionFiles = ({ cwd, worktree, env }: Turn): readonly string[] => {
  const skipsClaude = env.OPENCODE_DISABLE_CLAUDE_CODE || env.OPENCODE_DISABLE_CLAUDE_CODE_PROMPT
  const found = ['AGENTS.md', ...(skipsClaude ? [] : ['CLAUDE.md']), 'CONTEXT.md'].map((name) =>
    foldersUpTo(worktree, cwd)
      .map((folder) => join(folder, name))
      .filter((path) => existsSync(path) && isInsideWorktree(worktree, path)),
  )
  return found.find((paths) => paths.length > 0) ?? []
}

const configFor = (turn: Turn, usersConfig: Readonly<Record<string, unknown>>): string => {
  const usersInstructions = match(list(t.string), usersConfig.instructions) ?? []
  return JSON.stringify({
    ...usersConfig,
    instructions: [...usersInstructions, ...(turn.trustedRepo ? [] : instructionFiles(turn))],
    experimental: {
      ...match(t.UnknownRecord, usersConfig.experimental),
      continue_loop_on_deny: true,
    },
  })
}

export const turnEnvironment = (turn: Turn): Environment => {
  const usersConfig = match(t.UnknownRecord, jsonOrNull(turn.env.OPENCODE_CONFIG_CONTENT || '{}'))
  return {
    ...projectEnvironment(turn),
    ...(usersConfig && { OPENCODE_CONFIG_CONTENT: configFor(turn, usersConfig) }),
    // By default opencode asks for nothing.
    OPENCODE_PERMISSION: JSON.stringify(
      Object.fromEntries(TOOLS_THAT_ASK.map((it) => [it, 'ask'])),
    ),
    OPENCODE_ENABLE_QUESTION_TOOL: '1',
  }
}
