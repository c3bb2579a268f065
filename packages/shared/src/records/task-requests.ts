// The bodies that create and start a task. A schedule keeps one of each.
import * as t from 'io-ts'
import { clearable, list, nullable, optionals } from '../codec/combinators.js'
import { PositiveCount, Text } from '../codec/scalars.js'
import { budgetFields } from './usage.js'

export const agentName = nullable(Text)
export const budget = nullable(optionals(budgetFields))
/** Each stays in force for the task's agent. Null goes back to the agent's own. */
export const choice = { provider: clearable(Text), model: clearable(Text), effort: clearable(Text) }
/** True says that a person typed the text, so a known `/command` runs and `@file` is read. */
export const expand = t.boolean
/** `sandbox` confines the task's programs, and `unattended` lets them act without asking. */
export const access = { sandbox: t.boolean, unattended: t.boolean }

/** It needs `description`, `issue` or both. */
export const NewTask = optionals({
  description: Text,
  issue: nullable(t.union([PositiveCount, Text], "an issue's number or address")),
  repo: nullable(Text),
  baseBranch: nullable(Text),
  agentName,
  isChat: t.boolean,
  // The tasks whose work must be on the base before this one begins.
  after: list(Text),
})
export type NewTask = t.TypeOf<typeof NewTask>

export const startFields = {
  agentName,
  workflow: nullable(Text),
  agents: nullable(t.record(t.string, Text, 'an object of agent names')),
  prompt: nullable(Text),
  budget,
  ...access,
  ...choice,
  expand,
  // True has it join the merge queue when it completes.
  land: t.boolean,
}

export const TaskStart = optionals(startFields)
export type TaskStart = t.TypeOf<typeof TaskStart>
