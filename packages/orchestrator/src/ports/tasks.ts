import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { decide, Fact, foldTask, handoffMarkers, taskStream, toEntries } from '@baton/domain'
import type { Command, TaskEntry, TaskState } from '@baton/domain'
import type { Repositories } from '@baton/git'
import type { Store } from '@baton/store'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, skip, type Fallible } from '../engine/failure.js'
import type { EffectRun } from '../engine/scheduler.js'
import { createStreams, type Streams } from '../engine/streams.js'
import { kindOf } from './stream-kinds.js'

/** A task whose repository is on this server, with every commit that its facts name. */
export interface LocalTask extends TaskState {
  /** The user's checkout, or this server's clone of a URL. */
  readonly repoPath: string
  /** Where servers share tasks, each keeps their worktrees in a folder of its own. */
  readonly worktreesFolder: string | null
}

type Entries = readonly TaskEntry[]

export interface Tasks extends Streams<TaskState, Fact, Command> {
  /** Adds where the task's repository is on this server, whether or not it is there yet. */
  readonly locate: (task: TaskState) => LocalTask
  /** As `read`, for work with the task's repository. It may have to clone that first. */
  readonly open: (id: string, signal: AbortSignal) => Fallible<LocalTask>
  readonly readEntries: (id: string, afterSeq?: number, limit?: number) => Fallible<Entries>
}

export type TaskEffectRun<Due> = EffectRun<TaskState, Command, Due>

/** Carries commits between servers that share a store. */
export interface SharedCommits {
  /** Stores the commits that the entries name. `before` is the state that the entries follow. */
  readonly publish: (
    repoPath: string,
    before: TaskState | null,
    entries: Entries,
  ) => Fallible<unknown>
  readonly fetch: (task: LocalTask, signal: AbortSignal) => Fallible<unknown>
}

interface TaskOptions {
  readonly store: Store
  readonly repos: Repositories
  readonly dataDir: string
  readonly commits: SharedCommits | null
  readonly report: (error: unknown) => void
}

export const createTasks = ({ store, repos, dataDir, commits, report }: TaskOptions): Tasks => {
  const streams = createStreams(store, {
    name: 'task',
    hasId: (id) => kindOf(id) === 'task',
    rules: taskStream,
    codec: Fact,
    extrasFor: ({ state, entries }) => ({ task: state, activity: handoffMarkers(state, entries) }),
  })

  const entriesFor = (task: TaskState | undefined, command: Command): Entries => {
    const facts = task && decide(task, command, task.updatedAt)
    return facts && E.isRight(facts) ? toEntries(task.seq, facts.right, task.updatedAt) : []
  }

  /**
   * Another server must be able to get a commit as soon as it reads the fact that names it. So the
   * command is tried out here, outside its queue, and those commits are stored first.
   */
  const publishFor = (
    id: string,
    command: Command,
    { publish }: SharedCommits,
  ): Fallible<unknown> => {
    const publishFrom = (task: TaskState, entries = entriesFor(task, command)): Fallible<unknown> =>
      publish(repos.pathOf(task.repo), task, entries)
    // The cached state saves a read, unless it is so far behind that the command does nothing in it.
    const known = streams.busy.get(id)
    const entries = entriesFor(known, command)
    return known && entries.length > 0
      ? publishFrom(known, entries)
      : TE.flatMap(streams.read(id), publishFrom)
  }

  /** A task whose repository is out of reach can still be read, messaged and deleted. */
  const fetchRepository = (task: LocalTask, signal: AbortSignal): Fallible<unknown> =>
    pipe(
      existsSync(task.repoPath) ? TE.right(undefined) : repos.refresh(task.repoPath, signal),
      TE.flatMap(() => commits?.fetch(task, signal) ?? skip),
      TE.orElse((failure) =>
        failure.kind === 'cancelled' ? TE.left(failure) : TE.right(report(failure.detail)),
      ),
    )

  const locate = (task: TaskState): LocalTask => ({
    ...task,
    repoPath: repos.pathOf(task.repo),
    worktreesFolder: store.cluster && join(dataDir, 'worktrees'),
  })

  return {
    ...streams,
    locate,
    readEntries: (id, afterSeq, limit) =>
      fromPromise(() => store.readFacts(Fact, id, afterSeq, limit)),

    open: (id, signal) =>
      pipe(
        streams.read(id),
        TE.map(locate),
        TE.tap((task) => fetchRepository(task, signal)),
      ),

    ...(commits && {
      execute: (id, command, extras) =>
        TE.flatMap(publishFor(id, command, commits), () => streams.execute(id, command, extras)),
      create: (id, entries, extras) =>
        pipe(
          commits.publish(repos.pathOf(foldTask(entries.slice(0, 1))?.repo ?? ''), null, entries),
          TE.flatMap(() => streams.create(id, entries, extras)),
        ),
    }),
  }
}
