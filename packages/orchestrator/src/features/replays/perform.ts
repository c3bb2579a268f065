// Makes a replay's runs, and grades them.
import {
  findHandoff,
  hasWorkUnderWay,
  isAtWork,
  pendingPermissions,
  placeOfRun,
} from '@baton/domain'
import type {
  Grade,
  ReplayCommand,
  ReplayedTask,
  ReplayEffect,
  ReplayState,
  TaskState,
} from '@baton/domain'
import { commitForGrading, planWorktree } from '@baton/git'
import { laneOf, unknownUsage } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import {
  cancelled,
  fail,
  fromPromise,
  recoverFrom,
  skip,
  type Fallible,
} from '../../engine/failure.js'
import type { EffectRun, Performers } from '../../engine/scheduler.js'
import type { Ports } from '../../ports/ports.js'
import type { FolderRequest, RunResult } from '../../ports/snapshot-runner.js'
import { readAttachments } from '../attachments/files.js'
import { emitRun, type CheckPorts } from '../checks/check.js'
import { startContestant } from '../races/entrants.js'
import { prepareRunRepository, runRepository } from './folders.js'

type ReplayPorts = CheckPorts & Ports<'store' | 'repos' | 'server'>
type Run = EffectRun<ReplayState, ReplayCommand, { readonly run: number }>
type Verdict = Pick<Grade, 'verdict' | 'detail'>

const NOBODY_THERE = 'This is an unattended replay, so nobody can allow that. Go on without it.'

/** Nobody answers a replay's runs, so one that waits for the user has come to rest too. */
const isAtRest = (task: TaskState): boolean =>
  laneOf(task.status) === 'attention' || (laneOf(task.status) === 'finished' && !isAtWork(task))

const failureOf = ({ status }: TaskState): string =>
  status.type === 'failed' ? ` Its task failed: ${status.message}` : ''

/** Why a run says nothing about its entrant, or null. */
const whyUngraded = (task: TaskState): string | null => {
  const { status, snapshot, usage, measured, mainAgent } = task
  if (status.type === 'cancelled') return 'Its task was cancelled.'
  if (status.type === 'waiting' && status.reason === 'budget') return status.detail
  // Such as a program that is not signed in. A plain command has no model to hear from.
  const hasNotBegun =
    findHandoff(task, 0)?.record.outcome === 'failed' &&
    mainAgent?.agent.provider !== 'command' &&
    !usage.outputTokens &&
    !measured?.size.count
  return snapshot && !hasNotBegun ? null : `No agent ran.${failureOf(task)}`
}

export const replayPerformers = (
  ports: ReplayPorts,
): Performers<ReplayState, ReplayCommand, ReplayEffect> => {
  const { tasks, store, repos } = ports

  const replayedIn = (replay: ReplayState, index: number): Fallible<ReplayedTask> =>
    TE.fromNullable(cancelled)(replay.tasks[index])

  const seat = (
    { state: replay, effect: { run }, signal, deliver }: Run,
    task: ReplayedTask,
  ): Fallible<unknown> => {
    const { id: replayId, runIds, entrants, begun, sandbox, unattended } = replay
    const [id = '', entrant, own] = [
      runIds[run],
      entrants[placeOfRun(replay, run).entrant],
      begun[run],
    ]
    if (!entrant || !own) return fail('failed', `The replay has no run ${run}.`)
    const path = runRepository(ports, replayId, run)
    const { description, folder, prompt } = task
    const create = pipe(
      prepareRunRepository(ports, { repo: repos.pathOf(replay.repo), path, task }, signal),
      TE.flatMap(() =>
        planWorktree({ repo: path, name: 'replay', base: null, baseBranch: null }, signal),
      ),
      TE.bindW('original', () => fromPromise(() => store.readSummary(task.taskId))),
      TE.bindW('contents', ({ original }) =>
        fromPromise(async () => (original ? readAttachments(store, original) : new Map())),
      ),
      TE.flatMap(({ base, original, contents }) =>
        startContestant(ports, entrant, {
          task: {
            id,
            description,
            folder,
            repo: path,
            budget: own.budget,
            partOf: { kind: 'replay', id: replayId },
          },
          title: `${entrant.label}: ${task.title}`,
          attachments: { listed: original?.attachments ?? [], contents },
          ...{ base, prompt, sandbox, unattended },
        }),
      ),
    )
    return own.isSeated
      ? skip
      : pipe(
          tasks.read(id),
          recoverFrom('not_found', create),
          TE.flatMap(() => deliver({ type: 'RunSeated', run })),
        )
  }

  const waitForRest =
    (id: string, signal: AbortSignal): Fallible<TaskState> =>
    async () => {
      for (;;) {
        const task = await tasks.waitUntil(
          id,
          (it) => isAtRest(it) || it.openHandoffs.flatMap(pendingPermissions).length > 0,
          signal,
        )()
        const [asked] = E.isRight(task) ? task.right.openHandoffs.flatMap(pendingPermissions) : []
        if (!asked) return task
        const denial = {
          permissionId: asked.permissionId,
          decision: 'deny',
          reason: NOBODY_THERE,
          rule: null,
        } as const
        const denied = await tasks.execute(id, { type: 'DecidePermission', ...denial })()
        if (E.isLeft(denied) && denied.left.kind !== 'conflict') return denied
      }
    }

  /** Ends whatever still waits for an answer or for more budget. */
  const settle = (id: string, signal: AbortSignal): Fallible<TaskState> =>
    pipe(
      tasks.read(id),
      TE.tap((task) =>
        hasWorkUnderWay(task)
          ? recoverFrom('conflict', skip)(tasks.execute(id, { type: 'Cancel' }))
          : skip,
      ),
      TE.flatMap(() => tasks.waitUntil(id, (it) => !isAtWork(it), signal)),
    )

  /** It runs in the user's own repository, whose prepared folders serve every run. */
  const check = (
    replay: ReplayState,
    task: ReplayedTask,
    entry: TaskState | null,
    request: Pick<FolderRequest, 'emit' | 'signal'>,
  ): Fallible<RunResult> => {
    const { id, command, tests, sandbox } = replay
    const repoPath = repos.pathOf(replay.repo)
    const work = entry?.snapshot ? { repo: entry.repo, snapshot: entry.snapshot } : null
    const owner = { id: entry?.id ?? id, repoPath, sandbox }
    return TE.flatMap(
      commitForGrading(repoPath, { ...task, work, tests }, request.signal),
      (commit) =>
        ports.snapshots.run({
          ...request,
          task: owner,
          branch: task.branch,
          commit,
          command,
          mayReuse: false,
        }),
    )
  }

  const record = (
    { state, effect: { run }, signal, deliver }: Run,
    graded: Fallible<Verdict>,
  ): Fallible<unknown> =>
    pipe(
      graded,
      TE.orElse(({ detail }): Fallible<Verdict> =>
        signal.aborted ? TE.left(cancelled) : TE.right({ verdict: 'stopped', detail }),
      ),
      TE.bind('task', () =>
        recoverFrom('not_found', skip)(settle(state.runIds[run] ?? '', signal)),
      ),
      TE.tapTask(() => ports.activity.flush),
      TE.flatMap(({ verdict, detail, task }) => {
        const { usage = unknownUsage, costIncomplete = false, workedMs = 0 } = task ?? {}
        return deliver({
          type: 'RunGraded',
          run,
          grade: { verdict, detail, usage, costIncomplete, workedMs },
        })
      }),
    )

  return {
    MakeRun: (run) => {
      const { state: replay, effect, signal } = run
      const id = replay.runIds[effect.run] ?? ''
      const emit = emitRun(ports, id, {
        run: `grade:${Date.now()}`,
        purpose: "Check, with the landed work's tests",
      })
      return record(
        run,
        pipe(
          replayedIn(replay, placeOfRun(replay, effect.run).task),
          TE.tap((task) => seat(run, task)),
          TE.flatMap((task) =>
            TE.flatMap(waitForRest(id, signal), (entry): Fallible<Verdict> => {
              const detail = whyUngraded(entry)
              return detail
                ? TE.right({ verdict: 'stopped', detail })
                : TE.map((it: RunResult) => ({ ...it, detail: it.detail + failureOf(entry) }))(
                    check(replay, task, entry, { emit, signal }),
                  )
            }),
          ),
        ),
      )
    },

    StopRun: (run) =>
      record(run, TE.right({ verdict: 'stopped', detail: 'The replay was stopped.' })),

    GradeBaseline: ({ state: replay, effect, signal, deliver }) =>
      pipe(
        replayedIn(replay, effect.task),
        TE.flatMap((task) => check(replay, task, null, { emit: () => undefined, signal })),
        TE.map(({ verdict }) => (verdict === 'stopped' ? null : verdict === 'passed')),
        TE.orElse((): Fallible<boolean | null> => (signal.aborted ? TE.left(cancelled) : skip)),
        TE.flatMap((passes) => deliver({ type: 'BaselineGraded', task: effect.task, passes })),
      ),
  }
}
