import type { Graph } from '@baton/shared'
import {
  decode,
  DEFAULT_PHASE_ICON,
  fields,
  fromGuard,
  list,
  PositiveCount,
  struct,
  Text,
} from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { frozenJson } from './json.js'
import { END, type Edge, type Workflow } from './types.js'

const Fn = fromGuard('a function', (value): value is () => unknown => typeof value === 'function')

const Retry = struct({ maxAttempts: PositiveCount })
const NodeShape = fields(
  { id: Text, execute: Fn },
  { type: t.string, phaseName: Text, phaseIcon: Text, retry: Retry },
)

/** Workflow files are compiled without a type check, so their shape is checked here. */
const WorkflowShape = fields(
  { name: Text, initialState: t.UnknownRecord, nodes: list(NodeShape) },
  {
    description: t.string,
    edges: list(fields({ from: t.string, to: t.string }, { when: Fn })),
    reducers: t.record(t.string, Fn, 'an object of functions'),
    maxSteps: PositiveCount,
    parallel: t.union([t.boolean, list(t.string)]),
    resolver: Text,
    roles: t.record(t.string, Text, 'an object of agent names'),
  },
)

export const findDuplicate = (ids: readonly string[]): string | undefined =>
  ids.find((id, at) => ids.indexOf(id) !== at)

const findProblem = <S extends object>(workflow: Workflow<S>): string | null => {
  const shape = decode(WorkflowShape, workflow, 'the workflow')
  if (E.isLeft(shape)) return shape.left
  const ids = [END, ...workflow.nodes.map(({ id }) => id)]
  const duplicate = findDuplicate(ids)
  if (duplicate !== undefined) return `two nodes have the id "${duplicate}"`
  const badEdge = workflow.edges?.find(
    ({ from, to }) => from === END || !ids.includes(from) || !ids.includes(to),
  )
  if (badEdge)
    return `the edge from "${badEdge.from}" to "${badEdge.to}" names a node that does not exist`
  return workflow.nodes.length === 0 ? 'it has no nodes' : null
}

/** Checks a workflow, and throws an error that names what is wrong with it. */
export const defineWorkflow = <S extends object>(workflow: Workflow<S>): Workflow<S> => {
  const problem = findProblem(workflow)
  if (problem) throw new Error(`The workflow "${workflow?.name}" is not valid: ${problem}.`)
  return { ...workflow, initialState: frozenJson(workflow.initialState, 'initialState') }
}

/** A workflow that gives no edges runs its nodes in the order in which they are listed. */
export const edgesOf = <S extends object>({ nodes, edges }: Workflow<S>): readonly Edge<S>[] =>
  edges?.length ? edges : nodes.map(({ id }, at) => ({ from: id, to: nodes[at + 1]?.id ?? END }))

/** The graph that the page draws. It leaves out each `goto`, which is known only at run time. */
export const graphOf = <S extends object>(workflow: Workflow<S>): Graph => ({
  nodes: workflow.nodes.map((node) => ({
    id: node.id,
    type: node.type ?? 'tool',
    phaseName: node.phaseName ?? null,
    phaseIcon: node.phaseIcon ?? DEFAULT_PHASE_ICON,
  })),
  edges: edgesOf(workflow)
    .filter(({ to }) => to !== END)
    .map(({ from, to, when }) => ({ from, to, conditional: when !== undefined })),
})
