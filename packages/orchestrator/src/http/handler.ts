import type { Readable } from 'node:stream'
import { toTask, type Command } from '@baton/domain'
import type { ReplyOf, Routes, Task } from '@baton/shared'
import type { BodyOf, ParamsOf, QueryOf, Route } from '@baton/shared/internal'
import type { KeyedRequest } from '@baton/store'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import type { Fallible } from '../engine/failure.js'
import type { LocalTask, Tasks } from '../ports/tasks.js'

/** A request that its route's codecs have accepted. */
export interface Call<R extends Route> {
  readonly params: ParamsOf<R>
  readonly query: QueryOf<R>
  readonly body: BodyOf<R>
  /** Its Idempotency-Key, which is to be committed with the request's facts. */
  readonly request?: KeyedRequest
  /** Its If-Match header. */
  readonly ifMatch?: string
  /** Aborts when the client has gone, or the server stops. */
  readonly signal: AbortSignal
}

/** A reply that is too large for memory is given as a stream of its JSON. */
export type Handlers = {
  readonly [Name in keyof Routes]: (
    call: Call<Routes[Name]>,
  ) => Fallible<ReplyOf<Routes[Name]> | Readable>
}

/** Declares a feature's handlers, each under the name of its route, and the ports that they use. */
export const defineRoutes = <Used, Own extends Partial<Handlers>>(
  handlersFor: (ports: Used) => Own,
): ((ports: Used) => Own) => handlersFor

export const DEFAULT_PAGE_ITEMS = 200

export type TaskCall = Pick<Call<Routes['getTask']>, 'params' | 'request' | 'signal'>

/** Executes a command on the request's task, and answers with the task. */
export const runCommandOn = (
  tasks: Tasks,
  { params, request }: TaskCall,
  command: Command,
): Fallible<Task> => TE.map(toTask)(tasks.execute(params.id, command, { request }))

/** As `runCommandOn`, for a command that is made from what is in the task's repository, such as an agent. */
export const buildCommandOn = (
  tasks: Tasks,
  call: TaskCall,
  build: (task: LocalTask) => Fallible<Command>,
): Fallible<Task> =>
  pipe(
    tasks.open(call.params.id, call.signal),
    TE.flatMap(build),
    TE.flatMap((command) => runCommandOn(tasks, call, command)),
  )
