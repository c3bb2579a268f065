import type { Command, OfType, Operation, PushPrepared } from '@baton/domain'
import { chooseRemote, commitWork, pushBranch, trailerOf } from '@baton/git'
import { childEnvironment, runCommand, type CommandResult } from '@baton/process'
import { clip, firstLine } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as T from 'fp-ts/lib/Task.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { orFail, type Failure, type Fallible } from '../../engine/failure.js'
import { wasHandedOver } from '../../engine/scheduler.js'
import { sourceOf, targetOf, workOf } from './branches.js'
import { recordPrepared, type OperationRun } from './operations.js'
import { reportOf } from './report.js'

const PUSH_RETRY_MS = 1000
const GH_TIME_LIMIT_MS = 120_000

type Push = OfType<Operation, 'push'>

/** Commits what is uncommitted to the task's branch, and records what is to be pushed. */
const prepare = (run: OperationRun, operation: Push): Fallible<PushPrepared> => {
  const { task, signal } = run
  const { remote: asked, from } = operation
  const noRemote = `${task.repoPath} has no remote${asked ? ` named ${asked}` : ''}.`
  const branch = from ?? task.worktree?.branch ?? null
  const lastPushed = task.pushed?.commit ?? null
  return pipe(
    chooseRemote(task.repoPath, { asked, branch, baseBranch: task.base?.branch ?? null }, signal),
    orFail('unusable', `${noRemote} Add one with "git remote add".`),
    TE.bindTo('remote'),
    TE.bind('work', () => workOf(run, operation)),
    TE.bindW('tip', ({ work }) => commitWork(work, { ...operation, lastPushed }, signal)),
    TE.flatMap(({ remote, tip }) => recordPrepared(run, { type: 'PushPrepared', remote, ...tip })),
  )
}

const noPullRequest = (why: string): Failure => ({
  kind: 'conflict',
  detail: `The branch is pushed, but gh opened no pull request: ${clip(why.trim(), 1000)}`,
})

/** It is safe to run again, since gh names the pull request that is already open. */
const openPullRequest = (run: OperationRun, operation: Push, head: string): Fallible<string> => {
  const { ports, task, signal } = run
  const env = { ...childEnvironment(ports.machine.env), GH_PROMPT_DISABLED: '1' }
  const runGh = (base: string, input: string): Fallible<CommandResult> => {
    const flags = [`--base=${base}`, `--head=${head}`, `--title=${firstLine(operation.message)}`]
    const argv = ['gh', 'pr', 'create', ...flags, '--body-file=-'] as const
    return pipe(
      runCommand({ argv, cwd: task.repoPath, env, input, timeLimitMs: GH_TIME_LIMIT_MS }, signal),
      TE.mapLeft((error) =>
        noPullRequest(error.type === 'not_started' ? error.cause.message : 'it was stopped.'),
      ),
    )
  }
  return pipe(
    targetOf(run, operation.into),
    TE.flatMap(({ branch }) =>
      TE.flatMap(reportOf(task, signal), (body) =>
        // A forge can make a squash's message of this text.
        runGh(branch, `${body.trimEnd()}\n\n${trailerOf(task.id)}\n`),
      ),
    ),
    TE.flatMap(({ code, stdout, stderr }) => {
      const said = code === 0 ? stdout : stderr
      const url = /https?:\/\/\S+\/pull\/\d+/.exec(said)?.[0]
      return url && (code === 0 || said.includes('already exists'))
        ? TE.right(url)
        : TE.left(noPullRequest(said))
    }),
  )
}

export const push = (run: OperationRun, operation: Push): Fallible<Command> => {
  const { task, operationSeq, prepared, signal } = run
  const pushTo = (what: PushPrepared): Fallible<void> => {
    const { noVerify } = operation
    const once = TE.flatMap(sourceOf(task), (work) =>
      pushBranch(work, { ...what, noVerify }, signal),
    )
    // After a crash, the dead server's own push may still be running, and beat this one.
    return prepared ? TE.orElse(() => T.delay(PUSH_RETRY_MS)(once))(once) : once
  }
  const end = (pullRequest: string | null, refusal: Failure | null = null): Fallible<Command> =>
    TE.right({ type: 'EndPush', operationSeq, pullRequest, refusal })
  const withPullRequest = (branch: string): Fallible<Command> =>
    pipe(
      openPullRequest(run, operation, branch),
      TE.matchE((failure) => (wasHandedOver(signal) ? TE.left(failure) : end(null, failure)), end),
    )
  return pipe(
    prepared?.type === 'PushPrepared' ? TE.right(prepared) : prepare(run, operation),
    TE.tap(pushTo),
    TE.flatMap(({ branch }) => (operation.pullRequest ? withPullRequest(branch) : end(null))),
  )
}
