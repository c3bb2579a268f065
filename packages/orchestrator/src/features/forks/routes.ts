import { randomUUID } from 'node:crypto'
import { fork, forkableHandoff, handoffMarkers, toTask } from '@baton/domain'
import type { Fork, Handoff, TaskState } from '@baton/domain'
import type { Agent, Routes } from '@baton/shared'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, type Fallible } from '../../engine/failure.js'
import type { Call, Handlers } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import { readAttachments } from '../attachments/files.js'

/** The agent is read afresh, so that a corrected agent file counts. A model that a workflow chose stays. */
const agentForFork = (found: Agent, { role, agent: old }: Handoff): Agent =>
  role === 'step' && found.name === old.name && found.provider === old.provider
    ? { ...found, model: old.model }
    : found

type ForkPorts = Ports<'tasks' | 'agents' | 'store'>
type ForkCall = Call<Routes['forkTask']>

const planFork = (
  { tasks, agents }: ForkPorts,
  { params, body, signal }: ForkCall,
): Fallible<Fork> =>
  pipe(
    tasks.open(params.id, signal),
    TE.bindTo('source'),
    TE.bind('handoff', ({ source }) => TE.fromEither(forkableHandoff(source, body.handoffIndex))),
    TE.bind('found', ({ source, handoff }) =>
      agents.resolve(source.repoPath, body.agentName ?? handoff.agent.name),
    ),
    TE.bind('entries', ({ source }) => tasks.readEntries(source.id, 0, source.seq)),
    TE.flatMapEither(({ source, handoff, found, entries }) => {
      const request = {
        id: randomUUID(),
        input: body.input ?? null,
        agent: agentForFork(found, handoff),
      }
      return fork(source, entries, handoff, request, new Date().toISOString())
    }),
  )

/** The fork gets the source's attachments, and its activity from before the forked handoff. */
const storeFork = (
  { tasks, store }: ForkPorts,
  { params, body, request }: ForkCall,
  { task, entries, activityUntil }: Fork,
): Fallible<TaskState> => {
  const copyActivity = {
    fromTaskId: params.id,
    until: activityUntil,
    exceptHandoff: body.handoffIndex,
  }
  const activity = handoffMarkers(task, entries)
    .filter(({ handoffIndex }) => handoffIndex === body.handoffIndex)
    .map((marker) => ({ ...marker, taskId: task.id }))
  return pipe(
    fromPromise(() => readAttachments(store, { id: params.id, attachments: task.attachments })),
    TE.flatMap((attachments) =>
      tasks.create(task.id, entries, { request, attachments, copyActivity, activity }),
    ),
  )
}

export const forkRoutes = (ports: ForkPorts): Handlers<'forkTask'> => ({
  forkTask: (call) =>
    pipe(
      planFork(ports, call),
      TE.flatMap((planned) => storeFork(ports, call, planned)),
      TE.map(toTask),
    ),
})
