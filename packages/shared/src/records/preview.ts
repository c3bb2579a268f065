import * as t from 'io-ts'
import { nullable, oneOf, struct, withDefault } from '../codec/combinators.js'

/** The repository's `dev` command, serving one task's files. */
export const Preview = struct({
  state: oneOf('starting', 'running', 'stopped', 'failed'),
  /** Set while it is running. It is never on Baton's own origin. */
  url: nullable(t.string),
  /** Null if `.baton/config.json` has no `dev`, or the repository is not trusted. */
  command: nullable(t.string),
  /** The end of what the command has printed. */
  log: withDefault(t.string, ''),
  /** Why it has failed or stopped, or why it cannot start. */
  detail: nullable(t.string),
})
export type Preview = t.TypeOf<typeof Preview>
