// What the routes about tasks share.
import * as t from 'io-ts'
import { nullable, optionals } from '../codec/combinators.js'
import { Text } from '../codec/scalars.js'
import { Task } from '../records/task.js'
import { route, type Nothing, type Route } from './route.js'

export { access, agentName, budget, choice, expand } from '../records/task-requests.js'

export const branches = {
  into: nullable(Text),
  from: nullable(Text),
  anyway: t.boolean,
  expectTree: nullable(Text),
}
export const inRepo = optionals({ repo: Text })

/** A POST that answers with the task. Every field of its body may be left out. */
export const action = <const Path extends string, P extends t.Props>(
  path: Path,
  summary: string,
  body: P,
): Route<Path, typeof Nothing, t.ExactC<t.PartialC<P>>, typeof Task> =>
  route('POST', path, summary, { body: optionals(body), reply: Task })
