import type { Task } from '@baton/shared'

export type OpenHandoff = Task['openHandoffs'][number]

/**
 * The handoffs that a message can join and an interrupt ends. A turn that waits for a permission or
 * an answer is still under way. An agent inside an event-stream program has no turn of its own.
 */
export const workingHandoffs = ({ openHandoffs, agentChain }: Task): readonly OpenHandoff[] =>
  openHandoffs.filter(
    ({ handoffIndex, state, role }) =>
      !role.endsWith('node') &&
      (state !== 'waiting' || agentChain[handoffIndex]?.turns.at(-1)?.endedAt === null),
  )
