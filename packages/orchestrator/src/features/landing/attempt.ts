// The steps of one attempt to land: make the commit, check it, and wait until the branch can move.
import type { AttemptFact, LandingStep, Setback } from '@baton/domain'
import {
  checkWayIsClear,
  commitCandidate,
  draftCandidate,
  passThroughHooks,
  type Draft,
} from '@baton/git'
import { commandText } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { cancelled, skip, type Failure, type Fallible } from '../../engine/failure.js'
import { pause } from '../../engine/waiting.js'
import type { Ports } from '../../ports/ports.js'
import type { FolderRequest, RunResult } from '../../ports/snapshot-runner.js'
import type { LocalTask, TaskEffectRun } from '../../ports/tasks.js'
import { emitRun, readCheck, type CheckPorts } from '../checks/check.js'
import { sourceOf } from '../review/branches.js'
import { needsHooks } from './operations.js'
import type { Verdict } from '@baton/shared/internal'

const LOOK_MS = 1000
const FILES_NAMED = 20

type AttemptPorts = CheckPorts & Ports<'repos'>
type StepRun = TaskEffectRun<LandingStep>
type Step = (ports: AttemptPorts, run: StepRun, task: LocalTask) => Fallible<AttemptFact>

const setBack = (
  cause: Setback['cause'],
  detail: string,
  more: Partial<Setback> = {},
): AttemptFact => ({
  type: 'LandingSetBack',
  setback: { cause, detail, files: [], output: '', ...more },
})

const withFiles = ({ detail, files = [] }: Failure): string =>
  files.length > 0 ? `${detail} Files: ${files.slice(0, FILES_NAMED).join(', ')}.` : detail

const setBackBy = ({ effect, state }: StepRun, failure: Failure): AttemptFact => {
  const { reason, detail, files = [] } = failure
  if (reason === 'conflict')
    return setBack(
      'conflict',
      withFiles({ ...failure, detail: `It conflicts with ${effect.branch}.` }),
      { files },
    )
  if (reason === 'hook' && !state.sandbox)
    return setBack('hook', 'A git hook refused its commit.', { output: detail })
  return setBack(reason === 'nothing_new' ? reason : 'other', withFiles(failure))
}

const folderRequest = (
  ports: AttemptPorts,
  { effect, signal }: StepRun,
  task: LocalTask,
  { commit, purpose }: Record<'commit' | 'purpose', string>,
): FolderRequest => ({
  task,
  branch: effect.branch,
  commit,
  signal,
  emit: emitRun(ports, task.id, { run: effect.id, purpose }),
  isUrgent: effect.landing.place?.turn === 'next',
})

const prepare: Step = (ports, run, task) => {
  const { effect, signal } = run
  const { branch, snapshot, parent, landing } = effect
  const { message, anyway, noVerify } = landing.options
  const throughHooks = (draft: Draft): Fallible<Draft> => {
    const request = folderRequest(ports, run, task, { commit: draft.commit, purpose: 'Git hooks' })
    const tell = (verdict: Verdict, content: string) => (): void =>
      request.emit({
        type: 'tool_result',
        content,
        metadata: { verdict, failed: verdict === 'failed' },
      })
    return pipe(
      ports.snapshots.inFolder(request, 'A git hook', (folder, limited) =>
        passThroughHooks(draft, folder, limited.signal),
      ),
      TE.tapIO(() => tell('passed', 'The hooks have accepted the commit.')),
      TE.orElseFirstIOK(({ reason, detail }) =>
        tell(reason === 'hook' ? 'failed' : 'stopped', detail),
      ),
    )
  }
  return pipe(
    sourceOf(task),
    TE.flatMap((source) =>
      draftCandidate(
        { work: { ...source, snapshot }, target: { branch, tip: parent }, message, anyway },
        signal,
      ),
    ),
    TE.flatMap((draft) =>
      TE.flatMap(needsHooks(task, noVerify, signal), (needs) =>
        needs ? throughHooks(draft) : TE.right(draft),
      ),
    ),
    TE.flatMap((draft) => commitCandidate(draft, task.id, signal)),
    TE.map((commit) => ({ type: 'LandingPrepared', commit })),
  )
}

/** Null where there is no check, or no commit to run it on. */
const runCheck = (
  ports: AttemptPorts,
  run: StepRun,
  task: LocalTask,
  { commit, purpose, mayReuse }: { commit: string | null; purpose: string; mayReuse: boolean },
): Fallible<(RunResult & { readonly command: string }) | null> =>
  TE.flatMap(readCheck(ports, task.repoPath, run.effect.branch, run.signal), (command) =>
    command && commit
      ? pipe(
          ports.snapshots.run({
            ...folderRequest(ports, run, task, { commit, purpose }),
            command,
            mayReuse,
          }),
          TE.map((result) => ({ ...result, command: commandText(command) })),
        )
      : skip,
  )

const check: Step = (ports, run, task) => {
  const { branch, landing } = run.effect
  return pipe(
    runCheck(ports, run, task, {
      commit: landing.attempt.commit,
      purpose: `Check on top of ${branch}`,
      mayReuse: true,
    }),
    TE.map((result) => {
      if (!result || result.verdict === 'passed')
        return { type: 'LandingPassed', command: result?.command ?? null }
      const { verdict, detail, output } = result
      return verdict === 'failed'
        ? setBack('check', `With its work on top of ${branch}, the check fails: ${detail}`, {
            output,
          })
        : setBack('other', `The check gave no result. ${detail}`, { output })
    }),
  )
}

const checkBase: Step = (ports, run, task) => {
  const { branch, parent } = run.effect
  return pipe(
    // What the check needs, such as a database, may have broken since it last passed there.
    runCheck(ports, run, task, {
      commit: parent,
      purpose: `Check of ${branch} alone`,
      mayReuse: false,
    }),
    TE.map((result) => {
      if (!result || result.verdict === 'passed') return { type: 'BaseFoundGreen' }
      if (result.verdict === 'stopped')
        return setBack(
          'other',
          `Its check failed, and the check of ${branch} alone gave no result. ${result.detail}`,
        )
      const detail = `The base branch ${branch} is already red: without this task, ${result.detail} The task is tried again when ${branch} changes.`
      return { type: 'LandingHeld', reason: 'red_base', detail }
    }),
  )
}

const performerOf =
  (step: Step) =>
  (ports: AttemptPorts) =>
  (run: StepRun): Fallible<unknown> =>
    pipe(
      ports.tasks.open(run.state.id, run.signal),
      TE.flatMap((task) => step(ports, run, task)),
      TE.orElse((failure) =>
        run.signal.aborted ? TE.left(cancelled) : TE.right(setBackBy(run, failure)),
      ),
      TE.tapTask(() => ports.activity.flush),
      TE.flatMap((fact) =>
        run.deliver({ type: 'NoteAttempt', attemptSeq: run.effect.landing.attempt.seq, fact }),
      ),
    )

export const preparePerformer = performerOf(prepare)
export const landingCheckPerformer = performerOf(check)
export const baseCheckPerformer = performerOf(checkBase)

/** After each move that git has failed, it waits twice as long. A pass counts only for the present check. */
export const checkoutWaiter =
  (ports: AttemptPorts) =>
  ({ state, effect: { landing, branch, parent }, signal, deliver }: StepRun): Fallible<unknown> =>
  async () => {
    const { tasks, repos } = ports
    const { seq: attemptSeq, commit, passed, failedMoves } = landing.attempt
    const { repoPath } = tasks.locate(state)
    if (failedMoves > 0) await pause(LOOK_MS * 2 ** failedMoves, signal)
    for (; commit && !repos.isClone(repoPath) && !signal.aborted; await pause(LOOK_MS, signal)) {
      const way = await checkWayIsClear(repoPath, { branch, parent, commit }, signal)()
      // Any other fault is for the move itself to meet, and to count.
      if (E.isRight(way) || way.left.reason !== 'checkout') break
      const fact = { type: 'LandingHeld', reason: 'checkout', detail: withFiles(way.left) } as const
      await deliver({ type: 'NoteAttempt', attemptSeq, fact })()
    }
    const check = await readCheck(ports, repoPath, branch, signal)()
    if (signal.aborted) return E.left(cancelled)
    const stands = E.isRight(check) && (check.right && commandText(check.right)) === passed?.command
    return deliver(
      stands
        ? { type: 'MoveBranch', attemptSeq }
        : { type: 'NoteAttempt', attemptSeq, fact: { type: 'LandingCheckChanged' } },
    )()
  }
