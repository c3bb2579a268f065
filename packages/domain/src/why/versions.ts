// The versions that a task's files have gone through, and who made each. Why and bisect both walk them.
import { latestPrompt } from '../handoffs/handoff.js'
import { findOpenHandoff } from '../handoffs/queries.js'
import { evolveFromStart, type TaskState } from '../task-stream/evolve.js'
import type { Fact, TaskEntry } from '../task-stream/facts.js'
import { findParallelWorktree, latestSnapshot } from '../worktrees/state.js'
import type { Author, Version } from '../worktrees/version.js'

/** A commit that Baton made of a version, for a merge or a push. */
export interface Delivery {
  readonly commit: string
  readonly version: string
  readonly at: string
}

/** Null names the task's own worktree. */
type ByWorktree<A> = Map<string | null, A>

export interface FileHistory {
  /** By commit. Each comes after its parents. */
  readonly versions: ReadonlyMap<string, Version>
  /** Each worktree's latest version. */
  readonly heads: ReadonlyMap<string | null, string>
  /** The turn that is writing in a worktree, or that was lost before it left a snapshot. */
  readonly writers: ReadonlyMap<string | null, Author>
  readonly deliveries: readonly Delivery[]
}

interface Draft extends FileHistory {
  readonly versions: Map<string, Version>
  readonly heads: ByWorktree<string>
  readonly writers: ByWorktree<Author>
  readonly deliveries: Delivery[]
  /** The version that each handoff began with, which a rewind goes back to. */
  readonly beginnings: Map<number, string>
}

export const BY_HAND: Author = { type: 'hand' }

const addVersion = (draft: Draft, worktree: string | null, version: Version): void => {
  if (!draft.versions.has(version.commit)) draft.versions.set(version.commit, version)
  draft.heads.set(worktree, version.commit)
}

const addBase = ({ versions }: Draft, commit: string): void => {
  if (!versions.has(commit)) versions.set(commit, { commit, parents: [], author: { type: 'base' } })
}

const present = (...commits: readonly (string | null | undefined)[]): readonly string[] =>
  commits.flatMap((it) => it ?? [])

const advance = (
  draft: Draft,
  worktree: string | null,
  commit: string | null,
  author: Author,
): void => {
  if (commit)
    addVersion(draft, worktree, { commit, parents: present(draft.heads.get(worktree)), author })
}

const merged = (
  { snapshot, conflicts }: { readonly snapshot: string; readonly conflicts: readonly string[] },
  type: 'merge' | 'update',
  parents: readonly string[],
): Version => ({ commit: snapshot, parents, author: { type }, hasConflicts: conflicts.length > 0 })

const turnOf = (task: TaskState, index: number): { worktree: string | null; author: Author } => {
  const handoff = findOpenHandoff(task, index)
  const followUp = handoff?.record.followUps.length ? latestPrompt(handoff) : null
  return { worktree: handoff?.worktree ?? null, author: { type: 'handoff', index, followUp } }
}

/** `before` and `after` are the task around the fact. */
const apply = (draft: Draft, fact: Fact, at: string, before: TaskState, after: TaskState): void => {
  const { heads, writers, beginnings, deliveries } = draft
  const betweenTurns = (worktree: string | null, commit = latestSnapshot(after, worktree)): void =>
    advance(draft, worktree, commit, writers.get(worktree) ?? BY_HAND)
  switch (fact.type) {
    case 'BasePinned':
    case 'WorktreeCreated':
      addBase(draft, fact.base.commit)
      if (!before.snapshot) heads.set(null, fact.base.commit)
      return
    case 'TurnStarted': {
      const { worktree, author } = turnOf(after, fact.handoffIndex)
      betweenTurns(worktree)
      writers.set(worktree, author)
      if (fact.attempt === 1) beginnings.set(fact.handoffIndex, heads.get(worktree) ?? '')
      return
    }
    case 'TurnEnded': {
      const { worktree, author } = turnOf(before, fact.handoffIndex)
      advance(draft, worktree, fact.snapshot, author)
      if (fact.snapshot) writers.delete(worktree)
      return
    }
    // A turn that left no snapshot answers for later changes only while it may yet run again.
    case 'HandoffClosed':
    case 'HandoffPaused':
      return void writers.delete(turnOf(before, fact.handoffIndex).worktree)
    case 'Forked':
    case 'Imported':
      return writers.clear()
    case 'EditedByHand':
      return advance(draft, null, fact.snapshot, BY_HAND)
    case 'SnapshotTaken':
      return betweenTurns(fact.side)
    case 'SideOpened':
      betweenTurns(fact.parent)
      return void heads.set(fact.side, fact.snapshot)
    case 'SideMerged': {
      const into = findParallelWorktree(before, fact.side)?.parent ?? null
      return addVersion(
        draft,
        into,
        merged(fact, 'merge', present(heads.get(into), heads.get(fact.side))),
      )
    }
    case 'BaseBroughtIn':
      addBase(draft, fact.commit)
      return addVersion(draft, null, merged(fact, 'update', present(fact.commit, heads.get(null))))
    case 'Rewound': {
      betweenTurns(null, fact.kept)
      const { handoffIndex: index } = fact
      const target = index === null ? before.rewinds?.top.kept : beginnings.get(index)
      if (target) heads.set(null, target)
      return advance(draft, null, fact.snapshot, BY_HAND)
    }
    case 'WorktreeFreed':
      return betweenTurns(null)
    case 'MergePrepared':
      betweenTurns(null)
      return void deliveries.push({ commit: fact.commit, version: fact.snapshot, at })
    case 'PushPrepared':
      return void deliveries.push({
        commit: fact.commit,
        version: heads.get(null) ?? fact.commit,
        at,
      })
    default:
  }
}

export const fileHistoryOf = (entries: readonly TaskEntry[]): FileHistory => {
  const draft: Draft = {
    versions: new Map(),
    heads: new Map(),
    writers: new Map(),
    deliveries: [],
    beginnings: new Map(),
  }
  let task: TaskState | null = null
  for (const entry of entries) {
    const after: TaskState | null = evolveFromStart(task, entry)
    if (task && after) apply(draft, entry.fact, entry.at, task, after)
    task = after
  }
  return draft
}

/** A version and all that it was made from, parents first. */
export const versionsUpTo = ({ versions }: FileHistory, last: string): readonly Version[] => {
  const wanted = new Set([last])
  for (const commit of wanted)
    for (const parent of versions.get(commit)?.parents ?? []) wanted.add(parent)
  return [...versions.values()].filter(({ commit }) => wanted.has(commit))
}
