import type { Entry } from './fact.js'
import { findSide, type Files, type Side } from './files-state.js'
import { openHandoff, type TaskState } from './state.js'

const withSide = (files: Files, name: string, change: Partial<Side>): Files => ({
  ...files,
  sides: files.sides.map((side) => (side.name === name ? { ...side, ...change } : side)),
})

const withSnapshot = (files: Files, side: string | null, snapshot: string | null): Files => {
  if (snapshot === null) return files
  return side === null ? { ...files, snapshot } : withSide(files, side, { snapshot })
}

/** The folder, the branch and what was under way in them stay with the task that had them. */
const copied = (files: Files): Files => ({
  ...files,
  ...{ worktree: null, freed: false, merging: null, pushed: null, settingUp: false },
})

/** The part of a fact's effect that concerns the task's files. */
export const evolveFiles = (state: TaskState, { fact, at }: Entry): Files => {
  const { files } = state
  switch (fact.type) {
    case 'WorktreeCreated':
      return {
        ...files,
        worktree: { branch: fact.branch, path: fact.path, onWorkers: fact.onWorkers },
        base: fact.base,
      }
    case 'WorktreeFreed':
      return { ...withSnapshot(files, null, fact.snapshot), freed: true }
    case 'SetupNoted':
      return { ...files, settingUp: fact.stage === 'started' }
    case 'TaskSettled':
      return { ...files, settingUp: false }
    case 'ExecutorStarted':
      return { ...files, freed: false }
    case 'TurnStarted':
    case 'TurnEnded': {
      const side = openHandoff(state, fact.handoffIndex)?.side ?? null
      return { ...withSnapshot(files, side, fact.snapshot), freed: false }
    }
    case 'SnapshotTaken':
      return withSnapshot(files, fact.side, fact.snapshot)
    case 'SideOpened': {
      const { side: name, parent, snapshot } = fact
      const side = { name, parent, start: snapshot, snapshot, conflicts: null }
      return { ...withSnapshot(files, parent, snapshot), sides: [...files.sides, side] }
    }
    case 'SideMerged':
      return withSnapshot(
        withSide(files, fact.side, { conflicts: fact.conflicts }),
        findSide(files, fact.side)?.parent ?? null,
        fact.snapshot,
      )
    case 'BaseBroughtIn': {
      const { commit, snapshot, conflicts } = fact
      return {
        ...files,
        base: files.base && { ...files.base, commit },
        merges: [],
        snapshot,
        conflicts,
      }
    }
    case 'MergePrepared':
      return { ...files, merging: fact, snapshot: fact.snapshot }
    case 'MergeEnded': {
      const { branch, commit, error } = fact
      const merges = files.merges.concat(files.merging ?? [])
      return error === null
        ? { ...files, merging: null, merges, conflicts: [], merged: { branch, commit, at } }
        : { ...files, merging: null }
    }
    case 'Pushed': {
      const { remote, commit } = fact
      const pullRequest = fact.pullRequest ?? files.pushed?.pullRequest ?? null
      return { ...files, pushed: { remote, commit, pullRequest } }
    }
    case 'Forked':
      return { ...withSnapshot(copied(files), fact.side, fact.snapshot), merged: null }
    case 'Imported':
      return { ...copied(files), sides: [] }
    default:
      return files
  }
}
