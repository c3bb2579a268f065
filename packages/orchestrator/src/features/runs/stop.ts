// Ends the work on a task. Its programs are stopped even while the store takes no write.
import { decide, isStopping, type Command, type TaskState } from '@baton/domain'
import * as E from 'fp-ts/lib/Either.js'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { isFault, type Failure, type Fallible } from '../../engine/failure.js'
import { pause, within } from '../../engine/waiting.js'
import type { TaskCall } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import type { Tasks } from '../../ports/tasks.js'

/** Longer than it takes to interrupt, terminate and kill a program. */
const STOP_WAIT_MS = 15_000
/** After this long without a record of the stop, the programs are ended first. */
const HALT_AFTER_MS = 1000
const RECORD_WAIT_MS = 5000
const RETRY_MS = 500

/** The task once the programs that it was told to stop have ended, or as it is when that takes too long. */
export const waitForStop = (tasks: Tasks, id: string): Fallible<TaskState> =>
  pipe(
    tasks.waitUntil(id, (task) => !isStopping(task), AbortSignal.timeout(STOP_WAIT_MS)),
    TE.orElse(() => tasks.read(id)),
  )

/** Executes a command that stops work. While the store fails it is tried again, also after the answer. */
export const stopTask =
  (
    { tasks, server }: Ports<'tasks' | 'server'>,
    { params: { id }, request }: TaskCall,
    command: Command,
  ): Fallible<TaskState> =>
  async () => {
    const before = tasks.busy.get(id)
    const stopsWork = before && E.isRight(decide(before, command, before.updatedAt))
    let fault: Failure = { kind: 'failed', detail: 'the database does not take the write' }
    const record = async (): Promise<E.Either<Failure, TaskState>> => {
      for (; ; await pause(RETRY_MS, server.stopping)) {
        const result = await tasks.execute(id, command, { request })()
        if (E.isRight(result) || !isFault(result.left) || !stopsWork || server.stopping.aborted)
          return result
        fault = result.left
      }
    }
    const recording = record()
    if (stopsWork && !(await within(HALT_AFTER_MS, recording))) tasks.halt(id, recording)
    const recorded = await (stopsWork ? within(RECORD_WAIT_MS, recording) : recording)
    if (recorded) return E.isLeft(recorded) ? recorded : waitForStop(tasks, id)()
    const detail = `This server is ending the task's programs, but cannot record that yet (${fault.detail}). It goes on trying.`
    return E.left({ kind: fault.kind === 'disk_full' ? 'disk_full' : 'unavailable', detail })
  }
