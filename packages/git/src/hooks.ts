// Runs the user's git hooks, for a push, a landing and the commits that they make.
import { existsSync } from 'node:fs'
import { readFile, writeFile } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import type { CommandResult } from '@baton/process'
import type { Git } from './command.js'
import { Refusal } from './error.js'
import { restore } from './restore.js'
import { findSandboxFolder } from './sandbox-folder.js'
import { withScratchFolder } from './scratch.js'
import type { WorkSource } from './work.js'
import { intoWorktree } from './worktree.js'

const HOOK_CHARS = 4000
const OUTSIDE_SANDBOX =
  "The repository's git hooks could run the task's code outside its sandbox. Push without hooks, or merge the task and push from your checkout."

export const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg']

/** Baton's own git replaces `core.hooksPath`, so the user's value is the last one from any other source. */
const hooksFolder = async (git: Git): Promise<string> => {
  const values = await git.list(['config', '-z', '--type=path', '--get-all', 'core.hooksPath'])
  const common = await git.output(['rev-parse', '--path-format=absolute', '--git-common-dir'])
  return resolve(git.cwd, values.at(-2) ?? join(common, 'hooks'))
}

/** git with the hooks of the user's checkout, which an agent cannot have edited. Null if there is no such hook. */
export const findHooks = async (git: Git, names: readonly string[]): Promise<Git | null> => {
  const hooks = await hooksFolder(git)
  const hasOne = names.some((name) => existsSync(join(hooks, name)))
  return hasOne ? git.with({ config: [`core.hooksPath=${hooks}`] }) : null
}

/** As `findHooks`, in the work's folder, so that they check the files that are being pushed. */
export const withHooks = async (
  git: Git,
  work: WorkSource,
  names: readonly string[],
): Promise<Git | null> => {
  const hooked = await findHooks(git, names)
  if (!hooked) return null
  if (work.path !== null && (work.isSandboxed || findSandboxFolder(work.path)))
    throw new Refusal('hook', OUTSIDE_SANDBOX)
  if (work.path === null) return hooked
  await restore({ ...work, path: work.path }, git.signal)
  return intoWorktree(hooked, work.path)
}

export const hookRefusal = (name: string, { stdout, stderr }: CommandResult): Refusal =>
  new Refusal('hook', `The ${name} hook refused. ${(stdout + stderr).trim().slice(-HOOK_CHARS)}`)

/** Runs the hooks of `git commit` on a tree and a message, and gives both as the hooks leave them. */
export const runCommitHooks = (
  hooked: Git,
  tree: string,
  message: string,
): Promise<[string, string]> =>
  withScratchFolder(async (scratch) => {
    const git = hooked.with({ env: { GIT_INDEX_FILE: join(scratch, 'index'), GIT_EDITOR: ':' } })
    const file = join(scratch, 'COMMIT_EDITMSG')
    await writeFile(file, `${message.trim()}\n`)
    await git.output(['read-tree', tree])
    await git.run(['update-index', '-q', '--refresh'])
    const argumentsOf = [[], [file, 'message'], [file]]
    for (const [index, name] of COMMIT_HOOKS.entries()) {
      const ran = await git.run([
        'hook',
        'run',
        '--ignore-missing',
        name,
        '--',
        ...(argumentsOf[index] ?? []),
      ])
      if (ran.code !== 0) throw hookRefusal(name, ran)
    }
    return [await git.output(['write-tree']), await readFile(file, 'utf8')]
  })
