import * as t from 'io-ts'
import { list, struct } from '../codec/combinators.js'
import { Count, Timestamp } from '../codec/scalars.js'

export const workerFields = {
  name: t.string,
  providers: list(t.string),
  running: Count,
  capacity: Count,
  draining: t.boolean,
}

export const WorkerInfo = struct({ ...workerFields, lastSeen: Timestamp, online: t.boolean })
export type WorkerInfo = t.TypeOf<typeof WorkerInfo>
