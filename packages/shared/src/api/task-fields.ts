// What the routes about tasks share.
import * as t from 'io-ts'
import { clearable, nullable, optionals } from '../codec/combinators.js'
import { Text } from '../codec/scalars.js'
import { Task } from '../records/task.js'
import { budgetFields } from '../records/usage.js'
import { route, type Nothing, type Route } from './route.js'

export const agentName = nullable(Text)
export const budget = nullable(optionals(budgetFields))
export const branches = {
  into: nullable(Text),
  from: nullable(Text),
  anyway: t.boolean,
  expectTree: nullable(Text),
}
/** Each stays in force for the task's agent. Null goes back to the agent's own. */
export const choice = { provider: clearable(Text), model: clearable(Text), effort: clearable(Text) }
/** True says that a person typed the text, so a known `/command` runs and `@file` is read. */
export const expand = t.boolean
/** `sandbox` confines the task's programs, and `unattended` lets them act without asking. */
export const access = { sandbox: t.boolean, unattended: t.boolean }
export const inRepo = optionals({ repo: Text })

/** A POST that answers with the task. Every field of its body may be left out. */
export const action = <const Path extends string, P extends t.Props>(
  path: Path,
  summary: string,
  body: P,
): Route<Path, typeof Nothing, t.ExactC<t.PartialC<P>>, typeof Task> =>
  route('POST', path, summary, { body: optionals(body), reply: Task })
