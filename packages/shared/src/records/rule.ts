import * as t from 'io-ts'
import { nullable, struct } from '../codec/combinators.js'
import { Count, Timestamp } from '../codec/scalars.js'

export const ruleFields = {
  id: t.string,
  /** In Claude Code's syntax, such as `Bash(npm test:*)`. */
  rule: t.string,
  repo: t.string,
  /** The one task that it is for. Null if it is for the whole repository. */
  taskId: nullable(t.string),
  createdAt: Timestamp,
}

/** Something that agents may do without asking. */
export const Rule = struct({ ...ruleFields, uses: Count })
export type Rule = t.TypeOf<typeof Rule>

/** The rule that lets a sandbox reach a host. */
export const ruleForHost = (host: string): string => `WebFetch(domain:${host})`
