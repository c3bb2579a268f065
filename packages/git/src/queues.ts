// Each is keyed by a path. A job that needs both takes its folder's turn first.
import { keyedQueue } from '@baton/process'

/** Two git commands cannot change one repository's list of worktrees at once. */
export const repositoryQueue = keyedQueue()

/** For jobs that replace the files of a worktree or a clone. */
export const folderQueue = keyedQueue()

/** For jobs that hand a worktree's git state to its sandbox, or take it back. It is taken last. */
export const sandboxQueue = keyedQueue()
