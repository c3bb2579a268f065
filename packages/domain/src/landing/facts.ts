import { CommitId, Count, list, nullable, oneOf, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import { landFields } from '../review/facts.js'
import { defineFact, type FactsOf } from '../stream/facts.js'

export const LandOptions = struct(landFields)
export type LandOptions = t.TypeOf<typeof LandOptions>

/**
 * Where a task stands in its queue. It is `next` when `parent` is the branch's tip and no task ahead
 * may still land. It is `behind` when it can be tried on `parent` meanwhile, and else `later`.
 */
export const Place = struct({
  position: Count,
  turn: oneOf('later', 'behind', 'next'),
  parent: nullable(CommitId),
})
export type Place = t.TypeOf<typeof Place>

/**
 * Why an attempt cannot land. The agent can mend the first four. `nothing_new` is work that the
 * branch has already, and `other` is for the user.
 */
export const Setback = struct({
  cause: oneOf('conflict', 'check', 'hook', 'markers', 'nothing_new', 'other'),
  detail: t.string,
  files: list(t.string),
  output: t.string,
})
export type Setback = t.TypeOf<typeof Setback>

export const landingFacts = {
  /** It is to join the queue when it completes. */
  LandingPlanned: defineFact({ options: LandOptions }, { history: () => ['landing_planned', {}] }),

  /** `snapshot` has the files that are to land. Later edits are not part of it. */
  LandingQueued: defineFact(
    { options: LandOptions, branch: t.string, snapshot: CommitId },
    {
      snapshot: ({ snapshot }) => snapshot,
      history: ({ branch }) => ['landing_queued', { branch }],
    },
  ),

  /** Another `parent` begins a new attempt. */
  QueueMoved: defineFact({ place: Place }, {}),

  /** `commit` has the work on top of the place's parent. It is signed, and has been through the hooks. */
  LandingPrepared: defineFact({ commit: CommitId }, { commit: ({ commit }) => commit }),

  /** `command` has passed on that commit. Null where the repository has no check. */
  LandingPassed: defineFact(
    { command: nullable(t.string) },
    { history: ({ command }) => (command ? ['landing_checked', { text: command }] : null) },
  ),

  /** The check that has passed is no longer the repository's, so the commit is checked again. */
  LandingCheckChanged: defineFact({}, { internal: true }),

  LandingSetBack: defineFact({ setback: Setback }, {}),

  /** The check that the attempt has failed passes without the task's work. */
  BaseFoundGreen: defineFact({}, { internal: true }),

  /** It waits for something that only the user can change. Others may pass one that waits for `red_base`. */
  LandingHeld: defineFact(
    { reason: oneOf('checkout', 'red_base'), detail: t.string },
    { history: ({ detail }) => ['landing_held', { text: detail }] },
  ),

  RepairBegun: defineFact(
    { detail: t.string },
    { history: ({ detail }) => ['repair_started', { text: detail }] },
  ),

  /** `commit` is null if nothing landed, or the branch had all the work already. */
  LandingEnded: defineFact(
    { outcome: oneOf('landed', 'failed', 'left'), detail: t.string, commit: nullable(CommitId) },
    { history: ({ outcome, detail }) => [`landing_${outcome}`, { text: detail }] },
  ),
}

export type LandingFact = FactsOf<typeof landingFacts>
