import type { Graph } from '@baton/shared'
import { html, LitElement, svg, type PropertyValues, type TemplateResult } from 'lit'
import type { Layout } from './graph-layout.js'

/** More than this is no use to look at, and slow to lay out. */
const MAX_NODES = 150

/** Draws a workflow's graph, and marks the nodes that are running. */
class WorkflowGraph extends LitElement {
  static override properties = { graph: {}, active: {}, layout: { state: true } }
  declare graph: Graph
  declare active: readonly string[] | undefined
  declare layout: Layout | undefined

  protected override createRenderRoot(): HTMLElement {
    return this
  }

  protected override updated(changed: PropertyValues): void {
    if (!changed.has('graph') || this.graph.nodes.length > MAX_NODES) return
    import('./graph-layout.js').then(
      ({ layOut }) => (this.layout = layOut(this.graph)),
      () => undefined,
    )
  }

  protected override render(): TemplateResult {
    const { layout, graph, active = [] } = this
    if (!layout || graph.nodes.length > MAX_NODES)
      return html`<p class="hint">A graph of ${graph.nodes.length} nodes.</p>`
    const label = `A graph of ${graph.nodes.map(({ id }) => id).join(', ')}.${active.length > 0 ? ` Now at ${active.join(', ')}.` : ''}`
    return html`<div tabindex="0" role="img" aria-label=${label}>
      <svg
        viewBox="${layout.left} ${layout.top} ${layout.width} ${layout.height}"
        width=${layout.width}
        height=${layout.height}
      >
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
        ${layout.nodes.map(
          ({
            id,
            label,
            x,
            y,
            width,
            height,
          }) => svg`<g class=${active.includes(id) ? 'active' : ''} data-node-id=${id}>
          <rect x=${x - width / 2} y=${y - height / 2} width=${width} height=${height} rx="6" /><text x=${x} y=${y}>${label}</text></g>`,
        )}
      </svg>
    </div>`
  }
}

customElements.define('workflow-graph', WorkflowGraph)
