import type { Graph } from '@baton/shared'
import { html } from 'lit'
import { guard } from 'lit/directives/guard.js'
import { lazyView } from '../../controls/index.js'
import type { View } from '../../core/index.js'

/** A larger graph is not drawn: it would be unreadable, and slow to lay out. */
const MAX_NODES = 150

const summary = ({ graph }: { graph: Graph; active: readonly string[]; name?: string }): View =>
  html`<p class="hint">A graph of ${graph.nodes.length} nodes.</p>`
const drawing = lazyView(() => import('./draw-graph.js'), summary)

/** A workflow's graph, with the nodes that are running marked. `name` is what a screen reader says in place of their ids. */
export const graphView = (graph: Graph, active: readonly string[] = [], name?: string): View => {
  const draw = (): View =>
    (graph.nodes.length > MAX_NODES ? summary : drawing)({ graph, active, name })
  return html`<workflow-graph>${guard([graph, active.join()], draw)}</workflow-graph>`
}
