// Where a handoff stands in its program's own conversation, and how it goes on in a copy of that.
import type { Handoff } from './state.js'

type Place = Pick<Handoff, 'checkpoint' | 'forkAt' | 'hasMoved' | 'lacksInstructions'>

/** The place of a handoff that goes on with the session of `earlier`, or for null begins one. */
export const placeIn = (earlier: Handoff | null): Place => ({
  checkpoint: earlier?.checkpoint ?? null,
  forkAt: earlier?.forkAt ?? null,
  hasMoved: earlier?.hasMoved ?? false,
  lacksInstructions: earlier ? earlier.lacksInstructions || !earlier.record.instructions : false,
})

export const withoutSession = (handoff: Handoff): Handoff => ({
  ...handoff,
  ...placeIn(null),
  session: null,
  claim: null,
})

/** Its program's conversation must not change. It goes on in a copy where one can be made, else by a recap. */
export const asCopy = (handoff: Handoff): Handoff => {
  const forkAt = handoff.forkAt ?? handoff.checkpoint
  return forkAt ? { ...handoff, forkAt, claim: null } : withoutSession(handoff)
}

/** As `asCopy`, for a conversation that goes on in another folder. */
export const movedCopy = (handoff: Handoff): Handoff => asCopy({ ...handoff, hasMoved: true })
