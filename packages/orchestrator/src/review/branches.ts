// Which work goes where. Nothing is guessed: a branch that is not as it was must be named.
import type { Side, TaskState } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { refuse, type Refusal } from '../core/command.js'
import { allowed } from '../core/guards.js'
import type { Services } from '../runtime/services.js'
import { andThen, type Outcome } from '../runtime/outcome.js'
import { renamedTo } from '../workspace/branch-move.js'
import { branchIn, commitOf, tipOf } from '../workspace/git.js'
import { isIntact, siteOf } from '../workspace/site.js'
import { stillMarked, withBranch } from '../workspace/three-way.js'

const FILES_NAMED = 20

export interface Branches {
  readonly into?: string | null
  readonly from?: string | null
  /** Goes ahead although the work is known to be unfinished. */
  readonly anyway?: boolean
}

/** A 409 that a program can act on. */
export const blocked = (
  reason: string,
  detail: string,
  more: Pick<Refusal, 'files' | 'branch'> = {},
): Outcome<never> => {
  const { files = [] } = more
  const rest = files.length > FILES_NAMED ? ` and ${files.length - FILES_NAMED} more` : ''
  const named = files.length > 0 ? ` Files: ${files.slice(0, FILES_NAMED).join(', ')}${rest}.` : ''
  return E.left({ kind: 'conflict', reason, detail: detail + named, ...more })
}

export interface Target {
  readonly branch: string
  /** Null in a repository that has no commit yet. */
  readonly tip: string | null
}

export const targetOf = async (state: TaskState, { into }: Branches): Promise<Outcome<Target>> => {
  const { repo, files, createdAt } = state
  const branch = into ?? files.base?.branch ?? files.merged?.branch
  const ask = 'Name the branch to merge into.'
  if (!branch) return blocked('base_branch', `The task began from no branch. ${ask}`)
  if (branch === files.worktree?.branch)
    return refuse('unusable', `${branch} is the task's own branch.`)
  const renamed = into ? null : await renamedTo(repo, branch, createdAt)
  if (renamed && renamed === files.merged?.branch) return targetOf(state, { into: renamed })
  if (renamed)
    return blocked(
      'base_branch',
      `The task began from ${branch}, which has been renamed to ${renamed}. ${ask}`,
      { branch: renamed },
    )
  const tip = await tipOf(repo, branch)
  return tip || (await branchIn(repo)) === branch
    ? E.right({ branch, tip })
    : blocked('base_branch', `${repo} has no branch named ${branch}. ${ask}`)
}

export interface Work {
  readonly snapshot: string
  readonly base: string
  /** The branch that the work is on. */
  readonly branch: string | null
}

const snapshotOf = async (
  { workspace }: Services,
  state: TaskState,
  { from }: Branches,
): Promise<Outcome<Work>> => {
  const site = siteOf(state)
  const { base, snapshot } = state.files
  if (!base) return blocked('nothing_new', 'No agent has worked on the task yet.')
  if (!site || !isIntact(site.path)) {
    const kept = site ? await withBranch(site) : snapshot
    return kept && (await commitOf(state.repo, kept))
      ? E.right({ snapshot: kept, base: base.commit, branch: site?.branch ?? null })
      : blocked('nothing_new', `${state.repo} has no snapshot of the task's files.`)
  }
  const branch = await branchIn(site.path)
  const found = branch ?? 'HEAD'
  if (found !== (from ?? site.branch))
    return blocked(
      'task_branch',
      `The task's worktree is on ${branch ?? 'a detached HEAD'}, not on ${from ?? site.branch}. Switch it back, or confirm that ${found} is the work that you mean.`,
      { branch: found },
    )
  return E.right({ snapshot: await workspace.snapshot(site, 'offered'), base: base.commit, branch })
}

const unfinished = ({ files, status, workflow }: TaskState): Outcome<never> | null => {
  const isWaiting = ({ name, conflicts }: Side): boolean =>
    conflicts === null && name.startsWith(`${workflow?.seq} `)
  if (workflow?.stage === 'stopped' && files.sides.some(isWaiting))
    return blocked(
      'unfinished',
      'The workflow stopped before all its parallel work was merged back. Resume it first.',
    )
  return files.conflicts.length > 0 && (status.type === 'failed' || status.type === 'cancelled')
    ? blocked('unfinished', 'The agent that had the conflicts did not finish. Resume it first.', {
        files: files.conflicts,
      })
    : null
}

/** All the task's files as they are now, committed or not. */
export const workOf = (
  services: Services,
  state: TaskState,
  asked: Branches,
  move: 'merge' | 'push' | 'start',
): Promise<Outcome<Work>> =>
  andThen(allowed(state, move), async () => {
    if (state.open.length > 0 || state.files.merging)
      return refuse('conflict', 'The task is still busy. Try again in a moment.')
    return andThen(snapshotOf(services, state, asked), async (work) => {
      const marked = await stillMarked(state.repo, work.base, work.snapshot)
      return marked.length > 0
        ? blocked(
            'markers',
            "The task's files still have conflict markers. Remove them, or ask the agent to.",
            { files: marked },
          )
        : asked.anyway
          ? E.right(work)
          : (unfinished(state) ?? E.right(work))
    })
  })
