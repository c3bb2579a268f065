// One look at a task's pull request: its state, its checks, and what the agent has yet to hear of.
import { awaitsFindings, checkKey, failedCheck, reviewComment } from '@baton/domain'
import type { Finding, ForgeMerge, PullRequestNews, TaskPullRequest } from '@baton/domain'
import type { Check, Comment, Pull } from '@baton/forge'
import { fetchBranch, findConflicts, findParent, hasInHistory } from '@baton/git'
import { CommitId } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { skip, type Fallible } from '../../engine/failure.js'
import type { Ports, RepoForge } from '../../ports/ports.js'
import type { LocalTask } from '../../ports/tasks.js'

/** Baton's comments are made with the user's token, so only this tells them from the user's own. */
const OWN_MARK = '<!-- baton '

export interface Look {
  readonly forge: RepoForge
  readonly task: LocalTask
  readonly known: TaskPullRequest
  readonly signal: AbortSignal
}

const fetchTip = (
  { task, signal }: Look,
  remote: string,
  branch: string,
): Fallible<string | null> =>
  fetchBranch(task.repoPath, { remote, branch, refFolder: task.id }, signal)

const fetchBase = (look: Look, { base }: Pull): Fallible<string | null> =>
  fetchTip(look, look.forge.remote ?? look.known.pushed.remote, base)

const isAtOrBeforePush = (
  { task, known: { pushed }, signal }: Look,
  commit: string,
): Fallible<boolean> => {
  if (commit === pushed.commit || !CommitId.is(commit)) return TE.right(commit === pushed.commit)
  return hasInHistory(task.repoPath, { ours: pushed.commit, theirs: commit }, signal)
}

/** Just after a push the forge may still name the commit before. Any other that it names is someone else's. */
const headOf = (look: Look, { head }: Pull): Fallible<string> =>
  TE.map((isOwn: boolean) => (isOwn || !CommitId.is(head) ? look.known.pushed.commit : head))(
    isAtOrBeforePush(look, head),
  )

const overall = (checks: readonly Check[]): PullRequestNews['checks'] =>
  (['failed', 'pending', 'passed'] as const).find((state) =>
    checks.some((it) => it.state === state),
  ) ?? null

/** What was pushed after the merge is no part of it. */
const mergeOf = (look: Look, pull: Pull): Fallible<ForgeMerge> => {
  const {
    task: { repoPath },
    known: { pushed },
    signal,
  } = look
  const commit = [pull.mergeCommit, pull.head].find(CommitId.is) ?? pushed.commit
  return pipe(
    // The merge counts even if the remote is out of git's reach.
    TE.orElseW(() => skip)(fetchBase(look, pull)),
    TE.flatMap(() => findParent(repoPath, commit, signal)),
    TE.bindTo('parent'),
    TE.bind('isEarlier', () => isAtOrBeforePush(look, pull.head)),
    TE.map(({ parent, isEarlier }) => ({
      branch: pull.base,
      commit,
      parent,
      snapshot: isEarlier ? pull.head : pushed.commit,
    })),
  )
}

const newFailures = (
  { known }: Look,
  head: string,
  checks: readonly Check[],
): Fallible<readonly Finding[]> =>
  pipe(
    checks.filter(
      ({ name, state }) => state === 'failed' && !known.told.includes(checkKey(head, name)),
    ),
    TE.traverseSeqArray((check) =>
      TE.map((log: string) => failedCheck(head, check, log))(check.readLog),
    ),
  )

/** Nobody reads these before the agent does, so only people with write access are heard. */
const newComments = ({ forge, known }: Look): Fallible<readonly Finding[]> => {
  const isNew = ({ key, body }: Comment): boolean =>
    !known.told.includes(key) && !body.startsWith(OWN_MARK) && body.trim() !== ''
  return pipe(
    TE.sequenceSeqArray([forge.listReviewComments(known.number), forge.listComments(known.number)]),
    TE.map((lists) => lists.flat().filter(isNew)),
    TE.flatMap(
      TE.traverseSeqArray((comment) =>
        TE.map((may: boolean) => (may ? [reviewComment(comment)] : []))(
          forge.canWrite(comment.author),
        ),
      ),
    ),
    TE.map((lists) => lists.flat()),
  )
}

const newConflict = (look: Look, pull: Pull, head: string): Fallible<string | null> => {
  const { task, known, signal } = look
  const { pushed } = known
  const key = `conflict ${head}`
  if (!pull.mayConflict || known.told.includes(key)) return skip
  return TE.flatMap(fetchBase(look, pull), (theirs): Fallible<string | null> =>
    theirs
      ? pipe(
          head === pushed.commit ? skip : fetchTip(look, pushed.remote, known.branch),
          TE.flatMap(() => findConflicts(task.repoPath, { ours: head, theirs }, signal)),
          TE.map((files) => (files.length > 0 ? key : null)),
        )
      : skip,
  )
}

/** `problem` is why the comments could not be read, which does not keep the rest from the agent. */
type Seen = PullRequestNews & { readonly problem?: string }

const newsOf = (look: Look): Fallible<Seen> => {
  const { forge, task, known } = look
  return TE.flatMap(forge.readPull(known.number), (pull): Fallible<Seen> => {
    const { number, state } = pull
    const nothing = {
      number,
      state,
      pushed: known.pushed.commit,
      checks: known.checks,
      merge: null,
      findings: [],
      conflictKey: null,
    }
    if (state === 'merged')
      return TE.map((merge: ForgeMerge) => ({ ...nothing, merge }))(mergeOf(look, pull))
    if (state === 'closed') return TE.right(nothing)
    const ifFollowed = <A>(read: () => Fallible<A>, otherwise: A): Fallible<A> =>
      awaitsFindings(task) ? read() : TE.right(otherwise)
    return pipe(
      headOf(look, pull),
      TE.bindTo('head'),
      TE.bindW('checks', ({ head }) => forge.listChecks(head)),
      TE.bind('failures', ({ head, checks }) =>
        ifFollowed(() => newFailures(look, head, checks), []),
      ),
      TE.bindW('comments', () => TE.fromTask(ifFollowed(() => newComments(look), []))),
      TE.bind('conflictKey', ({ head }) => ifFollowed(() => newConflict(look, pull, head), null)),
      TE.map(({ checks, failures, comments, conflictKey }) => ({
        ...nothing,
        checks: overall(checks),
        findings: [...failures, ...(E.isRight(comments) ? comments.right : [])],
        problem: E.isLeft(comments) ? comments.left.detail : undefined,
        conflictKey,
      })),
    )
  })
}

/** Each comment begins with a mark of its own, so one that was posted just before a crash is not posted again. */
const postComments = ({ tasks }: Ports<'tasks'>, { forge, task, known }: Look): Fallible<unknown> =>
  TE.traverseSeqArray(({ seq: commentSeq, text }: TaskPullRequest['comments'][number]) => {
    const mark = `${OWN_MARK}${task.id} ${commentSeq} -->`
    return pipe(
      forge.listComments(known.number),
      TE.flatMap((all): Fallible<unknown> =>
        all.some(({ body }) => body.startsWith(mark))
          ? skip
          : forge.addComment(known.number, `${mark}\n${text}`),
      ),
      TE.flatMap(() => tasks.execute(task.id, { type: 'NoteComment', commentSeq })),
    )
  })(known.comments)

/** A comment that cannot be posted does not keep the rest from being seen. */
export const lookAtPullRequest =
  (ports: Ports<'tasks'>, look: Look): Fallible<unknown> =>
  async () => {
    const posted = await postComments(ports, look)()
    const notPosted = E.isLeft(posted) ? posted.left.detail : null
    return TE.flatMap(newsOf(look), ({ problem = notPosted, ...news }) =>
      ports.tasks.execute(look.task.id, { type: 'NotePullRequest', news, problem }),
    )()
  }
