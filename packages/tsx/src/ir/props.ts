// Each component's props. Teams are compiled without a type check, so these codecs do that job.
import { fromGuard, list, nullable, refine, Text, withDefault } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { TaskRef, TeamRef, WorkerRef } from '../elements/references.js'

/** Decodes to the very same object, since references compare by identity. */
const reference = <A extends { kind: string }>(kind: A['kind'], maker: string): t.Type<A> =>
  fromGuard(`a ${maker}() reference`, (it): it is A => t.type({ kind: t.literal(kind) }).is(it))

const Task = reference<TaskRef>('task', 'defineTask')
const Worker = reference<WorkerRef>('worker', 'defineWorker')
const Team = reference<TeamRef>('team', 'defineTeam')
const flag = withDefault(t.boolean, false)
const optional = nullable(t.string)

const isPlainName = (name: string): boolean => !/^\.\.?$|[/\\\p{Cc}]/u.test(name)
const isInnerPath = (path: string): boolean =>
  !path.startsWith('/') && path.split('/').every(isPlainName)

export const propCodecs = {
  Command: {
    name: refine(Text, 'a plain file name', isPlainName),
    description: Text,
    argumentHint: optional,
    allowedTools: nullable(t.union([t.string, list(t.string)])),
    folder: nullable(refine(t.string, 'a path inside the output folder', isInnerPath)),
    parallel: flag,
  },
  Workflow: { name: Text, team: Team, description: optional, parallel: flag },
  Team: { team: Team, description: optional },
  Teammate: {
    worker: Worker,
    description: Text,
    prompt: optional,
    model: optional,
    mode: optional,
    background: withDefault(t.boolean, true),
  },
  Prompt: {},
  TaskPipeline: { title: optional, autoChain: flag, parallel: flag },
  TaskDef: {
    task: Task,
    prompt: optional,
    activeForm: optional,
    blockedBy: withDefault(list(Task), []),
    owner: nullable(Worker),
  },
  ShutdownSequence: {
    workers: list(Worker),
    reason: withDefault(t.string, 'Shutdown requested'),
    cleanup: withDefault(t.boolean, true),
    team: nullable(Team),
    title: withDefault(t.string, 'Shutdown'),
  },
}

export type PropsOf<Name extends keyof typeof propCodecs> = Readonly<
  t.TypeOfProps<(typeof propCodecs)[Name]>
>

/** The names of the props that each component takes. */
export const propNames: ReadonlyMap<string, readonly string[]> = new Map(
  Object.entries(propCodecs).map(([name, codecs]) => [
    name,
    [...Object.keys(codecs), ...(name === 'ShutdownSequence' ? [] : ['children'])],
  ]),
)
