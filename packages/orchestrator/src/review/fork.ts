import { randomUUID } from 'node:crypto'
import type { Attachment } from '@baton/shared'
import { Fact, handoffMarker } from '@baton/shared/internal'
import type { KeyedRequest, Store } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import { fork, forkable } from '../core/fork.js'
import type { Services } from '../runtime/services.js'
import { andThen, type Outcome } from '../runtime/outcome.js'

export const readAttachments = async (
  store: Store,
  taskId: string,
  wanted: readonly Attachment[],
): Promise<ReadonlyMap<string, Uint8Array>> => {
  const all = await Promise.all(
    wanted.map(
      async ({ filename }) => [filename, await store.readAttachment(taskId, filename)] as const,
    ),
  )
  return new Map(all.flatMap(([filename, bytes]) => (bytes ? [[filename, bytes]] : [])))
}

interface Asked {
  readonly handoffIndex: number
  readonly input?: string | null
  readonly agentName?: string | null
}

/** The agent is read afresh, so that a mended agent file counts too. */
export const forkTask = (
  { tasks, agents, store, now }: Services,
  taskId: string,
  asked: Asked,
  request?: KeyedRequest,
): Promise<Outcome> =>
  andThen(tasks.read(taskId), (source) =>
    andThen(forkable(source, asked.handoffIndex), (handoff) =>
      andThen(agents.resolve(source.repo, asked.agentName ?? handoff.agent.name), async (found) => {
        const old = handoff.agent
        // A workflow may have chosen the model.
        const keepsModel =
          handoff.role === 'step' && found.name === old.name && found.provider === old.provider
        const agent = keepsModel ? { ...found, model: old.model } : found
        const entries = await store.readFacts(Fact, taskId, 0, source.seq)
        const id = randomUUID()
        return andThen(
          fork(source, entries, handoff, { id, agent, input: asked.input ?? null }, now()),
          async (change) => {
            const { state, until } = change
            const activity = change.entries
              .flatMap((entry) => handoffMarker(state, entry) ?? [])
              .filter(({ handoffIndex }) => handoffIndex === handoff.index)
              .map((event) => ({ ...event, taskId: id }))
            const attachments = await readAttachments(store, taskId, state.attachments)
            return E.right(
              await tasks.adopt(change, {
                request,
                activity,
                attachments,
                copyActivity: { fromTaskId: taskId, until, exceptHandoff: handoff.index },
              }),
            )
          },
        )
      }),
    ),
  )
