import type { Graph } from '@baton/shared'
import { html, svg } from 'lit'
import type { View } from '../../core/index.js'
import { layOut, type Layout } from './graph-layout.js'

/** Laying out is slow, and a graph is drawn again whenever its active nodes change. */
const layouts = new WeakMap<Graph, Layout>()

const nodeView = (node: Layout['nodes'][number], isActive: boolean): View => {
  const { id, label, x, y, width, height } = node
  return svg`<g class=${isActive ? 'active' : ''} data-node-id=${id}>
    <rect x=${x - width / 2} y=${y - height / 2} width=${width} height=${height} rx="6" />
    <text x=${x} y=${y}>${label}</text></g>`
}

export const drawGraph = ({ graph, active }: { graph: Graph; active: readonly string[] }): View => {
  const layout = layouts.get(graph) ?? layOut(graph)
  layouts.set(graph, layout)
  const label = `A graph of ${graph.nodes.map(({ id }) => id).join(', ')}.${active.length > 0 ? ` Now at ${active.join(', ')}.` : ''}`
  return html`<div tabindex="0" role="img" aria-label=${label}>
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
      ${layout.edges.map(({ path, conditional }) => svg`<path class="edge ${conditional ? 'conditional' : ''}" d=${path} marker-end="url(#arrow)" />`)}
      ${layout.nodes.map((node) => nodeView(node, active.includes(node.id)))}
    </svg>
  </div>`
}
