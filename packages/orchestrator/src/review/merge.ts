import type { Agent } from '@baton/shared'
import { defaultMessage, messageOf, type FactOf, type TaskState } from '@baton/shared/internal'
import type { KeyedRequest } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import type { Command } from '../core/command.js'
import type { Services } from '../runtime/services.js'
import { andThen, type Outcome } from '../runtime/outcome.js'
import { awaitChange } from '../runtime/tasks.js'
import { moveBranch, obstacleTo, OVERTAKEN, pushBranch } from '../workspace/branch-move.js'
import { askGit, commitAsUser, isAncestor, treeOf } from '../workspace/git.js'
import { keep } from '../workspace/snapshot.js'
import { mergeFiles, snapshotAfter, type Merged } from '../workspace/three-way.js'
import { blocked, targetOf, workOf, type Branches, type Target, type Work } from './branches.js'

interface Trial extends Target, Merged {
  readonly snapshot: string
}

/** A commit that was amended or rebased keeps its author and its time, and is known by those. */
const lastMergedInto = async (
  repo: string,
  merges: readonly FactOf<'MergePrepared'>[],
  tip: string,
): Promise<string | null> => {
  const stamps = async (...range: readonly string[]): Promise<readonly string[]> =>
    (await askGit(repo, ['log', '--format=%at %ae', ...range]))?.split('\n') ?? []
  for (const { commit, parent, snapshot } of merges.toReversed()) {
    const [own = '?'] = await stamps('-1', commit)
    const isRewritten = async (): Promise<boolean> =>
      !(await askGit(repo, ['for-each-ref', '--count=1', '--contains', commit, 'refs/heads'])) &&
      (await stamps(parent ? `${parent}..${tip}` : tip)).includes(own)
    if ((await isAncestor(repo, commit, tip)) || (await isRewritten())) return snapshot
  }
  return null
}

/** What was merged before is common ground, and so is whatever an agent has itself pulled in. */
const tryMerge = async (
  { repo, files }: TaskState,
  { snapshot, base }: Work,
  target: Target,
): Promise<Trial> => {
  const { tip } = target
  const shared = tip && (await askGit(repo, ['merge-base', tip, snapshot]))
  const common = tip && (await lastMergedInto(repo, files.merges, tip))
  const bases = [base, ...[common, shared].flatMap((it) => it ?? [])]
  return { ...target, snapshot, ...(await mergeFiles(repo, bases, snapshot, tip ?? base)) }
}

const trialOf = (
  services: Services,
  state: TaskState,
  asked: Branches,
  move: 'merge' | 'start',
): Promise<Outcome<Trial>> =>
  andThen(workOf(services, state, asked, move), (work) =>
    andThen(
      services.repos.refresh(state.repo).then(() => targetOf(state, asked)),
      async (target) => E.right(await tryMerge(state, work, target)),
    ),
  )

const prepare = async (
  state: TaskState,
  trial: Trial,
  message: string,
): Promise<Outcome<FactOf<'MergePrepared'>>> => {
  const { id, repo, files } = state
  const { branch, tip: parent, tree, conflicts, snapshot } = trial
  if (conflicts.length > 0)
    return blocked(
      'conflict',
      `The task's changes conflict with ${branch}. An agent can resolve that.`,
      { files: conflicts },
    )
  if (tree === (await treeOf(repo, parent ?? files.base?.commit ?? snapshot)))
    return blocked(
      'nothing_new',
      `${branch} has had all of the task's changes${files.merged ? `, last in ${files.merged.commit.slice(0, 8)}` : ''}.`,
    )
  const commit = await commitAsUser(repo, tree, parent ? [parent] : [], message)
  const obstacle = repo === state.address && (await obstacleTo(repo, { branch, parent, commit }))
  if (obstacle) return blocked('checkout', obstacle.detail, { files: obstacle.files })
  return E.right({
    type: 'MergePrepared',
    branch,
    parent,
    commit: await keep(repo, `${id}/merge`, commit),
    snapshot,
  })
}

/** The effect that follows `MergePrepared`, in this server or in the next. */
export const finishMerge = async (
  { repos }: Services,
  { repo, address }: TaskState,
  merge: FactOf<'MergePrepared'>,
): Promise<Command> => {
  const error = await (
    repo === address ? moveBranch(repo, merge) : pushBranch(repo, merge, () => repos.refresh(repo))
  ).catch(messageOf)
  return {
    type: 'NoteFiles',
    fact: { type: 'MergeEnded', branch: merge.branch, commit: merge.commit, error },
  }
}

type Asked = Branches & { readonly message?: string | null }

const MERGE_TRIES = 10

/** Where others push too, the merge is made again on whatever has got in first. */
export const mergeTask = async (
  services: Services,
  id: string,
  asked: Asked,
  request?: KeyedRequest,
  tries = 1,
): Promise<Outcome> => {
  const { tasks } = services
  const waited = new AbortController()
  const ended = awaitChange(tasks, id, waited.signal, ({ entries, state }) => {
    const [end] = entries.flatMap(({ fact }) => (fact.type === 'MergeEnded' ? fact : []))
    return end ? { error: end.error, state } : null
  })
  const prepared = tasks.hold(id, (state, execute) =>
    andThen(trialOf(services, state, asked, 'merge'), (trial) =>
      andThen(prepare(state, trial, asked.message ?? defaultMessage(state)), (fact) =>
        execute({ type: 'NoteFiles', fact }, { request }),
      ),
    ),
  )
  return andThen(prepared, async (begun) => {
    const { error = null, state = begun } = (await ended) ?? {}
    if (error === null) return E.right(state)
    return error.endsWith(OVERTAKEN) && tries < MERGE_TRIES
      ? mergeTask(services, id, asked, undefined, tries + 1)
      : blocked('checkout', error)
  }).finally(() => waited.abort())
}

/** Brings the base branch into the task's files, markers and all, and starts an agent on them. */
export const resolveConflicts = (
  services: Services,
  id: string,
  agent: Agent,
  asked: Branches,
  request?: KeyedRequest,
): Promise<Outcome> =>
  services.tasks.hold(id, (state, execute) =>
    andThen(
      trialOf(services, state, asked, 'start'),
      async ({ branch, tip, tree, conflicts, snapshot: earlier }) => {
        if (!tip || conflicts.length === 0)
          return blocked('no_conflict', `The task has no conflict with ${branch}. Merge it.`)
        const snapshot = await snapshotAfter(state.repo, earlier, tree, `${id}/conflicts`)
        const commit = await keep(state.repo, `${id}/base`, tip)
        return execute(
          {
            type: 'Resolve',
            agent,
            branch,
            merge: { type: 'BaseBroughtIn', commit, snapshot, conflicts },
          },
          { request },
        )
      },
    ),
  )
