// The `metadata` of activity, for the types that have more than text. Every field may be missing.
import * as t from 'io-ts'
import { list, nullable, optionals, struct } from '../codec/combinators.js'
import { Timestamp } from '../codec/scalars.js'

export const ActivityDetails = optionals({
  /** `text` and `thinking`: the events that share this are the parts of one message. */
  message: t.string,
  /** Any type: the `callId` of the tool call whose sub-agent did this. */
  parentCallId: t.string,
  /** `tool_call` and `tool_result`. */
  callId: t.string,
  /** `tool_call`. An edit has a `path`, relative to the worktree, and a unified `patch`. */
  tool: t.string,
  path: t.string,
  patch: t.string,
  /** `tool_result`. A command has an `exitCode`, if its program gives one. */
  failed: t.boolean,
  exitCode: t.number,
  /** `todo`: the whole list. A `state` is `pending`, `in_progress` or `completed`. */
  todos: list(struct({ title: t.string, state: t.string })),
  /** `usage`: how many tokens the model's context holds, and how much of a usage limit is spent. */
  context: struct({ used: t.number, size: t.number }),
  limit: struct({ name: t.string, usedPercent: t.number, resetsAt: nullable(Timestamp) }),
  /** `progress`: true for something that Baton itself wants the user to know. */
  notice: t.boolean,
  /** `progress`: a host that the sandbox did not let a program reach. */
  refusedHost: t.string,
  /** Any type: the events that share `run` are of one command on a snapshot, such as a check. Its `tool_result` has the `verdict`. */
  run: t.string,
  purpose: t.string,
  verdict: t.string,
})
export type ActivityDetails = t.TypeOf<typeof ActivityDetails>
