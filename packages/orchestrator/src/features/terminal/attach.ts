// Lends a task's conversation to the program's own terminal, and records afterwards what happened there.
import { modelOf, type Exchange } from '@baton/agents'
import { conversationOf, conversationToAttach, NOT_ATTACHED, toTask } from '@baton/domain'
import type { Handoff, TaskState, TerminalVisit } from '@baton/domain'
import { summarizeChanges, takeSnapshot } from '@baton/git'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import {
  fail,
  fromPromise,
  orFail,
  skip,
  type Failure,
  type Fallible,
} from '../../engine/failure.js'
import { defineRoutes, type TaskCall } from '../../http/handler.js'
import type { ProgramPlace } from '../../ports/ports.js'
import type { LocalTask } from '../../ports/tasks.js'
import { recordFilesAtRest } from '../worktrees/hand-edits.js'
import { inWorktree, workingFolder, workSourceOf, worktreeOf } from '../worktrees/locate.js'
import { currentWorktree, prepareWorktree, type WorktreePorts } from '../worktrees/prepare.js'
import { activityOf, noTerminal, readSession, UNREAD_VISIT } from './sessions.js'

const ELSEWHERE =
  'Attach needs the conversation and the worktree on one known machine, so it does not work with PostgreSQL or with workers.'

type Attached = Fallible<{ argv: readonly string[]; cwd: string }>

const attach = (ports: WorktreePorts, { params: { id: taskId }, signal }: TaskCall): Attached => {
  const { tasks, programs } = ports
  const id = { taskId, name: null }
  return pipe(
    tasks.open(taskId, signal),
    TE.bindTo('task'),
    TE.bind('handoff', ({ task }) => TE.fromEither(conversationToAttach(task))),
    TE.bind('worktree', () => prepareWorktree(ports, id, signal)),
    TE.bind('cwd', ({ task, worktree }) =>
      fromPromise(() => workingFolder(worktree.path, task.folder)),
    ),
    TE.bind('command', ({ task, handoff: { agent, session, forkAt }, cwd }) => {
      const { provider, effort } = agent
      const conversation = { session, forkAt, model: modelOf(agent), effort }
      return orFail(
        'unusable',
        noTerminal(provider),
      )(
        programs.ask(
          { provider, repo: task.repoPath, cwd },
          (program, query) => program.terminalCommand?.(query, conversation),
          signal,
        ),
      )
    }),
    // What has changed until now is not the terminal's work.
    TE.tap(({ worktree }) =>
      recordFilesAtRest(tasks, taskId, { worktree, label: 'attach' }, signal),
    ),
    TE.tap(({ command: { session } }) =>
      tasks.execute(taskId, { type: 'AttachTerminal', session }),
    ),
    TE.map(({ command: { argv }, cwd }) => ({ argv, cwd })),
  )
}

/** The exchanges after the last one on record. Without a checkpoint to find that by, the clock decides. */
const newExchanges = (
  all: readonly Exchange[],
  known: Handoff,
  since: string,
): readonly Exchange[] => {
  const checkpoint = known.forkAt ?? known.checkpoint
  const last = all.findLastIndex((it) => checkpoint !== null && it.checkpoint === checkpoint)
  return last >= 0 ? all.slice(last + 1) : all.filter(({ startedAt }) => startedAt >= since)
}

/** Stands for a visit that cannot be read, so that its files are not called edited by hand. */
const unreadExchange = (startedAt: string, { detail }: Failure): Exchange => ({
  startedAt,
  input: UNREAD_VISIT,
  output: '',
  model: null,
  activity: [{ type: 'error', content: detail }],
  checkpoint: null,
})

/** A conversation that cannot be read must not keep the task attached. */
const readVisit = (
  { programs, server: { stopping } }: WorktreePorts,
  place: ProgramPlace,
  { session, since }: NonNullable<TaskState['terminal']>,
  known: Handoff,
): Fallible<readonly Exchange[]> => {
  // A copy may not exist until its first message.
  const wasNeverMade = pipe(
    programs.ask(place, (program, query) => program.listSessions?.(query), stopping),
    TE.match(
      () => false,
      (sessions) => session !== known.session && !sessions?.some((it) => it.sessionId === session),
    ),
  )
  const goOnWithout = (failure: Failure): Fallible<readonly Exchange[]> =>
    TE.flatMap(TE.fromTask(wasNeverMade), (isEmpty) =>
      stopping.aborted
        ? TE.left(failure)
        : TE.right(isEmpty ? [] : [unreadExchange(since, failure)]),
    )
  return pipe(
    readSession(programs, place, session, stopping),
    TE.map(({ exchanges }) => newExchanges(exchanges, known, since)),
    TE.orElse(goOnWithout),
  )
}

const filesOfVisit = (
  ports: WorktreePorts,
  task: LocalTask,
  signal: AbortSignal,
): Fallible<TerminalVisit['files']> => {
  const [work, before] = [workSourceOf(task), task.snapshot]
  if (!work || !before) return skip
  return pipe(
    currentWorktree(ports, { taskId: task.id, name: null }, signal),
    TE.flatMap((worktree) => takeSnapshot(worktree, 'terminal', signal)),
    TE.bindTo('after'),
    TE.bindW('changed', ({ after }) => summarizeChanges(work, before, after, signal)),
    TE.map((files) => ({ before, ...files })),
  )
}

const detach = (ports: WorktreePorts, task: LocalTask): Fallible<TaskState> => {
  const { tasks, server } = ports
  const { id: taskId, terminal, repoPath: repo } = task
  const [known, worktree] = [conversationOf(task, 'lead'), worktreeOf(task)]
  if (!terminal || !known || !worktree) return fail('conflict', NOT_ATTACHED)
  const { provider } = known.agent
  return pipe(
    fromPromise(() => workingFolder(worktree.path, task.folder)),
    TE.flatMap((cwd) => readVisit(ports, { provider, repo, cwd }, terminal, known)),
    TE.bindTo('exchanges'),
    // With no exchange, any change was made by hand, and the next turn finds it.
    TE.bind('files', ({ exchanges }) =>
      exchanges.length > 0 ? filesOfVisit(ports, task, server.stopping) : skip,
    ),
    TE.bind('latest', () => tasks.read(taskId)),
    TE.flatMap(({ exchanges, files, latest: { handoffCount: handoffIndex } }) => {
      const timestamp = new Date().toISOString()
      const activity = activityOf(exchanges, { taskId, handoffIndex, timestamp })
      return tasks.execute(taskId, { type: 'DetachTerminal', exchanges, files }, { activity })
    }),
  )
}

export const attachRoutes = defineRoutes((ports: WorktreePorts) => {
  const { tasks, store, server } = ports

  /** `check` comes first, since a running turn would keep the request waiting for the worktree. */
  const inOwnWorktree = <A>(
    call: TaskCall,
    check: Fallible<unknown>,
    work: Fallible<A>,
  ): Fallible<A> =>
    TE.flatMap(check, () =>
      inWorktree(ports, { taskId: call.params.id, name: null }, work, call.signal),
    )

  return {
    attachTask: (call) => {
      const mayAttach = TE.flatMapEither(tasks.read(call.params.id), conversationToAttach)
      return inOwnWorktree(
        call,
        store.cluster ? fail('unusable', ELSEWHERE) : mayAttach,
        attach(ports, call),
      )
    },

    detachTask: (call) => {
      const { id } = call.params
      const isAttached = pipe(
        tasks.read(id),
        TE.map(({ terminal }) => terminal),
        orFail('conflict', NOT_ATTACHED),
      )
      const work = TE.flatMap(tasks.open(id, server.stopping), (task) => detach(ports, task))
      return TE.map(toTask)(inOwnWorktree(call, isAttached, work))
    },
  }
})
