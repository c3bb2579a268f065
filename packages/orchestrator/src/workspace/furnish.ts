// Gives a new worktree what git does not: ignored files, and whatever the setup command makes.
import { existsSync, writeFileSync } from 'node:fs'
import { cp, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { isInsideWorktree } from '@baton/agents'
import {
  describeExit,
  describeStartFailure,
  succeeded,
  withoutNewline,
  withProgram,
} from '@baton/process'
import * as E from 'fp-ts/lib/Either.js'
import type { Activity, Machine } from '@baton/agents'
import type { FactOf } from '@baton/shared/internal'
import type { Config } from './config.js'
import { askGit, git } from './git.js'
import { confinedTo, inGitDir, noteCopied, type Site } from './site.js'

export interface Furnishing {
  readonly machine: Machine
  /** Null where the repository's file may not be used yet. */
  readonly config: () => Promise<Pick<Config, 'copy' | 'setup'> | null>
  readonly signal: AbortSignal
  readonly emit: (activity: Activity) => void
  readonly room: () => Promise<void>
  readonly note: (fact: FactOf<'SetupNoted'>) => Promise<unknown>
}

const TAIL_CHARS = 2000
const DONE = 'baton-furnished'

/** Only what git ignores is copied, since anything else would end up in snapshots and in a merge. */
const copyIn = async ({ repo, path }: Site, pattern: string): Promise<string> => {
  const { glob } = await import('tinyglobby')
  const names = existsSync(join(repo, pattern))
    ? [pattern.replace(/\/+$/, '')]
    : await glob(pattern, {
        cwd: repo,
        dot: true,
        followSymbolicLinks: false,
        ignore: ['**/{.git,node_modules}/**'],
      })
  const told: string[] = []
  for (const name of names) {
    const isFolder = (await stat(join(repo, name))).isDirectory()
    const isIgnored = await askGit(
      path,
      ['check-ignore', `./${name}${isFolder ? '/' : ''}`],
      confinedTo(path),
    )
    const wanted = isIgnored !== null && isInsideWorktree(path, join(path, name))
    if (
      wanted &&
      !(await git(path, ['--literal-pathspecs', 'ls-files', '--', name], confinedTo(path)))
    )
      noteCopied(path, name)
    if (wanted)
      await cp(join(repo, name), join(path, name), {
        recursive: true,
        force: false,
        dereference: !isFolder,
        verbatimSymlinks: isFolder,
      })
    told.push(
      wanted ? `Copied ${name}.` : `Did not copy ${name}, because git does not ignore it here.`,
    )
  }
  return told.join('\n') || `Did not copy ${pattern}, because the checkout has no such file.`
}

const runSetup = async (
  { path }: Site,
  setup: string | readonly string[],
  how: Furnishing,
): Promise<void> => {
  const { machine, signal, emit, room, note } = how
  const command = [setup].flat().join(' ')
  let stage: FactOf<'SetupNoted'>['stage'] = 'failed'
  try {
    await note({ type: 'SetupNoted', command, stage: 'started' })
    emit({ type: 'tool_call', content: command, metadata: { setup: true } })
    let tail = ''
    const show = (line: string): void => {
      tail = (tail + line).slice(-TAIL_CHARS)
      emit({ type: 'text', content: withoutNewline(line), metadata: { setup: true } })
    }
    const argv = typeof setup === 'string' ? ['/bin/sh', '-c', setup] : setup
    const { env, turnsFolder: recordsFolder } = machine
    const ran = await withProgram(
      { argv, cwd: path, env, recordsFolder, signal, waitForCapacity: room },
      (program) => {
        program.endInput()
        return program.read(show, show)
      },
    )
    if (E.isLeft(ran)) throw new Error(describeStartFailure(ran.left))
    if (!succeeded(ran.right))
      throw new Error(
        `Its setup command (${command}) ${describeExit(ran.right.exit)}.\n${tail}`.trim(),
      )
    stage = 'finished'
  } finally {
    await note({ type: 'SetupNoted', command, stage })
  }
}

/** Runs once in each folder, and again if it failed. */
export const furnish = async (site: Site, how: Furnishing): Promise<void> => {
  if (existsSync(inGitDir(site.path, DONE))) return
  const config = await how.config()
  if (!config) return
  const { copy, setup } = config
  for (const pattern of copy) how.emit({ type: 'progress', content: await copyIn(site, pattern) })
  if (setup) await runSetup(site, setup, how)
  writeFileSync(inGitDir(site.path, DONE), '')
}
