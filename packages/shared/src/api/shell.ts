// The WebSocket at `/api/tasks/:id/shell`, which joins a client to the task's shell.
import * as t from 'io-ts'
import { tagged } from '../codec/combinators.js'
import { PositiveCount } from '../codec/scalars.js'

export const ToShell = t.union([
  tagged('input', { data: t.string }),
  tagged('resize', { cols: PositiveCount, rows: PositiveCount }),
])
export type ToShell = t.TypeOf<typeof ToShell>

export const FromShell = t.union([
  tagged('output', { data: t.string }),
  tagged('exit', { code: t.number }),
  tagged('refused', { detail: t.string }),
])
export type FromShell = t.TypeOf<typeof FromShell>
