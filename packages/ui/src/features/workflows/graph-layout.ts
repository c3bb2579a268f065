import type { Graph } from '@baton/shared'
import { clip, list, match, struct } from '@baton/shared/internal'
import dagre from '@dagrejs/dagre'
import * as t from 'io-ts'

const LABEL_CHARS = 26
const CHAR_WIDTH = 7
const NODE_HEIGHT = 28
const MARGIN = 4

const Box = struct({ x: t.number, y: t.number, width: t.number, height: t.number })
const Route = struct({ points: list(struct({ x: t.number, y: t.number })) })

export interface Layout {
  readonly viewBox: string
  readonly width: number
  readonly height: number
  readonly nodes: readonly (t.TypeOf<typeof Box> & { id: string; label: string })[]
  readonly edges: readonly { readonly path: string; readonly conditional: boolean }[]
}

export const layOut = ({ nodes, edges }: Graph): Layout => {
  const graph = new dagre.graphlib.Graph()
  // Nodes are keyed by index, because an id such as `constructor` breaks dagre.
  const keyOf = (id: string): string => `n${nodes.findIndex((node) => node.id === id)}`
  const labels = nodes.map(({ id, phaseName, phaseIcon }) =>
    clip(phaseName ? `${phaseIcon} ${phaseName}` : id, LABEL_CHARS),
  )
  graph.setGraph({ rankdir: 'LR', nodesep: 14, ranksep: 22, edgesep: 10 })
  labels.forEach((label, at) =>
    graph.setNode(`n${at}`, { width: label.length * CHAR_WIDTH + 28, height: NODE_HEIGHT }),
  )
  for (const { from, to } of edges) graph.setEdge(keyOf(from), keyOf(to), {})
  dagre.layout(graph)
  const boxes = nodes.flatMap(({ id }, at) => {
    const box = match(Box, graph.node(`n${at}`))
    return box ? { ...box, id, label: labels[at] ?? id } : []
  })
  const routes = edges.map(
    ({ from, to }) => match(Route, graph.edge(keyOf(from), keyOf(to)))?.points ?? [],
  )
  // The size is worked out here, because dagre's own leaves out edges that go round the nodes.
  const corners = boxes.flatMap(({ x, y, width, height }) =>
    [-0.5, 0.5].map((side) => ({ x: x + side * width, y: y + side * height })),
  )
  const span = (axis: 'x' | 'y'): readonly [number, number] => {
    const values = [...corners, ...routes.flat()].map((point) => point[axis])
    return [Math.min(...values) - MARGIN, Math.max(...values) - Math.min(...values) + 2 * MARGIN]
  }
  const [[left, width], [top, height]] = [span('x'), span('y')]
  return {
    viewBox: `${left} ${top} ${width} ${height}`,
    width,
    height,
    nodes: boxes,
    edges: edges.map(({ conditional }, at) => ({
      conditional,
      path: `M${routes[at]?.map(({ x, y }) => `${x} ${y}`).join('L')}`,
    })),
  }
}
