// What a race's judge is asked, and how its reply is read. It sees letters and diffs, and no names.
import { clip, fenced, fingerprint } from '@baton/shared/internal'
import { cutToFit, paragraphs, section } from '../handoffs/prompts.js'
import type { OfType } from '../stream/facts.js'
import type { RaceFact } from './facts.js'
import { finalists, type RaceState } from './race-stream.js'

const DIFFS_BYTES = 400 * 1024
const JOB_BYTES = 64 * 1024
const REASON_CHARS = 1000

const letterAt = (position: number): string => String.fromCharCode('A'.charCodeAt(0) + position)

/** The finalists in the order of their letters, which says nothing about the order that the user gave. */
export const blindOrder = (race: RaceState): readonly number[] => {
  const keyOf = (index: number): string => fingerprint(race.entrants[index]?.taskId ?? '')
  return finalists(race).toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1))
}

/** `patches` are in `blindOrder`. */
export const judgePrompt = ({ description }: RaceState, patches: readonly string[]): string =>
  paragraphs(
    `${patches.length} solutions to one job follow. Your working folder has the files that they all began from. Rank them by how well they do the job: correct and complete first, then simple and in keeping with the project. Change no file.`,
    section('The job', cutToFit(description, JOB_BYTES)),
    ...patches.map((patch, position) =>
      section(
        `Solution ${letterAt(position)}`,
        fenced('diff', cutToFit(patch, Math.floor(DIFFS_BYTES / patches.length))),
      ),
    ),
    section(
      'Your answer',
      'End with one line for each solution, the best first, in this form:\n\nRANK. LETTER: the reason for its rank, in a sentence or two',
    ),
  )

const VERDICT = /^[\s>*_]*(\d+)[.)][\s*_]*(?:Solution\s+)?([A-Z])\b[\s*_]*[:.–—-]?[\s*_]*(.*)$/gim

/** The last line for each letter counts, since a judge may think aloud first. */
export const readVerdicts = (race: RaceState, reply: string): OfType<RaceFact, 'RaceJudged'> => {
  const lines = [...reply.matchAll(VERDICT)]
  const found = blindOrder(race).flatMap((entrant, position) => {
    const [, rank, , reason = ''] = lines.findLast((it) => it[2] === letterAt(position)) ?? []
    return rank ? { rank: Number(rank), entrant, reason: clip(reason.trim(), REASON_CHARS) } : []
  })
  if (found.length < finalists(race).length)
    return unjudged('The judge did not rank every solution, so its reply was not used.')
  const verdicts = found.sort((a, b) => a.rank - b.rank).map(({ rank: _, ...verdict }) => verdict)
  return { type: 'RaceJudged', verdicts, problem: null }
}

export const unjudged = (problem: string): OfType<RaceFact, 'RaceJudged'> => ({
  type: 'RaceJudged',
  verdicts: [],
  problem,
})
