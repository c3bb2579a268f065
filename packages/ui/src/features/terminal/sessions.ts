// The conversations that were held in the programs' own terminals. Each can become a task.
import { call, chatPath, finishAction, fromResult, hasSucceeded } from '../../core/index.js'
import { isReply, loading, startAction, successOf, updateWith } from '../../core/index.js'
import type { Handlers, HasAction, Remote, ReplyTo, RuntimeMsg, Update } from '../../core/index.js'

export interface Model extends HasAction {
  /** Empty for the repository that the server runs in. Null until the server has said if it has one. */
  readonly repo: string | null
  readonly sessions: Remote<ReplyTo<'listSessions'>>
  /** The `sessionId` that was last asked for. */
  readonly adopting: string | null
}

export const init: Model = { action: null, repo: null, sessions: loading, adopting: null }

const load = (model: Model, repo: string): Update<Model> => [
  { ...model, repo, sessions: loading },
  [call('listSessions', { query: repo ? { repo } : {} })],
]

export const handlers = {
  ChoseRepo: (model, { repo }: { repo: string }) => load(model, repo),
  ClickedAdopt: (model, { provider, sessionId }: { provider: string; sessionId: string }) => {
    if (model.action?.type === 'pending') return [model, []]
    const body = { provider, sessionId, repo: model.repo || null }
    return startAction({ ...model, adopting: sessionId }, call('adoptSession', { body }))
  },
} satisfies Handlers<Model>

export const update = updateWith<Model>(handlers)

/** Listing starts the programs, so it is done once for a visit, and not again at a reconnection. */
export const receive = (model: Model, msg: RuntimeMsg): Update<Model> => {
  if (msg.type === 'Arrived')
    return [{ ...init, action: model.action?.type === 'pending' ? model.action : null }, []]
  const server = model.repo === null && successOf(msg, 'server')
  if (server) return load(model, server.repo ? '' : (server.recentRepos[0] ?? ''))
  if (isReply(msg, 'listSessions') && (msg.request.query?.repo ?? '') === model.repo)
    return [{ ...model, sessions: fromResult(msg.result) }, []]
  const task = hasSucceeded(model, msg, 'adoptSession') && successOf(msg, 'adoptSession')
  return task ? [model, [{ type: 'Navigate', path: chatPath(task.id) }]] : finishAction(model, msg)
}
