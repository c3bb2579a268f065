// Pushes a task's branch, and opens or updates its pull request.
import { lastWordsOf, type Command, type Push, type PushPrepared } from '@baton/domain'
import { changedFiles, chooseRemote, pushBranch } from '@baton/git'
import { findOnPath } from '@baton/process'
import { pipe } from 'fp-ts/lib/function.js'
import * as T from 'fp-ts/lib/Task.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, orFail, skip, type Failure, type Fallible } from '../../engine/failure.js'
import { wasHandedOver } from '../../engine/scheduler.js'
import type { Ports, RepoForge } from '../../ports/ports.js'
import { findRecipient } from '../landing/operations.js'
import { sourceOf, targetOf } from '../review/branches.js'
import { recordPrepared, type OperationRun } from '../review/operations.js'
import { bringIn, commitTask, type Committed } from './fetch.js'
import { openWithGh } from './gh.js'
import { openOnForge, textFor, type Opened } from './pull-request.js'

const PUSH_RETRY_MS = 1000
const NO_WAY =
  'A pull request needs gh, which is not on the PATH of the Baton server, or a GitHub or Gitea remote with BATON_FORGE_TOKEN.'

/** The forge that opens the pull request, or null if gh is to. Only a forge's can be followed. */
export const chooseForge = (
  { forges, machine }: Ports<'forges' | 'machine'>,
  repo: string,
  follow: boolean | null,
  signal: AbortSignal,
): Fallible<RepoForge | null> => {
  if (follow) return forges.require(repo, signal)
  const found = forges.find(repo, signal)
  return findOnPath('gh', machine.env)
    ? TE.orElseW(() => skip)(found)
    : orFail('unusable', NO_WAY)(found)
}

const remoteFor = (
  { task, signal }: OperationRun,
  { remote: asked, from }: Push,
): Fallible<string> => {
  const choice = {
    asked,
    branch: from ?? task.worktree?.branch ?? null,
    baseBranch: task.base?.branch ?? null,
  }
  const noRemote = `${task.repoPath} has no remote${asked ? ` named ${asked}` : ''}.`
  return orFail(
    'unusable',
    `${noRemote} Add one with "git remote add".`,
  )(chooseRemote(task.repoPath, choice, signal))
}

/** Records what is to be pushed. Where others' commits conflict with it, it gives the command that ends the push. */
const prepare = (run: OperationRun, operation: Push): Fallible<PushPrepared | Command> => {
  const { ports, task, operationSeq } = run
  const { pullRequest } = task
  return pipe(
    remoteFor(run, operation),
    TE.bindTo('remote'),
    TE.bind('committed', () => commitTask(run, operation)),
    TE.bind('theirs', ({ remote, committed }) =>
      pullRequest?.state === 'open' && remote === pullRequest.pushed.remote
        ? bringIn(run, committed, { remote, branch: pullRequest.branch, isOwnBranch: true })
        : skip,
    ),
    TE.flatMap(({ remote, committed, theirs }): Fallible<PushPrepared | Command> => {
      const record = ({ branch, commit }: Committed): Fallible<PushPrepared> =>
        recordPrepared(run, { type: 'PushPrepared', remote, branch, commit })
      if (!theirs) return record(committed)
      if (theirs.conflicts.length === 0)
        return TE.flatMap(commitTask(run, { ...operation, expectTree: null }), record)
      return pipe(
        TE.fromTask(findRecipient(ports, task)),
        TE.map((recipient) => ({
          type: 'ResolveBeforePush',
          operationSeq,
          conflicted: theirs,
          recipient,
        })),
      )
    }),
  )
}

type Link = { readonly pullRequest: string; readonly opened?: Opened }

/** `destination` is the branch's name on the remote. */
const openPullRequest = (
  run: OperationRun,
  operation: Push,
  { remote, branch }: PushPrepared,
  destination: string,
): Fallible<Link> => {
  const { ports, task, signal } = run
  const withGh = pipe(
    targetOf(run, operation.into),
    TE.bind('text', () => textFor(run, operation)),
    TE.flatMap(({ branch: base, text }) =>
      openWithGh(
        { ...text, base, head: branch, repo: task.repoPath, env: ports.machine.env },
        signal,
      ),
    ),
    TE.bindTo('pullRequest'),
  )
  return TE.flatMap(
    chooseForge(ports, task.repoPath, operation.follow, signal),
    (forge): Fallible<Link> =>
      forge
        ? pipe(
            openOnForge(run, forge, operation, { remote, branch: destination }),
            TE.map((opened): Link => ({ pullRequest: opened.url, opened })),
            // gh may get through where Baton does not, as behind a proxy.
            TE.orElse(({ kind, detail }): Fallible<Link> =>
              kind === 'unavailable' && !operation.follow && findOnPath('gh', ports.machine.env)
                ? withGh
                : fail(
                    'conflict',
                    `The branch is pushed, but its pull request was not opened or changed. ${detail}`,
                  ),
            ),
          )
        : withGh,
  )
}

export const push = (run: OperationRun, operation: Push): Fallible<Command> => {
  const { task, operationSeq, prepared, signal } = run
  const ended = { type: 'EndPush', operationSeq, pullRequest: null, refusal: null } as const

  const pushTo = (what: PushPrepared): Fallible<string> => {
    const { noVerify } = operation
    const once = TE.flatMap(sourceOf(task), (work) =>
      pushBranch(work, { ...what, noVerify }, signal),
    )
    // After a crash, the dead server's own push may still be running, and beat this one.
    return prepared ? TE.orElse(() => T.delay(PUSH_RETRY_MS)(once))(once) : once
  }

  const withFix = ({ commit }: PushPrepared): Fallible<Command> =>
    pipe(
      sourceOf(task),
      TE.flatMap((work) =>
        changedFiles(work, task.pullRequest?.pushed.commit ?? commit, commit, signal),
      ),
      TE.orElseW(() => TE.right([])),
      TE.map((files) => ({ ...ended, fix: { files, said: lastWordsOf(task) } })),
    )

  const finish = (what: PushPrepared): Fallible<Command> =>
    TE.flatMap(pushTo(what), (destination): Fallible<Command> => {
      if (operation.isFollowUp) return withFix(what)
      if (!operation.pullRequest) return TE.right(ended)
      return pipe(
        openPullRequest(run, operation, what, destination),
        TE.map((link): Command => ({ ...ended, ...link })),
        TE.orElse((refusal: Failure): Fallible<Command> =>
          wasHandedOver(signal) ? TE.left(refusal) : TE.right({ ...ended, refusal }),
        ),
      )
    })

  return TE.flatMap(
    prepared?.type === 'PushPrepared' ? TE.right(prepared) : prepare(run, operation),
    (next) => (next.type === 'PushPrepared' ? finish(next) : TE.right(next)),
  )
}
