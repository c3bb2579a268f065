import type { Graph } from '@baton/shared'
import {
  decode,
  DEFAULT_PHASE_ICON,
  list,
  optionals,
  PositiveCount,
  struct,
  Text,
} from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import { frozenJson } from './json.js'
import { END, type Workflow } from './types.js'

const isFunction = (value: unknown): value is () => unknown => typeof value === 'function'

const Fn = new t.Type(
  'a function',
  isFunction,
  (value, context) => (isFunction(value) ? t.success(value) : t.failure(value, context)),
  t.identity,
)

/** Workflow files are compiled without a type check, so their shape is checked here. */
const Shape = t.intersection([
  struct({
    name: Text,
    initialState: t.UnknownRecord,
    nodes: list(
      t.intersection([
        struct({ id: Text, execute: Fn }),
        optionals({
          type: t.string,
          phaseName: Text,
          phaseIcon: Text,
          retry: struct({ maxAttempts: PositiveCount }),
        }),
      ]),
    ),
  }),
  optionals({
    description: t.string,
    edges: list(
      t.intersection([struct({ from: t.string, to: t.string }), optionals({ when: Fn })]),
    ),
    reducers: t.record(t.string, Fn, 'an object of functions'),
    maxSteps: PositiveCount,
    parallel: t.union([t.boolean, list(t.string)]),
    resolver: Text,
    roles: t.record(t.string, Text, 'an object of agent names'),
  }),
])

const faultOf = <S extends object>(workflow: Workflow<S>): string | null => {
  const shape = decode(Shape, workflow, 'the workflow')
  if (E.isLeft(shape)) return shape.left
  const ids = new Set<string>([END])
  for (const { id } of workflow.nodes) {
    if (ids.has(id)) return `two nodes have the id "${id}"`
    ids.add(id)
  }
  const stray = workflow.edges?.find(
    ({ from, to }) => from === END || !ids.has(from) || !ids.has(to),
  )
  if (stray)
    return `the edge from "${stray.from}" to "${stray.to}" names a node that does not exist`
  return workflow.nodes.length === 0 ? 'it has no nodes' : null
}

/** Checks a workflow, and throws an error that names what is wrong with it. */
export const defineWorkflow = <S extends object>(workflow: Workflow<S>): Workflow<S> => {
  const fault = faultOf(workflow)
  if (fault) throw new Error(`The workflow "${workflow?.name}" is not valid: ${fault}.`)
  return { ...workflow, initialState: frozenJson(workflow.initialState, 'initialState') }
}

/** What can be drawn without running it. A `goto` is known only then. */
export const graphOf = <S extends object>({ nodes, edges = [] }: Workflow<S>): Graph => ({
  nodes: nodes.map(({ id, type = 'tool', phaseName = null, phaseIcon = DEFAULT_PHASE_ICON }) => ({
    id,
    type,
    phaseName,
    phaseIcon,
  })),
  edges:
    edges.length > 0
      ? edges
          .filter(({ to }) => to !== END)
          .map(({ from, to, when }) => ({ from, to, conditional: when !== undefined }))
      : nodes
          .slice(1)
          .map(({ id }, at) => ({ from: nodes[at]?.id ?? id, to: id, conditional: false })),
})
