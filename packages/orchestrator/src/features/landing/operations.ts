// The two operations that read a task's folder for a landing: joining the queue, and taking in the base.
import { blocked, recipientName } from '@baton/domain'
import type { BaseUpdate, Command, OfType, Operation } from '@baton/domain'
import { draftCandidate, hasCommitHooks, snapshotUpdate } from '@baton/git'
import type { Agent } from '@baton/shared'
import { defaultMessage } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { skip, type Failure, type Fallible } from '../../engine/failure.js'
import type { Ports } from '../../ports/ports.js'
import type { LocalTask } from '../../ports/tasks.js'
import { readCheck } from '../checks/check.js'
import { chooseAgent, type ChoicePorts, type Chosen } from '../models/choose.js'
import { mergeRequestOf, type TaskWork, type WorkRequest } from '../review/branches.js'
import type { OperationRun } from '../review/operations.js'

const HOOKS_OUTSIDE_SANDBOX =
  "The repository's git hooks could run the task's code outside its sandbox. Land it without hooks."

/** Whether the commit is to go through the user's hooks. It is refused where they may not run. */
export const needsHooks = (
  task: LocalTask,
  noVerify: boolean,
  signal: AbortSignal,
): Fallible<boolean> =>
  pipe(
    noVerify ? TE.right(false) : hasCommitHooks(task.repoPath, signal),
    TE.filterOrElseW(
      (has) => !has || !task.sandbox,
      (): Failure => blocked('hook', HOOKS_OUTSIDE_SANDBOX),
    ),
  )

/** What only the user can mend is refused now. A conflict is the queue's to send to the agent. */
export const joinQueue = (
  run: OperationRun,
  operation: OfType<Operation, 'queue'>,
): Fallible<Command> => {
  const { ports, task, operationSeq, signal } = run
  const { type: _, ...asked } = operation
  const options = { ...asked, message: asked.message || defaultMessage(task) }
  return pipe(
    mergeRequestOf(run, options),
    TE.tap((request) =>
      TE.orElseW((failure: Failure) => (failure.reason === 'conflict' ? skip : TE.left(failure)))(
        draftCandidate(request, signal),
      ),
    ),
    TE.tap(({ target }) => readCheck(ports, task.repoPath, target.branch, signal)),
    TE.tap(() => needsHooks(task, options.noVerify, signal)),
    TE.map(({ work: { snapshot }, target: { branch } }) => {
      return { type: 'JoinQueue', operationSeq, options, branch, snapshot }
    }),
  )
}

export type UpdatePorts = ChoicePorts & Ports<'repos'>

/** The agent that Baton's own word to the task goes to, or why there is none. */
export const findRecipient = (ports: ChoicePorts, task: LocalTask): Fallible<Agent> => {
  const request = {
    repo: task.repoPath,
    agentName: recipientName(task),
    earlier: task.choice,
    asked: {},
  }
  return TE.map(({ agent }: Chosen) => agent)(chooseAgent(ports, request))
}

const withRecipient =
  (
    ports: UpdatePorts,
    task: LocalTask,
    update: Omit<BaseUpdate, 'recipient'>,
  ): Fallible<BaseUpdate> =>
  async () =>
    E.right({ ...update, recipient: await findRecipient(ports, task)() })

/** Works out the task's files with its base branch merged in, or `tip` in its place. Nothing changes until that is recorded. */
export const updateFromBase = (
  run: TaskWork & { readonly ports: UpdatePorts },
  request: WorkRequest,
  tip?: string,
): Fallible<BaseUpdate> =>
  pipe(
    mergeRequestOf(run, request),
    TE.map((merge) => (tip ? { ...merge, target: { ...merge.target, tip } } : merge)),
    TE.bindTo('merge'),
    TE.bindW('updated', ({ merge }) => snapshotUpdate(merge, run.signal)),
    TE.flatMap(({ merge, updated }) => {
      const { commits = [], conflicts = [] } = updated ?? {}
      const fact =
        updated &&
        ({
          type: 'BaseBroughtIn',
          commit: updated.commit,
          snapshot: updated.snapshot,
          conflicts,
          inProgress: true,
          isOwnBranch: false,
        } as const)
      return withRecipient(run.ports, run.task, {
        fact,
        news: { branch: merge.target.branch, commits, conflicts },
      })
    }),
  )

export const update = (
  run: OperationRun,
  operation: OfType<Operation, 'update'>,
): Fallible<Command> => {
  const { ports, task, operationSeq } = run
  const { stage, attempt } = task.landing ?? {}
  // The last update's merge is still under way in the files, so no other can begin.
  const isUnresolved = stage === 'repairing' && attempt?.setback?.cause === 'markers'
  const news = { branch: operation.into ?? '', commits: [], conflicts: [] }
  return pipe(
    isUnresolved
      ? withRecipient(ports, task, { fact: null, news })
      : updateFromBase(run, operation),
    TE.map((found) => ({ type: 'EndUpdate', operationSeq, ...found })),
  )
}
