import { allows, byteLength, limits, mebibytes, type Move } from '@baton/shared/internal'
import { passed, refuse, type Check } from '../stream/refusal.js'
import type { TaskInfo } from './state.js'

/** A status is part of every summary, so it holds only the start of a long text. */
export const STATUS_CHARS = 4000

export const statusAllows = ({ status }: TaskInfo, move: Move): Check => {
  if (allows({ status }, move)) return passed
  const now = status.type === 'waiting' ? `waiting (${status.reason})` : status.type
  const isWorking = allows({ status }, 'cancel') && !allows({ status }, 'start')
  const advice = isWorking && move !== 'answer' ? ' Let it go on, or cancel it.' : ''
  return refuse('conflict', `Cannot ${move} a task that is ${now}.${advice}`)
}

export const fitsInPrompt = (what: string, text: string): Check =>
  byteLength(text) <= limits.promptBytes
    ? passed
    : refuse('too_large', `${what} is longer than the limit of ${mebibytes(limits.promptBytes)}.`)
