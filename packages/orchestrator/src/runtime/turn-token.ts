// A turn's token names its attempt and is signed, so any server can check it, and it dies with the turn.
import { createHmac } from 'node:crypto'
import { openHandoff, type Handoff, type TaskState } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import type { TurnId } from '../core/command.js'
import { isSameSecret } from '../http/access.js'
import type { Caller, Services } from './services.js'

export const turnToken = (
  secret: string,
  taskId: string,
  { handoffIndex, attempt }: TurnId,
): string => {
  const name = `${taskId}_${handoffIndex}_${attempt}`
  return `${name}_${createHmac('sha256', secret).update(name).digest('hex')}`
}

export const runningTurn = (
  state: TaskState,
  { handoffIndex, attempt }: TurnId,
): Handoff | null => {
  const handoff = openHandoff(state, handoffIndex)
  return handoff?.step.type === 'running' && handoff.attempt === attempt ? handoff : null
}

export type RunningTurn = Caller & { readonly state: TaskState }

/**
 * Null for a token that is forged, or whose turn is over. `lately` spares the store a read, and may
 * miss that another server has just ended the turn.
 */
export const callerOf = async (
  { secret, tasks }: Services,
  token: string | null,
  when: 'now' | 'lately' = 'now',
): Promise<RunningTurn | null> => {
  const [taskId = '', index, attempt] = token?.split('_') ?? []
  const turn = { handoffIndex: Number(index), attempt: Number(attempt) }
  if (!token || !isSameSecret(token, turnToken(secret, taskId, turn))) return null
  const within = (state?: TaskState): RunningTurn | null => {
    const handoff = state ? runningTurn(state, turn) : null
    return state && handoff
      ? { ...turn, taskId, role: handoff.role, phaseIndex: handoff.phaseIndex, state }
      : null
  }
  const seen = when === 'lately' ? within(tasks.peek(taskId)) : null
  return seen ?? E.fold(() => null, within)(await tasks.read(taskId))
}
