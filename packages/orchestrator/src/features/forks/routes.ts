import { randomUUID } from 'node:crypto'
import { fork, forkableHandoff, handoffMarkers, toTask } from '@baton/domain'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise } from '../../engine/failure.js'
import { defineRoutes } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import { readAttachments } from '../attachments/files.js'

type ForkPorts = Ports<'tasks' | 'agents' | 'store'>

export const forkRoutes = defineRoutes(({ tasks, agents, store }: ForkPorts) => ({
  forkTask: ({
    params: { id },
    body: { handoffIndex, agentName, input = null },
    request,
    signal,
  }) =>
    pipe(
      tasks.open(id, signal),
      TE.bindTo('source'),
      TE.bind('handoff', ({ source }) => TE.fromEither(forkableHandoff(source, handoffIndex))),
      // The agent is read afresh, so that a corrected agent file counts.
      TE.bind('agent', ({ source, handoff }) =>
        agents.resolve(source.repoPath, agentName ?? handoff.agent.name),
      ),
      TE.bind('entries', ({ source }) => tasks.readEntries(id, 0, source.seq)),
      TE.flatMapEither(({ source, entries, handoff, agent }) =>
        fork(
          source,
          entries,
          handoff,
          { id: randomUUID(), input, agent },
          new Date().toISOString(),
        ),
      ),
      // The fork gets the source's attachments, and its activity from before the forked handoff.
      TE.bind('attachments', ({ task }) =>
        fromPromise(() => readAttachments(store, { ...task, id })),
      ),
      TE.flatMap(({ task, entries, activityUntil: until, attachments }) => {
        const copyActivity = { fromTaskId: id, until, exceptHandoff: handoffIndex }
        const markers = handoffMarkers(task, entries)
        const activity = markers.filter((marker) => marker.handoffIndex === handoffIndex)
        return tasks.create(task.id, entries, { request, attachments, copyActivity, activity })
      }),
      TE.map(toTask),
    ),
}))
