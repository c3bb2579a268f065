import { toTask } from '@baton/domain'
import type { ForgeInfo } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, recoverFrom, skip, type Fallible } from '../../engine/failure.js'
import { defineRoutes, runCommandOn } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import { readConfig, type TrustPorts } from '../repositories/config.js'
import { repoForTask } from '../repositories/find.js'
import { runOperation, type RequestPorts } from '../review/operations.js'
import { requestOf } from '../review/routes.js'
import { BODY_CHARS, draftOf, TITLE_CHARS } from './pull-request.js'
import { chooseForge } from './push.js'

/** Tries the token. It never fails: what is wrong is in `problem`. */
export const inspectForge = async (
  ports: TrustPorts & Ports<'forges'>,
  repo: string,
  signal: AbortSignal,
): Promise<ForgeInfo> => {
  const [config, forge] = [
    await readConfig(ports, repo)(),
    await ports.forges.require(repo, signal)(),
  ]
  const label = (E.isRight(config) && config.right?.forge?.label) || null
  if (E.isLeft(forge))
    return { kind: null, api: null, repo: null, label, problem: forge.left.detail }
  const tried = await forge.right.checkAccess()
  const problem = E.isLeft(tried)
    ? tried.left.detail
    : (label && ports.forges.labelProblems.get(repo)) || null
  return { ...forge.right.address, label, problem }
}

export const forgeRoutes = defineRoutes(
  (ports: RequestPorts & Ports<'forges' | 'agents' | 'machine' | 'repos' | 'server'>) => {
    const { tasks, forges } = ports
    return {
      getForge: ({ query, signal }) =>
        TE.flatMapTask(
          repoForTask(ports, query.repo, signal),
          (repo) => () => inspectForge(ports, repo, signal),
        ),

      listIssues: ({ query, signal }) =>
        pipe(
          repoForTask(ports, query.repo, signal),
          TE.flatMap((repo) => forges.require(repo, signal)),
          TE.flatMap((forge) =>
            recoverFrom('not_found', TE.as(forge.checkAccess, []))(forge.listIssues()),
          ),
          TE.map((all) => ({
            items: all.map(({ number, url, title, author, labels }) => ({
              number,
              url,
              title,
              author,
              labels,
            })),
          })),
        ),

      draftPullRequest: ({ params, signal }) =>
        pipe(
          tasks.open(params.id, signal),
          TE.bindTo('task'),
          TE.bind('draft', ({ task }) => draftOf({ task, signal })),
          TE.flatMapTask(({ task, draft }) => async () => {
            const tried = await TE.flatMap(
              forges.require(task.repoPath, signal),
              (it) => it.checkAccess,
            )()
            return { ...draft, problem: E.isLeft(tried) ? tried.left.detail : null }
          }),
        ),

      followPullRequest: (call) => runCommandOn(tasks, call, { type: 'SetFollow', ...call.body }),

      pushTask: (call) => {
        const {
          remote = null,
          noVerify = false,
          title = null,
          body = null,
          follow = null,
        } = call.body
        const pullRequest =
          call.body.pullRequest === true || title !== null || body !== null || follow === true
        if ((title?.length ?? 0) > TITLE_CHARS || (body?.length ?? 0) > BODY_CHARS)
          return fail(
            'too_large',
            `title may have ${TITLE_CHARS} characters, and body ${BODY_CHARS}.`,
          )
        const options = { remote, pullRequest, noVerify, title, body, follow, isFollowUp: false }
        return pipe(
          tasks.open(call.params.id, call.signal),
          TE.tap(({ repoPath }): Fallible<unknown> =>
            pullRequest ? chooseForge(ports, repoPath, follow, call.signal) : skip,
          ),
          TE.flatMap((task) =>
            runOperation(ports, call, { type: 'push', ...options, ...requestOf(task, call.body) }),
          ),
          TE.map(({ task }) => toTask(task)),
        )
      },
    }
  },
)
