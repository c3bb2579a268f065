// What the message box offers after a `/` or an `@`.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { currentConversation, recipientName } from '@baton/domain'
import { listFiles } from '@baton/git'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type { Fallible } from '../../engine/failure.js'
import { defineRoutes } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import type { LocalTask } from '../../ports/tasks.js'
import { worktreeOf } from '../worktrees/locate.js'

const FILES_OFFERED = 50

/** Lower is better: the file's name begins with the text, holds it, or the rest of its path does. */
const rankOf = (path: string, text: string): number => {
  const name = path.slice(path.lastIndexOf('/') + 1)
  return [name.startsWith(text), name.includes(text), path.includes(text)].indexOf(true)
}

export const bestPaths = (paths: readonly string[], typed: string): readonly string[] => {
  const plain = (text: string): string => text.normalize().toLowerCase()
  const text = plain(typed)
  return paths
    .map((path) => ({ path, rank: rankOf(plain(path), text) }))
    .filter(({ rank }) => rank >= 0)
    .sort((a, b) => a.rank - b.rank || a.path.length - b.path.length)
    .slice(0, FILES_OFFERED)
    .map(({ path }) => path)
}

/** The paths as the task's agents name them, from the folder that they work in. */
const pathsOf = (task: LocalTask, signal: AbortSignal): Fallible<readonly string[]> => {
  const { repoPath: repo, snapshot, base, requestedBranch, folder } = task
  const commit =
    snapshot ?? base?.commit ?? (requestedBranch ? `refs/heads/${requestedBranch}` : 'HEAD')
  const prefix = folder ? `${folder}/` : ''
  return pipe(
    listFiles({ repo, worktree: worktreeOf(task), commit }, signal),
    TE.map((all) => all.filter((it) => it.startsWith(prefix)).map((it) => it.slice(prefix.length))),
  )
}

/**
 * Until the task has a folder on this server, the checkout stands in for it. It also does for a
 * sandboxed task, since the program that is asked runs outside, and would load the agent's settings.
 */
const folderOf = (task: LocalTask): string =>
  [task.sandbox ? null : worktreeOf(task)?.path, task.repoPath]
    .flatMap((top) => (top ? join(top, task.folder ?? '') : []))
    .find((path) => existsSync(path)) ?? task.repoPath

export const suggestionRoutes = defineRoutes(
  ({ tasks, agents, programs }: Ports<'tasks' | 'agents' | 'programs'>) => {
    const providerOf = (task: LocalTask, asked?: string): Fallible<string> => {
      const known = asked ?? currentConversation(task)?.agent.provider
      if (known) return TE.right(known)
      const agent = agents.resolve(task.repoPath, recipientName(task))
      return pipe(
        agent,
        TE.map(({ provider }) => provider),
      )
    }

    return {
      listCommands: ({ params, query, signal }) =>
        pipe(
          tasks.open(params.id, signal),
          TE.bindTo('task'),
          TE.bind('provider', ({ task }) => providerOf(task, query.provider)),
          TE.flatMap(({ task, provider }) =>
            programs.ask(
              { provider, repo: task.repoPath, cwd: folderOf(task) },
              (program, asked) => program.listCommands?.(asked),
              signal,
            ),
          ),
          TE.map((commands) => ({ items: commands ?? [] })),
        ),

      listFiles: ({ params, query, signal }) =>
        pipe(
          tasks.open(params.id, signal),
          TE.flatMap((task) => pathsOf(task, signal)),
          TE.map((paths) => ({ items: bestPaths(paths, query.q ?? '').map((path) => ({ path })) })),
        ),
    }
  },
)
