// Writes an authorship note for each commit that names a task.
import { createHash } from 'node:crypto'
import { authorshipNote, type AuthoredLine } from '@baton/domain'
import {
  blameLines,
  filesWrittenIn,
  listTaskCommits,
  writeNote,
  type CommitFacts,
} from '@baton/git'
import type { ReplyOf, Routes } from '@baton/shared'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type { Fallible } from '../../engine/failure.js'
import { handoffOf } from './answers.js'
import { sourcesOfBlamed, type Asking, type SourcedLine } from './origins.js'

const sha256 = (text: string): string => createHash('sha256').update(text).digest('hex')

const toAuthored =
  (path: string) =>
  ({ line, source }: SourcedLine): readonly AuthoredLine[] => {
    const handoff = handoffOf(source)
    if (!handoff || source.type !== 'task') return []
    const { index: handoffIndex, session, record } = handoff
    const taskId = source.record.task.id
    const tool = record.provider === 'claude-code' ? 'claude' : record.provider
    const conversation = session ?? `${taskId}/${handoffIndex}`
    return [
      { path, line, author: { taskId, handoffIndex, tool, conversation, model: record.model } },
    ]
  }

/** Gives why the commit gets no note, or null once it has one. */
const annotate = (asking: Asking, facts: CommitFacts): Fallible<string | null> => {
  const { repo, signal } = asking
  const { commit } = facts
  const linesIn = (path: string): Fallible<readonly AuthoredLine[]> =>
    pipe(
      blameLines(repo, { rev: commit, path, lines: null }, signal),
      TE.flatMap((blamed) =>
        sourcesOfBlamed(
          asking,
          blamed.filter((it) => it.commit === commit),
        ),
      ),
      TE.map((sourced) => sourced.flatMap(toAuthored(path))),
    )
  return pipe(
    filesWrittenIn(repo, facts, signal),
    TE.flatMap(TE.traverseSeqArray(linesIn)),
    TE.map((all) => all.flat()),
    TE.flatMap((lines): Fallible<string | null> =>
      lines.length === 0
        ? TE.right('The record here gives none of its lines to an agent.')
        : TE.as(
            writeNote(repo, { commit, text: authorshipNote(commit, lines, sha256) }, signal),
            null,
          ),
    ),
  )
}

/** A note that is there already may be another tool's, and stays. */
export const writeNotes = (
  asking: Asking,
  range: string,
): Fallible<ReplyOf<Routes['writeNotes']>> =>
  pipe(
    listTaskCommits(asking.repo, range, asking.signal),
    TE.flatMap(({ commits, noted }) =>
      TE.traverseSeqArray((facts: CommitFacts) =>
        TE.map((reason: string | null) => ({ commit: facts.commit, reason }))(
          noted.has(facts.commit) ? TE.right('It has a note already.') : annotate(asking, facts),
        ),
      )(commits),
    ),
    TE.map((all) => ({
      written: all.flatMap(({ commit, reason }) => (reason === null ? commit : [])),
      skipped: all.flatMap(({ commit, reason }) => (reason === null ? [] : { commit, reason })),
    })),
  )
