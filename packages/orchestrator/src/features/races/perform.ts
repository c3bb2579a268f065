// Carries out a race: its entrants, its judge, and clearing away those that the user did not keep.
import { blindOrder, judgePrompt, readVerdicts, toTask, unjudged } from '@baton/domain'
import type { EntrantResult, RaceCommand, RaceEffect, RaceState, Seat } from '@baton/domain'
import { clip, firstLine } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { cancelled, recoverFrom, skip, type Fallible } from '../../engine/failure.js'
import type { EffectRun, Performers } from '../../engine/scheduler.js'
import { diffOf } from '../review/diff.js'
import { deleteTask, type FreeingPorts } from '../review/free.js'
import { hasComeToRest, resultOf, startContestant } from './entrants.js'

type RaceRun = EffectRun<RaceState, RaceCommand, { readonly seat: Seat }>

const NAME_CHARS = 60

export const racePerformers = (
  ports: FreeingPorts,
): Performers<RaceState, RaceCommand, RaceEffect> => {
  const { tasks } = ports

  const takeSeat = (
    run: RaceRun,
    title: string,
    prompt: Fallible<string | null>,
  ): Fallible<unknown> => {
    const { id, description, repo, folder, base, budget, sandbox, unattended, seated } = run.state
    const { seat } = run.effect
    if (seated.includes(seat.taskId)) return skip
    const task = {
      id: seat.taskId,
      description,
      repo,
      folder,
      budget,
      baseBranch: base.branch,
      partOf: { kind: 'race', id },
    } as const
    const name = `${title}: ${clip(firstLine(description), NAME_CHARS)}`
    return pipe(
      prompt,
      TE.flatMap((prompt) =>
        startContestant(ports, seat, { task, title: name, base, prompt, sandbox, unattended }),
      ),
      TE.flatMap(() => run.deliver({ type: 'SeatTaken', taskId: seat.taskId })),
    )
  }

  const patchOf = (taskId: string, signal: AbortSignal): Fallible<string> =>
    pipe(
      tasks.open(taskId, signal),
      TE.flatMap((task) => diffOf(task, {}, signal)),
      TE.map(({ files }) =>
        files
          .map(({ path, status, patch }) => patch || `${path} is ${status}, and is not shown.\n`)
          .join(''),
      ),
    )

  const judge = (run: RaceRun): Fallible<RaceCommand> => {
    const {
      state: race,
      effect: { seat },
      signal,
    } = run
    const prompt = pipe(
      blindOrder(race),
      TE.traverseSeqArray((index) => patchOf(race.entrants[index]?.taskId ?? '', signal)),
      TE.map((patches) => judgePrompt(race, patches)),
    )
    return pipe(
      takeSeat(run, 'Judge', prompt),
      TE.flatMap(() => tasks.waitUntil(seat.taskId, hasComeToRest, signal)),
      // A judge that has simply replied needs nothing more from the user.
      TE.tap(() => recoverFrom('conflict', skip)(tasks.execute(seat.taskId, { type: 'Complete' }))),
      TE.map((task) => {
        const { output = '', completionReport = null } =
          toTask(task).agentChain.findLast((it) => it.parentIndex === null) ?? {}
        return task.status.type === 'failed'
          ? unjudged(`The judge failed: ${task.status.message}`)
          : readVerdicts(race, `${completionReport?.summary ?? ''}\n${output}`)
      }),
    )
  }

  const clearAway = (taskId: string): Fallible<unknown> =>
    pipe(
      recoverFrom('conflict', skip)(tasks.execute(taskId, { type: 'Cancel' })),
      TE.flatMap(() => deleteTask(ports, taskId)),
      recoverFrom('not_found', skip),
    )

  return {
    RunEntrant: (run) => {
      const { taskId, label } = run.effect.seat
      return pipe(
        takeSeat(run, label, skip),
        TE.flatMap(() => resultOf(ports, taskId, run.signal)),
        TE.flatMap((result) =>
          run.signal.aborted
            ? TE.left(cancelled)
            : run.deliver({ type: 'EntrantFinished', taskId, result }),
        ),
      )
    },

    ConfirmResults: ({ state, signal, deliver }) =>
      pipe(
        state.entrants,
        TE.traverseArray(({ taskId }) =>
          TE.map((result: EntrantResult) => [taskId, result] as const)(
            resultOf(ports, taskId, signal),
          ),
        ),
        TE.flatMap((results) =>
          signal.aborted
            ? TE.left(cancelled)
            : deliver({ type: 'ResultsConfirmed', results: Object.fromEntries(results) }),
        ),
      ),

    RunJudge: (run) =>
      pipe(
        judge(run),
        TE.orElse(({ detail }) =>
          run.signal.aborted
            ? TE.left(cancelled)
            : TE.right(unjudged(`The judge gave no ranking. ${detail}`)),
        ),
        TE.flatMap((fact) => run.deliver(fact)),
      ),

    ClearOthers:
      ({ state: { entrants, judge, kept }, signal, deliver }) =>
      async () => {
        const problems: string[] = []
        for (const { taskId, label } of [...entrants, ...(judge ? [judge] : [])]) {
          const cleared = await (taskId === kept ? skip : clearAway(taskId))()
          if (signal.aborted) return E.left(cancelled)
          if (E.isLeft(cleared))
            problems.push(`The task of ${label} is still there. ${cleared.left.detail}`)
        }
        return deliver({ type: 'OthersCleared', problem: problems.join(' ') || null })()
      },
  }
}
