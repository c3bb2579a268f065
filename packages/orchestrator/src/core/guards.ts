import type { Agent } from '@baton/shared'
import { allows, byteLength, isEventStream, limits, mebibytes } from '@baton/shared/internal'
import type { Move, TaskState } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { refuse, type Refusal } from './command.js'

export type Check = E.Either<Refusal, null>

const pass: Check = E.right(null)

export const allowed = (state: TaskState, move: Move): Check => {
  if (allows(state, move)) return pass
  const { status } = state
  const now = status.type === 'waiting' ? `waiting (${status.reason})` : status.type
  const hint = move !== 'answer' && allows(state, 'cancel') && !allows(state, 'start')
  return refuse(
    'conflict',
    `Cannot ${move} a task that is ${now}.${hint ? ' Let it go on, or cancel it.' : ''}`,
  )
}

export const fitsPrompt = (what: string, text: string): Check =>
  byteLength(text) <= limits.promptBytes
    ? pass
    : refuse('too_large', `${what} is longer than the limit of ${mebibytes(limits.promptBytes)}.`)

/** An event-stream program takes its prompt as an argument. */
export const fitsProgram = (what: string, text: string, agent: Agent): Check => {
  if (!isEventStream(agent)) return fitsPrompt(what, text)
  const why = `${agent.name} takes its prompt as a command-line argument`
  if (text.includes('\0')) return refuse('unusable', `${what} cannot hold a NUL character: ${why}.`)
  return byteLength(text) <= limits.argumentBytes
    ? pass
    : refuse(
        'too_large',
        `${what} is longer than the limit of ${limits.argumentBytes / 1024} KiB: ${why}. Attach a file instead.`,
      )
}

export const unless = (fault: string | null): Check =>
  fault === null ? pass : refuse('conflict', fault)

/** The first refusal among the checks, or else what `then` gives. */
export const given = <A>(
  checks: readonly Check[],
  then: () => E.Either<Refusal, A>,
): E.Either<Refusal, A> => checks.find(E.isLeft) ?? then()
