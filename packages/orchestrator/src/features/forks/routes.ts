import { randomUUID } from 'node:crypto'
import { fork, forkableHandoff, handoffMarkers, talksToUser, toTask } from '@baton/domain'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise } from '../../engine/failure.js'
import { defineRoutes } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import { readAttachments } from '../attachments/files.js'
import { chooseAgent, type ChoicePorts } from '../models/choose.js'
import { measureDiff } from '../worktrees/diff-size.js'

export const forkRoutes = defineRoutes(({ tasks, ...ports }: ChoicePorts & Ports<'tasks'>) => ({
  forkTask: ({
    params: { id },
    body: { handoffIndex, agentName, input = null, ...asked },
    request,
    signal,
  }) =>
    pipe(
      tasks.open(id, signal),
      TE.bindTo('source'),
      TE.bind('handoff', ({ source }) => TE.fromEither(forkableHandoff(source, handoffIndex))),
      // The agent is read afresh, so that a corrected agent file counts.
      TE.bind('chosen', ({ source, handoff: { agent, role, choice } }) =>
        chooseAgent(ports, {
          repo: source.repoPath,
          agentName: agentName ?? agent.name,
          earlier: talksToUser(role) ? choice : null,
          asked,
        }),
      ),
      TE.bind('entries', ({ source }) => tasks.readEntries(id, 0, source.seq)),
      TE.bind('diffSize', ({ source, handoff: { worktree, record } }) =>
        TE.fromTask(() => measureDiff(source, worktree, record.snapshots.before, signal)),
      ),
      TE.flatMapEither(({ source, entries, handoff, chosen, diffSize }) =>
        fork(
          source,
          entries,
          handoff,
          { id: randomUUID(), input, diffSize, ...chosen },
          new Date().toISOString(),
        ),
      ),
      // The fork gets the source's attachments, and its activity from before the forked handoff.
      TE.bind('attachments', ({ task }) =>
        fromPromise(() => readAttachments(ports.store, { ...task, id })),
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
