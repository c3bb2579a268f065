import { allows, byteLength, limits, mebibytes, type UserAction } from '@baton/shared/internal'
import { passed, refuse, type Check } from '../stream/refusal.js'
import type { TaskInfo } from './state.js'

/** A status is part of every summary, so it holds only the start of a long text. */
export const STATUS_CHARS = 4000

export const statusAllows = ({ status }: TaskInfo, action: UserAction): Check => {
  if (allows({ status }, action)) return passed
  const now = status.type === 'waiting' ? `waiting (${status.reason})` : status.type
  const isWorking = allows({ status }, 'cancel') && !allows({ status }, 'start')
  const advice = isWorking && action !== 'answer' ? ' Let it go on, or cancel it.' : ''
  return refuse('conflict', `Cannot ${action} a task that is ${now}.${advice}`)
}

export const fitsInPrompt = (what: string, text: string): Check =>
  byteLength(text) <= limits.promptBytes
    ? passed
    : refuse('too_large', `${what} is longer than the limit of ${mebibytes(limits.promptBytes)}.`)
