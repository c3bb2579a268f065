// The facts with which a task begins, from the body of `POST /tasks`.
import { fitsInPrompt, taskCreated, type Fact, type TaskCreated } from '@baton/domain'
import { findBranch, folderWithin } from '@baton/git'
import type { NewTask } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, fromPromise, orFail, skip, type Fallible } from '../../engine/failure.js'
import type { Ports } from '../../ports/ports.js'
import { asDependency, readNeeded, sharedBranch } from '../dependencies/lookup.js'
import { readIssue, type ReadIssue } from '../forge/issues.js'
import { repoForTask } from '../repositories/find.js'

export type NewTaskPorts = Ports<'store' | 'agents' | 'repos' | 'server' | 'forges'>

export interface Origin extends Pick<TaskCreated, 'id' | 'partOf'> {
  /** True where no user has read the issue, so that only people with write access are heard. */
  readonly isAutomatic: boolean
}

const requireBranch = (repo: string, name: string, signal: AbortSignal): Fallible<unknown> =>
  pipe(
    findBranch(repo, name, signal),
    orFail('unusable', `baseBranch must be a local branch, and ${repo} has none named "${name}".`),
  )

export const factsForNewTask = (
  ports: NewTaskPorts,
  body: NewTask,
  { id, partOf, isAutomatic }: Origin,
  signal: AbortSignal,
): Fallible<readonly [TaskCreated, ...Fact[]]> => {
  const { store, agents, repos, forges } = ports
  const { description: own = null, issue, baseBranch = null, isChat = false, after = [] } = body
  if (!own && !issue) return fail('malformed', 'description is missing. Give one, or an issue.')
  if (issue && isChat)
    return fail('malformed', 'A chat begins with a message, so it takes no issue.')
  return pipe(
    TE.fromEither(fitsInPrompt('description', own ?? '')),
    TE.flatMap(() => repoForTask(ports, body.repo, signal)),
    TE.tap((repo) => (baseBranch ? requireBranch(repo, baseBranch, signal) : skip)),
    TE.bindTo('repo'),
    TE.bind('folder', ({ repo }) => fromPromise(() => folderWithin(repo, body.repo ?? repo))),
    TE.bind('agent', ({ repo }) => agents.resolveIfNamed(repo, body.agentName)),
    TE.bind('settings', () => fromPromise(store.readSettings)),
    TE.bind('needed', ({ repo }) => readNeeded(store, repos.addressOf(repo), after)),
    TE.bind('baseBranch', ({ repo, needed: [first] }): Fallible<string | null> =>
      first ? sharedBranch(repo, baseBranch ?? first.base?.branch, signal) : TE.right(baseBranch),
    ),
    TE.bind('read', ({ repo }): Fallible<ReadIssue | null> =>
      issue
        ? TE.flatMap(forges.require(repo, signal), (forge) =>
            readIssue(forge, { issue, own, writersOnly: isAutomatic }),
          )
        : skip,
    ),
    TE.map(({ repo, folder, agent, baseBranch, needed, read, settings: { budget } }) => {
      const place = { repo: repos.addressOf(repo), folder, baseBranch, partOf }
      const [description, defaultAgent] = [read?.description ?? own ?? '', agent?.name ?? null]
      const dependencies = needed.map(asDependency)
      return [
        taskCreated({ id, description, budget, isChat, defaultAgent, ...place }),
        ...(read ? [read.fact] : []),
        ...(needed.length > 0 ? [{ type: 'DependenciesSet', dependencies } as const] : []),
      ]
    }),
  )
}
