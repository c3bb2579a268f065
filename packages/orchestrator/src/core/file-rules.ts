// Which news of a task's files is still current, and what a conflict asks of an agent.
import { conflictPrompt, findSide, type TaskState } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { refuse, type CommandOf, type Decision, type FileFact } from './command.js'
import { allowed, given } from './guards.js'
import { after, begin } from './starting.js'

const isCurrent = ({ files }: TaskState, fact: FileFact): boolean => {
  switch (fact.type) {
    case 'WorktreeCreated':
      return files.worktree === null
    case 'SideOpened':
      return findSide(files, fact.side) === null
    case 'SideMerged':
      return findSide(files, fact.side)?.conflicts === null
    case 'MergePrepared':
      return files.merging === null
    case 'MergeEnded':
      return files.merging?.commit === fact.commit
    default:
      return true
  }
}

export const noteFiles = (state: TaskState, { fact }: CommandOf<'NoteFiles'>): Decision =>
  isCurrent(state, fact) ? E.right([fact]) : refuse('conflict', 'That has already been done.')

export const resolve = (
  state: TaskState,
  { agent, branch, merge }: CommandOf<'Resolve'>,
): Decision =>
  given([allowed(state, 'start')], () =>
    after(
      [merge],
      begin(state, 'lead', agent, conflictPrompt(`the branch ${branch}`, merge.conflicts)),
    ),
  )
