import type { Command, OfType, Operation, PushPrepared } from '@baton/domain'
import { chooseRemote, commitWork, pushBranch } from '@baton/git'
import { childEnvironment, runCommand, type CommandResult } from '@baton/process'
import { clip, firstLine } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as T from 'fp-ts/lib/Task.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, type Failure, type Fallible } from '../../engine/failure.js'
import { wasHandedOver } from '../../engine/scheduler.js'
import { block, targetOf, workOf } from './branches.js'
import type { OperationRun } from './operations.js'
import { reportOf } from './report.js'

const PUSH_RETRY_MS = 1000
const GH_TIME_LIMIT_MS = 120_000

type Push = OfType<Operation, 'push'>

const requireRemote = (
  { task: { repoPath, base }, signal }: OperationRun,
  asked: string | null,
): Fallible<string> =>
  TE.flatMap(
    chooseRemote(repoPath, { asked, baseBranch: base?.branch ?? null }, signal),
    (remote) =>
      remote
        ? TE.right(remote)
        : fail(
            'unusable',
            `${repoPath} has no remote${asked ? ` named ${asked}` : ''}. Add one with "git remote add".`,
          ),
  )

/** Commits what is uncommitted to the task's branch, and records what is to be pushed. */
const prepare = (run: OperationRun, operation: Push): Fallible<PushPrepared> => {
  const { ports, task, operationSeq, signal } = run
  const commitOptions = { message: operation.message, lastPushed: task.pushed?.commit ?? null }
  return pipe(
    requireRemote(run, operation.remote),
    TE.bindTo('remote'),
    TE.bind('work', () => workOf(run, operation)),
    TE.bindW('result', ({ work }) => commitWork(work, commitOptions, signal)),
    TE.flatMap(({ remote, result }): Fallible<PushPrepared> => {
      switch (result.type) {
        case 'committed':
          return TE.right({
            type: 'PushPrepared',
            remote,
            branch: result.branch,
            commit: result.commit,
          })
        case 'no_branch':
          return block('task_branch', "The task's work is on no branch, so there is none to push.")
        case 'nothing_new':
          return block('nothing_new', 'The task has changed no file.')
        case 'checked_out_elsewhere':
          return block(
            'checkout',
            `${result.branch} is checked out in ${result.path}, so Baton cannot commit to it.`,
          )
      }
    }),
    TE.tap((prepared) =>
      ports.tasks.execute(task.id, { type: 'PrepareOperation', operationSeq, prepared }),
    ),
  )
}

const noPullRequest = (why: string): Failure => ({
  kind: 'conflict',
  detail: `The branch is pushed, but gh opened no pull request: ${clip(why.trim(), 1000)}`,
})

/** It is safe to run again, since gh names the pull request that is already open. */
const openPullRequest = (
  run: OperationRun,
  { into, message }: Push,
  head: string,
): Fallible<string> => {
  const { ports, task, signal } = run
  const runGh = (base: string, input: string): Fallible<CommandResult> =>
    pipe(
      runCommand(
        {
          argv: [
            'gh',
            'pr',
            'create',
            `--base=${base}`,
            `--head=${head}`,
            `--title=${firstLine(message)}`,
            '--body-file=-',
          ],
          cwd: task.repoPath,
          env: { ...childEnvironment(ports.machine.env), GH_PROMPT_DISABLED: '1' },
          input,
          timeLimitMs: GH_TIME_LIMIT_MS,
        },
        signal,
      ),
      TE.mapLeft((error) =>
        noPullRequest(error.type === 'not_started' ? error.cause.message : 'it was stopped.'),
      ),
    )
  return pipe(
    targetOf(run, into),
    TE.flatMap(({ branch }) => TE.flatMap(reportOf(task, signal), (body) => runGh(branch, body))),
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
    const once = pushBranch(task.repoPath, what, signal)
    return pipe(
      once,
      // After a crash, the dead server's own push may still be running, and beat this one.
      TE.orElse((error) => (prepared ? T.delay(PUSH_RETRY_MS)(once) : TE.left(error))),
      TE.mapLeft((error): Failure =>
        error.kind === 'failed' ? { ...error, kind: 'conflict' } : error,
      ),
    )
  }
  return pipe(
    prepared?.type === 'PushPrepared' ? TE.right(prepared) : prepare(run, operation),
    TE.tap(pushTo),
    TE.flatMap(({ branch }): Fallible<Command> => async () => {
      const opened = operation.pullRequest
        ? await openPullRequest(run, operation, branch)()
        : E.right(null)
      if (E.isRight(opened))
        return E.right({ type: 'EndPush', operationSeq, pullRequest: opened.right, refusal: null })
      const { cause: _, ...refusal } = opened.left
      return wasHandedOver(signal)
        ? opened
        : E.right({ type: 'EndPush', operationSeq, pullRequest: null, refusal })
    }),
  )
}
