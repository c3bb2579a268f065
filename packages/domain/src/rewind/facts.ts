import { CommitId, Count, DiffSize, nullable } from '@baton/shared/internal'
import { defineFact, type FactsOf } from '../stream/facts.js'

export const rewindFacts = {
  /** A null `handoffIndex` undoes the latest rewind. `kept` has the files that `snapshot` replaces. */
  Rewound: defineFact(
    {
      handoffIndex: nullable(Count),
      snapshot: CommitId,
      kept: CommitId,
      diffSize: nullable(DiffSize),
    },
    {
      snapshot: ({ snapshot }) => snapshot,
      commit: ({ kept }) => kept,
      history: ({ handoffIndex, kept }) => [
        handoffIndex === null ? 'rewind_undone' : 'rewound',
        { handoffIndex, commit: kept },
      ],
    },
  ),
}

export type RewindFact = FactsOf<typeof rewindFacts>
