import type { Graph } from '@baton/shared'
import { clip, list, match, struct } from '@baton/shared/internal'
import dagre from '@dagrejs/dagre'
import * as t from 'io-ts'

const LABEL_CHARS = 26
const CHAR_WIDTH = 7
const NODE_HEIGHT = 28

const Box = struct({ x: t.number, y: t.number, width: t.number })
const Route = struct({ points: list(struct({ x: t.number, y: t.number })) })
const Size = struct({ width: t.number, height: t.number })

export interface Layout {
  readonly width: number
  readonly height: number
  readonly nodes: readonly (t.TypeOf<typeof Box> & {
    readonly id: string
    readonly label: string
    readonly height: number
  })[]
  readonly edges: readonly { readonly path: string; readonly conditional: boolean }[]
}

export const layOut = ({ nodes, edges }: Graph): Layout => {
  const graph = new dagre.graphlib.Graph()
  // Nodes go by their place, since an id such as `constructor` would upset the library.
  const keyOf = (id: string): string => `n${nodes.findIndex((node) => node.id === id)}`
  const labels = nodes.map(({ id, phaseName, phaseIcon }) =>
    clip(phaseName ? `${phaseIcon} ${phaseName}` : id, LABEL_CHARS),
  )
  graph.setGraph({ rankdir: 'LR', nodesep: 14, ranksep: 22, edgesep: 10, marginx: 4, marginy: 4 })
  labels.forEach((label, at) =>
    graph.setNode(`n${at}`, { width: label.length * CHAR_WIDTH + 20, height: NODE_HEIGHT }),
  )
  for (const { from, to } of edges) graph.setEdge(keyOf(from), keyOf(to), {})
  dagre.layout(graph)
  return {
    ...(match(Size, graph.graph()) ?? { width: 0, height: 0 }),
    nodes: nodes.flatMap(({ id }, at) => {
      const box = match(Box, graph.node(`n${at}`))
      return box ? { ...box, id, label: labels[at] ?? id, height: NODE_HEIGHT } : []
    }),
    edges: edges.map(({ from, to, conditional }) => {
      const points = match(Route, graph.edge(keyOf(from), keyOf(to)))?.points ?? []
      return { conditional, path: `M${points.map(({ x, y }) => `${x} ${y}`).join('L')}` }
    }),
  }
}
