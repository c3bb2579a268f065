// Takes a conversation back from the program's own terminal, and records what happened there.
import type { Exchange } from '@baton/agents'
import { conversationOf, NOT_ATTACHED } from '@baton/domain'
import type { Handoff, TaskState, TerminalVisit } from '@baton/domain'
import { summarizeChanges, takeSnapshot } from '@baton/git'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, fromPromise, skip, type Failure, type Fallible } from '../../engine/failure.js'
import type { ProgramPlace } from '../../ports/ports.js'
import type { LocalTask } from '../../ports/tasks.js'
import { measureDiff } from '../worktrees/diff-size.js'
import { workingFolder, workSourceOf, worktreeOf } from '../worktrees/locate.js'
import { currentWorktree, type WorktreePorts } from '../worktrees/prepare.js'
import { activityOf, readSession, UNREAD_VISIT } from './sessions.js'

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
    TE.bindW('diffSize', ({ after }) => TE.fromTask(() => measureDiff(task, null, after, signal))),
    TE.map((files) => ({ before, ...files })),
  )
}

export const detach = (ports: WorktreePorts, task: LocalTask): Fallible<TaskState> => {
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
