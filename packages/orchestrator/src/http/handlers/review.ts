import type { Task } from '@baton/shared'
import { defaultAgentName, toTask } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { changesOf } from '../../review/changes.js'
import { clean } from '../../review/clean.js'
import { forkTask } from '../../review/fork.js'
import { mergeTask, resolveConflicts } from '../../review/merge.js'
import { pushTask } from '../../review/push.js'
import { reportOf } from '../../review/report.js'
import { exportTask, importTask, withHandEdits } from '../../review/transfer.js'
import { keyedQueue } from '../../runtime/keyed-queue.js'
import type { Services } from '../../runtime/services.js'
import { andThen, type Outcome } from '../../runtime/outcome.js'
import type { Handlers, ServerFacts } from '../handler.js'
import { repoAt } from './repos.js'
import { existsSync } from 'node:fs'

type Names =
  | 'diff'
  | 'forkTask'
  | 'mergeTask'
  | 'resolveConflicts'
  | 'pushTask'
  | 'exportTask'
  | 'report'
  | 'importTask'
  | 'clean'

const asTask = async (outcome: Promise<Outcome>): Promise<Outcome<Task>> =>
  E.map(toTask)(await outcome)

export const reviewHandlers = (services: Services, server: ServerFacts): Pick<Handlers, Names> => {
  const { tasks, agents, workspace } = services
  // Each merge begins from where the one before it left the branch.
  const inRepo = keyedQueue()

  const homeFor = async (asked: string | undefined, exported: string): Promise<Outcome<string>> => {
    if (asked) return repoAt(services, asked)
    // Only a repository that is already here, since a file must not make the server call a host.
    const found = existsSync(services.repos.pathOf(exported))
      ? await repoAt(services, exported)
      : null
    return found && E.isRight(found)
      ? found
      : E.right(server.repo ?? (await workspace.scratchRepo()))
  }

  return {
    diff: ({ params, query }) => andThen(tasks.read(params.id), (state) => changesOf(state, query)),
    forkTask: ({ params, body, request }) => asTask(forkTask(services, params.id, body, request)),
    mergeTask: ({ params: { id }, body, request }) =>
      andThen(tasks.read(id), ({ repo }) =>
        asTask(inRepo(repo, () => mergeTask(services, id, body, request))),
      ),
    resolveConflicts: ({ params: { id }, body, request }) =>
      andThen(tasks.read(id), (state) =>
        andThen(agents.resolve(state.repo, body.agentName ?? defaultAgentName(state)), (agent) =>
          asTask(resolveConflicts(services, id, agent, body, request)),
        ),
      ),
    pushTask: ({ params, body, request }) => asTask(pushTask(services, params.id, body, request)),
    exportTask: ({ params }) =>
      andThen(withHandEdits(services, params.id), async (state) =>
        E.right(await exportTask(services, state)),
      ),
    report: ({ params }) =>
      andThen(tasks.read(params.id), async (state) => E.right({ markdown: await reportOf(state) })),
    importTask: ({ query, body, request }) =>
      andThen(homeFor(query.repo, body.task.repo), (repo) =>
        asTask(importTask(services, body, repo, request)),
      ),
    clean: async ({ body }) => E.right({ items: await clean(services, body.dryRun ?? false) }),
  }
}
