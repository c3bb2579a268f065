import * as t from 'io-ts'
import { nullable, struct } from '../codec/combinators.js'
import { Timestamp } from '../codec/scalars.js'

/** The files of a deleted task, which `ref` keeps in `repo`. Restoring them makes `branch`. */
export const KeptTask = struct({
  taskId: t.string,
  /** Null for a task that an earlier release or another server deleted. */
  title: nullable(t.string),
  deletedAt: Timestamp,
  repo: t.string,
  ref: t.string,
  commit: t.string,
  branch: t.string,
})
export type KeptTask = t.TypeOf<typeof KeptTask>
