// A repository's `.codex` folder holds hooks and MCP servers. Baton's trust decides whether it
// loads, whatever the user's config.toml says, and nothing is written to that file.
import { existsSync, mkdirSync, readFileSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { list, nullable, struct, withDefault } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { isInsideWorktree } from '../../turn/worktree-paths.js'
import { notice } from '../../turn/activity.js'
import type { Turn } from '../../turn/turn.js'
import type { Connection, Reply } from './json-rpc.js'

/** Codex's own default for `project_doc_max_bytes`. */
const AGENTS_FILE_CHARS = 32 * 1024

export type Place = Pick<Turn, 'cwd' | 'checkout' | 'trustedRepo'>

/** From the top of the git worktree down to `folder`. Outside git, only `folder`. */
const foldersDownTo = (folder: string): readonly string[] => {
  const folders = [folder]
  for (let at = folder; !existsSync(join(at, '.git')); folders.unshift((at = dirname(at))))
    if (at === dirname(at)) return [folder]
  return folders
}

const foldersOf = ({ cwd, checkout }: Place): readonly string[] => [
  ...new Set([...foldersDownTo(cwd), ...(checkout ? foldersDownTo(checkout) : [])]),
]

const hasSettings = (folder: string): boolean => existsSync(join(folder, '.codex'))

const isHeldBack = (place: Place): boolean =>
  !place.trustedRepo && foldersOf(place).some(hasSettings)

export const trustFlags = (place: Place): readonly string[] => {
  if (!place.trustedRepo && !isHeldBack(place)) return []
  const level = place.trustedRepo ? 'trusted' : 'untrusted'
  const entries = foldersOf(place).map((it) => `${JSON.stringify(it)}={trust_level="${level}"}`)
  return ['-c', `projects={${entries.join()}}`]
}

/** Codex skips AGENTS.md in a folder that is marked as untrusted, though it runs no code. */
export const skippedInstructions = (turn: Turn): readonly string[] =>
  (isHeldBack(turn) ? foldersDownTo(turn.cwd) : []).flatMap((folder) => {
    const path = ['AGENTS.override.md', 'AGENTS.md']
      .map((name) => join(folder, name))
      .find((it) => isInsideWorktree(turn.worktree, it) && existsSync(it) && statSync(it).isFile())
    if (!path) return []
    return `${path} says:\n\n${readFileSync(path, 'utf8').slice(0, AGENTS_FILE_CHARS)}`
  })

/** Codex reads a worktree's hooks from the checkout, but only if the worktree has the folder too. */
export const revealCheckoutHooks = ({ trustedRepo, checkout, worktree }: Turn): void => {
  if (trustedRepo && checkout && hasSettings(checkout) && !hasSettings(worktree))
    mkdirSync(join(worktree, '.codex'))
}

const Layers = struct({
  layers: list(struct({ name: struct({ type: t.string }), config: t.UnknownRecord })),
})

/** The checkout's `.codex/config.toml`, if git has not carried it into the worktree. */
export const untrackedConfig = async (rpc: Connection, turn: Turn): Reply<object> => {
  const { trustedRepo, checkout, worktree } = turn
  const hasConfig = (folder: string): boolean => existsSync(join(folder, '.codex/config.toml'))
  if (!trustedRepo || !checkout || !hasConfig(checkout) || hasConfig(worktree)) return E.right({})
  const read = await rpc.request('config/read', { cwd: checkout, includeLayers: true }, Layers)
  if (E.isLeft(read)) return read
  // Hooks come from the checkout already.
  const { hooks, ...config } =
    read.right.layers.find((layer) => layer.name.type === 'project')?.config ?? {}
  return E.right(config)
}

const Hook = struct({
  key: t.string,
  source: t.string,
  sourcePath: t.string,
  enabled: withDefault(t.boolean, true),
  currentHash: nullable(t.string),
  trustStatus: t.string,
})
const Hooks = struct({ data: list(struct({ hooks: list(Hook) })) })

/**
 * Codex runs a hook only after the user has reviewed it in its terminal. Trusting the repository
 * counts as that review for the repository's own hooks. The user is told of any others.
 */
export const trustedHooks = async (rpc: Connection, turn: Turn): Reply<object> => {
  const listed = await rpc.request('hooks/list', { cwds: [turn.cwd] }, Hooks)
  if (E.isLeft(listed)) return listed
  const unreviewed = listed.right.data
    .flatMap((it) => it.hooks)
    .filter((hook) => hook.enabled && ['untrusted', 'modified'].includes(hook.trustStatus))
  const trusted = unreviewed.filter((hook) => turn.trustedRepo && hook.source === 'project')
  const others = unreviewed.filter((hook) => hook.source !== 'project')
  const advice = 'To review them, run `codex` in a terminal and type /hooks.'
  for (const path of new Set(others.map((hook) => hook.sourcePath)))
    turn.host.emit(notice(`Codex skips the new or changed hooks in ${path}. ${advice}`))
  return E.right(
    Object.fromEntries(trusted.map((it) => [it.key, { trusted_hash: it.currentHash }])),
  )
}
