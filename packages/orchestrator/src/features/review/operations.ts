// A merge, a push or a clean-up is an operation: a request records it, an effect carries it out, and
// the request is answered from the fact that ends it. So it can be cancelled, and survives a crash.
import type {
  KeptFiles,
  Operation,
  OperationEnded,
  RunningOperation,
  RunOperation,
  TaskState,
} from '@baton/domain'
import { keyedQueue } from '@baton/process'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, type Fallible } from '../../engine/failure.js'
import { inQueue } from '../../engine/waiting.js'
import type { TaskCall } from '../../http/handler.js'
import type { Ports } from '../../ports/ports.js'
import type { LocalTask, TaskEffectRun, Tasks } from '../../ports/tasks.js'

export type OperationPorts = Ports<'tasks' | 'repos' | 'agents' | 'machine' | 'store'>

/** What an operation's steps work with. */
export interface OperationRun extends Pick<TaskEffectRun<RunOperation>, 'signal' | 'deliver'> {
  readonly ports: OperationPorts
  readonly task: LocalTask
  readonly operationSeq: number
  /** What was recorded before a crash or a handover, and is to be finished. */
  readonly prepared: RunningOperation['prepared']
}

const requests = keyedQueue()

const endOf = (
  tasks: Tasks,
  taskId: string,
  operationSeq: number,
): Fallible<OperationEnded | undefined> =>
  pipe(
    tasks.readEntries(taskId, operationSeq),
    TE.map((entries) =>
      entries.map(({ fact }) => fact).find((fact) => fact.type === 'OperationEnded'),
    ),
  )

/** Waits for any earlier operation of the task, and then for this one. A client that leaves does not stop it. */
export const runOperation = (
  { tasks, store }: Ports<'tasks' | 'store'>,
  { params: { id }, request, signal }: TaskCall,
  operation: Operation,
): Fallible<{ readonly task: TaskState; readonly kept: KeptFiles | null }> => {
  const begin = pipe(
    tasks.execute(id, { type: 'RequestOperation', operation, request: request ?? null }),
    TE.map((task) => task.operation?.seq ?? task.seq),
    TE.bindTo('seq'),
    TE.bind('task', ({ seq }) =>
      tasks.waitUntil(id, (task) => task.operation?.seq !== seq && task.seq > seq, signal),
    ),
    TE.bind('end', ({ seq }) => endOf(tasks, id, seq)),
    TE.flatMap(({ task, end }) =>
      end?.refusal ? TE.left(end.refusal) : TE.right({ task, kept: end?.kept ?? null }),
    ),
  )
  const afterEarlierOne = pipe(
    tasks.waitUntil(id, (task) => task.operation === null, signal),
    // After a crash, the earlier operation may have been this very request.
    TE.bindTo('task'),
    TE.bind('isDone', () =>
      fromPromise(async () => request && (await store.findRequest(request.key))),
    ),
    TE.flatMap(({ task, isDone }) => (isDone ? TE.right({ task, kept: null }) : begin)),
  )
  return inQueue(requests, id, afterEarlierOne, signal)
}
