// Runs one contestant as a task of its own, and reads how it did.
import { checkView, isAtWork, isChecking, startedEntries, taskCreated } from '@baton/domain'
import type { Contestant, EntrantResult, TaskCreated, TaskState } from '@baton/domain'
import type { Agent, Attachment } from '@baton/shared'
import { clip, laneOf, type AccessFields, type Base, type Entrant } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { recoverFrom, skip, type Fallible } from '../../engine/failure.js'
import type { Ports } from '../../ports/ports.js'
import { chooseAgent, type ChoicePorts } from '../models/choose.js'
import { measureDiff } from '../worktrees/diff-size.js'

const TITLE_CHARS = 200

const labelOf = ({ name, provider, model, effort }: Agent): string =>
  [name, provider, model, effort].filter(Boolean).join(' · ')

export const chooseContestant = (
  ports: ChoicePorts,
  repo: string,
  { agentName, provider, model, effort }: Entrant,
  usualAgent: string,
): Fallible<Contestant> => {
  const asked = {
    ...(provider && { provider }),
    ...(model && { model }),
    ...(effort && { effort }),
  }
  return pipe(
    chooseAgent(ports, { repo, agentName: agentName ?? usualAgent, earlier: null, asked }),
    TE.map((chosen) => ({ ...chosen, label: labelOf(chosen.agent) })),
  )
}

export interface Job extends AccessFields {
  readonly task: Parameters<typeof taskCreated>[0] & Pick<TaskCreated, 'partOf'>
  readonly title: string
  readonly base: Base
  /** Null sends the task's description. */
  readonly prompt: string | null
  readonly attachments?: {
    readonly listed: readonly Attachment[]
    readonly contents: ReadonlyMap<string, Uint8Array>
  }
}

/** It does nothing if the task exists, so it can run again after a crash. */
export const startContestant = (
  { tasks }: Ports<'tasks'>,
  { agent, choice }: Contestant,
  { task, title, base, prompt, sandbox, unattended, attachments }: Job,
): Fallible<unknown> =>
  pipe(
    TE.fromIOEither(() =>
      startedEntries(
        [
          taskCreated(task),
          { type: 'TaskRenamed', title: clip(title, TITLE_CHARS) },
          { type: 'BasePinned', base },
          ...(attachments?.listed ?? []).map(
            (attachment) => ({ type: 'AttachmentAdded', attachment }) as const,
          ),
        ],
        { type: 'Start', agent, choice, prompt, budget: null, sandbox, unattended },
        new Date().toISOString(),
      ),
    ),
    TE.flatMap((entries) =>
      recoverFrom(
        'conflict',
        skip,
      )(tasks.create(task.id, entries, { attachments: attachments?.contents })),
    ),
  )

/** A task that the user has interrupted or rewound, or that waits for them, has more to come. */
export const hasComeToRest = (task: TaskState): boolean =>
  !isAtWork(task) &&
  (laneOf(task.status) === 'finished' ||
    (task.status.type === 'waiting' &&
      ['no_report', 'blocked', 'landing', 'pull_request'].includes(task.status.reason)))

const whenChecked =
  ({ tasks }: Ports<'tasks'>, id: string, signal: AbortSignal): Fallible<TaskState> =>
  async () => {
    for (let askedFor: string | null = null; ;) {
      const task = await tasks.waitUntil(id, (it) => hasComeToRest(it) && !isChecking(it), signal)()
      if (E.isLeft(task) || checkView(task.right) || task.right.snapshot === askedFor) return task
      askedFor = task.right.snapshot
      await tasks.execute(id, { type: 'RequestCheck', automatic: true })()
    }
  }

const DELETED: EntrantResult = {
  ending: 'deleted',
  check: null,
  diffSize: null,
  costUsd: null,
  workedMs: 0,
}

/** Waits until the task is at rest, and its files have been through the repository's check. */
export const resultOf = (
  ports: Ports<'tasks'>,
  id: string,
  signal: AbortSignal,
): Fallible<EntrantResult> =>
  pipe(
    whenChecked(ports, id, signal),
    TE.flatMap(() => ports.tasks.open(id, signal)),
    TE.flatMapTask((task) => async (): Promise<EntrantResult> => {
      const { status, snapshot, usage, costIncomplete, workedMs } = task
      const state = checkView(task)?.state
      const gaveUp =
        status.type === 'waiting' ? status.reason === 'blocked' : status.type !== 'completed'
      return {
        ending: gaveUp ? 'unfinished' : 'finished',
        check: state === 'passed' || state === 'failed' ? state : null,
        diffSize: snapshot ? await measureDiff(task, null, snapshot, signal) : null,
        costUsd: costIncomplete ? null : usage.costUsd,
        workedMs,
      }
    }),
    recoverFrom('not_found', TE.right(DELETED)),
  )
