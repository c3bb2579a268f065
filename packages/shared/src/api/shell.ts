// The WebSocket at `/api/tasks/:id/shell`, which joins a client to the task's shell.
import * as t from 'io-ts'
import { tagged } from '../codec/combinators.js'
import { PositiveCount } from '../codec/scalars.js'

/** The subprotocol that the server chooses. A browser offers `tokenProtocol` beside it. */
export const SHELL_PROTOCOL = 'baton.shell'

/** The token as a subprotocol. It is in hexadecimal, since those allow little punctuation. */
export const tokenProtocol = (token: string): string =>
  `baton.token.${token.replace(/./g, (it) => it.charCodeAt(0).toString(16))}`

/** How many lines above the screen are kept. */
export const SHELL_SCROLLBACK = 2000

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
