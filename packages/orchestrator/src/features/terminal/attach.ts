// Lends a task's conversation to the program's own terminal.
import { modelOf } from '@baton/agents'
import { conversationToAttach, NOT_ATTACHED, toTask } from '@baton/domain'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, fromPromise, orFail, skip, type Fallible } from '../../engine/failure.js'
import { defineRoutes, type TaskCall } from '../../http/handler.js'
import { applyDemandedSandbox } from '../permissions/access.js'
import { recordFilesAtRest } from '../worktrees/hand-edits.js'
import { inWorktree, workingFolder } from '../worktrees/locate.js'
import { prepareWorktree, type WorktreePorts } from '../worktrees/prepare.js'
import { detach } from './detach.js'
import { noTerminal } from './sessions.js'

const ELSEWHERE =
  'Attach needs the conversation and the worktree on one known machine, so it does not work with PostgreSQL or with workers.'

const UNCONFINED =
  "The program's own terminal would run outside the task's sandbox. To attach anyway, first change the task to Ask."

type Attached = Fallible<{ argv: readonly string[]; cwd: string }>

const attach = (ports: WorktreePorts, { params: { id: taskId }, signal }: TaskCall): Attached => {
  const { tasks, programs } = ports
  const id = { taskId, name: null }
  return pipe(
    tasks.open(taskId, signal),
    TE.tap((task) =>
      TE.flatMap(applyDemandedSandbox(ports, task), (applied) =>
        applied || task.sandbox ? fail('unusable', UNCONFINED) : skip,
      ),
    ),
    TE.bindTo('task'),
    TE.bind('handoff', ({ task }) => TE.fromEither(conversationToAttach(task))),
    TE.tap(() => fromPromise(async () => ports.warmPrograms?.end(taskId))),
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
