import { randomUUID } from 'node:crypto'
import { fork, forkableHandoff, handoffMarkers, toTask, type Handoff } from '@baton/domain'
import type { Agent } from '@baton/shared'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise } from '../../engine/failure.js'
import type { Handlers } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import { readAttachments } from '../attachments/files.js'

/** The agent is read afresh, so that a corrected agent file counts. A model that a workflow chose stays. */
const agentForFork = (found: Agent, { role, agent: old }: Handoff): Agent =>
  role === 'step' && found.name === old.name && found.provider === old.provider
    ? { ...found, model: old.model }
    : found

export const forkRoutes = ({
  tasks,
  agents,
  store,
}: Ports<'tasks' | 'agents' | 'store'>): Handlers<'forkTask'> => ({
  forkTask: ({ params, body: { handoffIndex, agentName, input = null }, request, signal }) => {
    const id = randomUUID()
    return pipe(
      tasks.open(params.id, signal),
      TE.bindTo('source'),
      TE.bind('handoff', ({ source }) => TE.fromEither(forkableHandoff(source, handoffIndex))),
      TE.bind('agent', ({ source, handoff }) =>
        agents.resolve(source.repoPath, agentName ?? handoff.agent.name),
      ),
      TE.bind('entries', ({ source }) => tasks.readEntries(source.id, 0, source.seq)),
      TE.flatMapEither(({ source, handoff, agent, entries }) =>
        fork(
          source,
          entries,
          handoff,
          { id, input, agent: agentForFork(agent, handoff) },
          new Date().toISOString(),
        ),
      ),
      TE.flatMap(({ task, entries, activityUntil: until }) =>
        TE.flatMap(
          fromPromise(() =>
            readAttachments(store, { id: params.id, attachments: task.attachments }),
          ),
          (attachments) =>
            tasks.create(id, entries, {
              request,
              attachments,
              copyActivity: { fromTaskId: params.id, until, exceptHandoff: handoffIndex },
              activity: handoffMarkers(task, entries)
                .filter((marker) => marker.handoffIndex === handoffIndex)
                .map((marker) => ({ ...marker, taskId: id })),
            }),
        ),
      ),
      TE.map(toTask),
    )
  },
})
