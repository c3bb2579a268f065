// Finds who wrote lines. git says which commit brought one, the commit says which task, and the task's
// snapshots say which handoff.
import { BY_HAND, findHandoff, type Author } from '@baton/domain'
import { blameLines, describeCommits, NO_SNAPSHOTS, traceCommit, traceDiffSide } from '@baton/git'
import type { BlamedLine, CommitFacts, Lines } from '@baton/git'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, orFail, type Failure, type Fallible } from '../../engine/failure.js'
import { planDiff } from '../review/diff.js'
import type { Records, TaskRecord } from './records.js'

export type Source = { readonly commit: CommitFacts | null } & (
  | { readonly type: 'task'; readonly record: TaskRecord; readonly author: Author }
  // `record` is set where only the snapshots are missing.
  | { readonly type: 'missing'; readonly taskId: string; readonly record: TaskRecord | null }
  | { readonly type: 'outside' }
)

export type SourcedLine = Pick<BlamedLine, 'line' | 'text'> & { readonly source: Source }
type Sourced = Fallible<readonly SourcedLine[]>

export interface Asking {
  readonly repo: string
  readonly records: Records
  readonly signal: AbortSignal
}

const sourced = (lines: readonly BlamedLine[], source: Source): readonly SourcedLine[] =>
  lines.map(({ line, text }) => ({ line, text, source }))

/** Lines that are from one file of one commit. */
interface Group extends Lines {
  readonly commit: string | null
  readonly members: readonly BlamedLine[]
}

/** `explain` is asked about each group's lines by their places in its commit, which the result does not keep. */
const byCommit = (blamed: readonly BlamedLine[], explain: (group: Group) => Sourced): Sourced => {
  const groups = new Map<string, BlamedLine[]>()
  for (const it of blamed) {
    const key = `${it.commit} ${it.from.path}`
    if (!groups.get(key)?.push(it)) groups.set(key, [it])
  }
  return pipe(
    [...groups.values()],
    TE.traverseSeqArray((lines) => {
      const members = lines.map((it) => ({ ...it, line: it.from.line }))
      const group = { commit: lines[0]?.commit ?? null, path: lines[0]?.from.path ?? '', members }
      return TE.map((found: readonly SourcedLine[]) => {
        const sources = new Map(found.map(({ line, source }) => [line, source]))
        return lines.flatMap((it) =>
          sourced([it], sources.get(it.from.line) ?? { type: 'outside', commit: null }),
        )
      })(explain({ ...group, lines: members.map(({ line }) => line) }))
    }),
    TE.map((all) => all.flat().sort((a, b) => a.line - b.line)),
  )
}

/** Null for a commit of the base. */
const authorOf = (
  { history }: TaskRecord,
  version: string | null,
  newest: Author,
): Author | null => {
  const author = version === null ? newest : history.versions.get(version)?.author
  return author && author.type !== 'base' ? author : null
}

/** The versions that a commit may have been made from, likeliest first. */
const likelyVersions = (
  { history }: TaskRecord,
  { commit, authoredAtMs }: CommitFacts,
): readonly string[] => {
  const distance = (it: (typeof history.deliveries)[number]): number =>
    it.commit === commit ? -1 : Math.abs(Date.parse(it.at) - authoredAtMs)
  const delivered = history.deliveries.toSorted((a, b) => distance(a) - distance(b))
  if (delivered[0]?.commit === commit) return [delivered[0].version]
  return [...delivered.map(({ version }) => version), history.heads.get(null) ?? []].flat()
}

/** One task's claim to lines of a commit. It has none to those that it got from its base. */
const claimOf =
  ({ repo, records, signal }: Asking, commit: CommitFacts, group: Group) =>
  (taskId: string): Sourced =>
    TE.flatMap(records.read(taskId), (record): Sourced => {
      const missing = TE.right(sourced(group.members, { type: 'missing', commit, taskId, record }))
      if (!record?.files) return missing
      const asked = { ...group, commit, versions: likelyVersions(record, commit) }
      return pipe(
        traceCommit(repo, record.files, asked, signal),
        TE.map((traced) =>
          traced.flatMap((it) => {
            const author = authorOf(record, it.commit, BY_HAND)
            return author ? sourced([it], { type: 'task', commit, record, author }) : []
          }),
        ),
        TE.orElse((failure: Failure) =>
          failure.reason === NO_SNAPSHOTS || failure.reason === 'repository'
            ? missing
            : TE.left(failure),
        ),
      )
    })

/** Where several tasks claim a line, as in a squash of them all, the one that knows most wins. */
const certainty = ({ source }: SourcedLine): number =>
  source.type === 'task'
    ? source.author.type === 'handoff'
      ? 3
      : 1
    : source.type === 'missing'
      ? 2
      : 0

export const sourcesOfBlamed = (asking: Asking, blamed: readonly BlamedLine[]): Sourced =>
  pipe(
    describeCommits(
      asking.repo,
      [...new Set(blamed.flatMap(({ commit }) => commit ?? []))],
      asking.signal,
    ),
    TE.flatMap((described) =>
      byCommit(blamed, (group) => {
        const commit = described.find((it) => it.commit === group.commit) ?? null
        const unclaimed = sourced(group.members, { type: 'outside', commit })
        if (!commit) return TE.right(unclaimed)
        return pipe(
          asking.records.tasksBehind(commit, group.path),
          TE.flatMap(TE.traverseSeqArray(claimOf(asking, commit, group))),
          // The last one for a line counts.
          TE.map((claims) =>
            [...unclaimed, ...claims.flat()].sort((a, b) => certainty(a) - certainty(b)),
          ),
        )
      }),
    ),
  )

/** A null `rev` reads the file in the checkout. */
export const sourcesAt = (asking: Asking, rev: string | null, { path, lines }: Lines): Sourced =>
  TE.flatMap(blameLines(asking.repo, { rev, path, lines }, asking.signal), (blamed) =>
    sourcesOfBlamed(asking, blamed),
  )

type DiffScope = Parameters<typeof planDiff>[1] & {
  readonly side: 'old' | 'new'
  readonly seenTrees: string
}

/** For one side of a task's diff. With no scope, the new side is the task's files as they are now. */
export const sourcesInTask = (
  asking: Asking,
  taskId: string,
  scope: DiffScope,
  lines: Lines,
): Sourced => {
  const { records, signal } = asking
  const trace = (record: TaskRecord): Sourced =>
    TE.flatMap(planDiff(record.task, scope, signal, scope.seenTrees), (plan) => {
      const { task, history, files } = record
      if (!plan || !files) return fail('not_found', 'The task has no files yet.')
      const { work, request: diff } = plan
      const worktree = findHandoff(task, scope.handoffIndex ?? null)?.worktree ?? null
      const end = scope.side === 'old' ? diff.from : diff.to
      const version = end ?? history.heads.get(worktree) ?? work.base
      const newest = (!end && scope.side === 'new' && history.writers.get(worktree)) || BY_HAND
      return TE.flatMap(
        traceDiffSide({ ...files, work }, { ...lines, diff, side: scope.side, version }, signal),
        (traced) =>
          byCommit(traced, (group) => {
            const author = authorOf(record, group.commit, newest)
            return author
              ? TE.right(sourced(group.members, { type: 'task', commit: null, record, author }))
              : sourcesAt(asking, group.commit, group)
          }),
      )
    })
  return pipe(
    records.read(taskId),
    orFail('not_found', `There is no task with the id "${taskId}".`),
    TE.flatMap(trace),
  )
}
