// The one way to run a command on a snapshot, away from the user's folders and the task's.
import type { TurnHost } from '@baton/agents'
import type { CheckEnd } from '@baton/domain'
import type { Worktree } from '@baton/git'
import type { Fallible } from '../engine/failure.js'
import type { LocalTask } from './tasks.js'

export interface FolderRequest extends Pick<TurnHost, 'signal' | 'emit'> {
  /** The run has this task's repository, and its sandbox if it has one. */
  readonly task: Pick<LocalTask, 'id' | 'repoPath' | 'sandbox'>
  /** The base branch, whose `.baton/config.json` counts. */
  readonly branch: string | null
  readonly commit: string
  /** Takes the next free place, ahead of the runs that wait. */
  readonly isUrgent?: boolean
}

export interface RunRequest extends FolderRequest {
  /** A line for the shell, or a list of arguments. */
  readonly command: string | readonly string[]
  /** Whether an earlier pass of this command on the same tree will do. A failure is never reused. */
  readonly mayReuse: boolean
}

export interface RunResult extends CheckEnd {
  readonly detail: string
  /** Null unless the command ran and exited. */
  readonly exitCode: number | null
}

export interface SnapshotRunner {
  /** It fails only when it is aborted. A run that cannot be made is `stopped`, with the reason. */
  readonly run: (request: RunRequest) => Fallible<RunResult>
  /** Lends a folder that has exactly the commit's files, after `copy` and `setup`. The signal that `use` gets also aborts at the time limit. */
  readonly inFolder: <A>(
    request: FolderRequest,
    what: string,
    use: (folder: Worktree, limited: { readonly signal: AbortSignal }) => Fallible<A>,
  ) => Fallible<A>
  /** Removes the folders that are not in use, or with `dryRun` only names them. */
  readonly clean: (dryRun: boolean) => Fallible<readonly string[]>
}
