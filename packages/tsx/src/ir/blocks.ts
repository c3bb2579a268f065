// Each component as its node of the IR.
import { list, match, nullable, struct, Text, withDefault } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { TaskRef, TeamRef, WorkerRef } from '../references.js'
import { markdownOf, paragraphed, proseOf } from './prose.js'
import { fault, only, propsOf, type Tag, type Tree } from './tree.js'
import type { Block, TaskNode, TeammateNode } from './types.js'

const reference = <A extends { readonly kind: string }>(
  kind: A['kind'],
  maker: string,
): t.Type<A> => {
  const is = (value: unknown): value is A => t.type({ kind: t.literal(kind) }).is(value)
  return new t.Type(
    `a ${maker}() reference`,
    is,
    (value, context) => (is(value) ? t.success(value) : t.failure(value, context)),
    t.identity,
  )
}

const Task = reference<TaskRef>('task', 'defineTask')
const Worker = reference<WorkerRef>('worker', 'defineWorker')
const Team = reference<TeamRef>('team', 'defineTeam')
const flag = withDefault(t.boolean, false)
const optional = nullable(t.string)

const promptOf = (element: Tag): string => {
  const { prompt } = propsOf(element, struct({ prompt: optional }))
  const [child, second] = only(element, 'Prompt')
  if (second) throw fault(second, `${element.tag} can only contain one Prompt child`)
  if (child && prompt !== null)
    throw fault(element, `${element.tag} takes a prompt prop or a Prompt child, not both`)
  if (child) return markdownOf(child.children)
  if (prompt === null)
    throw fault(element, `${element.tag} requires a prompt prop or a Prompt child`)
  return prompt
}

const teammateOf = (element: Tag, team: TeamRef | null): TeammateNode => {
  const props = propsOf(
    element,
    struct({
      worker: Worker,
      description: Text,
      model: optional,
      mode: optional,
      background: withDefault(t.boolean, true),
    }),
  )
  return {
    type: 'teammate',
    ...props,
    model: props.model ?? props.worker.model ?? null,
    team,
    prompt: promptOf(element),
    source: element.source,
  }
}

const taskOf = (element: Tag): TaskNode => {
  const props = propsOf(
    element,
    struct({
      task: Task,
      activeForm: optional,
      blockedBy: withDefault(list(Task), []),
      owner: nullable(Worker),
    }),
  )
  return {
    type: 'task',
    ...props,
    blockedBy: [...new Set(props.blockedBy)],
    prompt: promptOf(element),
    source: element.source,
  }
}

const teamOf = (element: Tag): Block => {
  const props = propsOf(element, struct({ team: Team, description: optional }))
  const members = only(element, 'Teammate').map((child) => teammateOf(child, props.team))
  if (members.length === 0) throw fault(element, 'Team requires at least one Teammate child')
  return { type: 'team', ...props, members, source: element.source }
}

const pipelineOf = (element: Tag): Block => {
  const { title, autoChain, parallel } = propsOf(
    element,
    struct({ title: optional, autoChain: flag, parallel: flag }),
  )
  const tasks = only(element, 'TaskDef')
    .map(taskOf)
    .map((node, at, all) => {
      const before = autoChain ? all[at - 1]?.task : undefined
      return before ? { ...node, blockedBy: [...new Set([...node.blockedBy, before])] } : node
    })
  return { type: 'pipeline', title, parallel, tasks }
}

const Shutdown = struct({
  workers: list(Worker),
  reason: withDefault(t.string, 'Shutdown requested'),
  cleanup: withDefault(t.boolean, true),
  team: nullable(Team),
  title: withDefault(t.string, 'Shutdown'),
})

const workflowOf = (element: Tag): Block => {
  const [name, team] = [match(Text, element.props.name), match(Team, element.props.team)]
  if (name === null) throw fault(element, 'Workflow requires a name prop')
  if (team === null)
    throw fault(element, 'Workflow requires a team prop with a defineTeam() reference')
  const children = blocksOf(element.children, team)
  const [first, second] = children.filter((block) => block.type === 'team')
  if (second)
    throw fault(
      second,
      'Workflow can only contain one Team child. Use separate Workflows for multiple teams.',
    )
  if (first && first.team !== team)
    throw fault(
      first,
      `Workflow team prop must match Team child. Workflow team: "${team.name}", Team child: "${first.team.name}"`,
    )
  return {
    type: 'workflow',
    name,
    team,
    ...propsOf(element, struct({ description: optional, parallel: flag })),
    children,
    source: element.source,
  }
}

/** `team` is that of the Workflow which the blocks stand in. */
export const blocksOf = (trees: readonly Tree[], team: TeamRef | null): readonly Block[] =>
  paragraphed(trees).map((element): Block => {
    switch (element.tag) {
      case 'Workflow':
        if (team) throw fault(element, 'A Workflow cannot stand inside another')
        return workflowOf(element)
      case 'Team':
        return teamOf(element)
      case 'Teammate':
        return teammateOf(element, team)
      case 'TaskPipeline':
        return pipelineOf(element)
      case 'TaskDef':
        return taskOf(element)
      case 'ShutdownSequence': {
        const props = propsOf(element, Shutdown)
        return { type: 'shutdown', ...props, team: props.team ?? team, source: element.source }
      }
      default:
        return proseOf(element)
    }
  })
