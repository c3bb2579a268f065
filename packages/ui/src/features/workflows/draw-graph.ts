import type { Graph } from '@baton/shared'
import { clip } from '@baton/shared/internal'
import dagre from '@dagrejs/dagre'
import type { EdgeLabel, GraphLabel, Point } from '@dagrejs/dagre'
import { html, svg } from 'lit'
import type { View } from '../../core/index.js'

const LABEL_CHARS = 26
const CHAR_WIDTH = 7
const NODE_HEIGHT = 28
const MARGIN = 4

/** A node. `x` and `y` are its centre. */
type Box = Record<'x' | 'y' | 'width' | 'height', number> & { id: string; label: string }

interface Layout {
  readonly viewBox: string
  readonly width: number
  readonly height: number
  readonly boxes: readonly Box[]
  /** The points of each edge, in the order of the graph's edges. */
  readonly routes: readonly (readonly Point[])[]
}

const boxOf = ({ id, phaseName, phaseIcon }: Graph['nodes'][number]): Box => {
  const label = clip(phaseName ? `${phaseIcon} ${phaseName}` : id, LABEL_CHARS)
  return { id, label, x: 0, y: 0, width: label.length * CHAR_WIDTH + 28, height: NODE_HEIGHT }
}

const layOut = ({ nodes, edges }: Graph): Layout => {
  const graph = new dagre.graphlib.Graph<GraphLabel, Box, EdgeLabel>()
  // Nodes are keyed by index, because an id such as `constructor` breaks dagre.
  const keyOf = (id: string): string => `n${nodes.findIndex((node) => node.id === id)}`
  const boxes = nodes.map(boxOf)
  graph.setGraph({ rankdir: 'LR', nodesep: 14, ranksep: 22, edgesep: 10 })
  boxes.forEach((box, at) => graph.setNode(`n${at}`, box))
  for (const { from, to } of edges) graph.setEdge(keyOf(from), keyOf(to), {})
  // This sets the position of each box, and the points of each edge.
  dagre.layout(graph)
  const routes = edges.map(({ from, to }) => graph.edge(keyOf(from), keyOf(to)).points ?? [])
  // The size is worked out here, because dagre's own leaves out edges that go round the nodes.
  const corners = boxes.flatMap(({ x, y, width, height }) =>
    [-0.5, 0.5].map((side) => ({ x: x + side * width, y: y + side * height })),
  )
  const span = (axis: 'x' | 'y'): readonly [number, number] => {
    const values = [...corners, ...routes.flat()].map((point) => point[axis])
    return [Math.min(...values) - MARGIN, Math.max(...values) - Math.min(...values) + 2 * MARGIN]
  }
  const [[left, width], [top, height]] = [span('x'), span('y')]
  return { viewBox: `${left} ${top} ${width} ${height}`, width, height, boxes, routes }
}

/** Laying out is slow, and a graph is drawn again whenever its active nodes change. */
const layouts = new WeakMap<Graph, Layout>()

const nodeView = ({ id, label, x, y, width, height }: Box, isActive: boolean): View =>
  svg`<g class=${isActive ? 'active' : ''} data-node-id=${id}>
    <rect x=${x - width / 2} y=${y - height / 2} width=${width} height=${height} rx="6" />
    <text x=${x} y=${y}>${label}</text></g>`

const edgeView = (points: readonly Point[], conditional: boolean): View =>
  svg`<path class="edge ${conditional ? 'conditional' : ''}" marker-end="url(#arrow)"
    d="M${points.map(({ x, y }) => `${x} ${y}`).join('L')}" />`

export const view = ({
  graph,
  active,
  name,
}: {
  graph: Graph
  active: readonly string[]
  name?: string
}): View => {
  const layout = layouts.get(graph) ?? layOut(graph)
  layouts.set(graph, layout)
  const label = `A graph of ${graph.nodes.map(({ id }) => id).join(', ')}.${active.length > 0 ? ` Now at ${active.join(', ')}.` : ''}`
  return html`<div tabindex="0" role="img" aria-label=${name ?? label}>
    <svg viewBox=${layout.viewBox} width=${layout.width} height=${layout.height}>
      <marker
        id="arrow"
        viewBox="0 0 6 6"
        refX="6"
        refY="3"
        markerWidth="6"
        markerHeight="6"
        orient="auto"
      >
        <path d="M0 0l6 3-6 3z" />
      </marker>
      ${graph.edges.map(({ conditional }, at) => edgeView(layout.routes[at] ?? [], conditional))}
      ${layout.boxes.map((node) => nodeView(node, active.includes(node.id)))}
    </svg>
  </div>`
}
