import { html } from 'lit'
import { actionButton } from '../../controls/index.js'
import type { HasAction, RouteName, View, ViewProps } from '../../core/index.js'
import type { Msg } from './update.js'

/** The routes whose failures show in the page's header. */
export const transferRoutes: readonly RouteName[] = ['exportTask', 'report']

export const transferButtons = ({ model, send }: ViewProps<HasAction, Msg>): View =>
  html`<span class="row tight">
    ${actionButton(model, { label: 'Export', route: 'exportTask', look: 'quiet', onClick: () => send({ type: 'ClickedExport' }) })}
    ${actionButton(model, { label: 'Report', route: 'report', look: 'quiet', onClick: () => send({ type: 'ClickedReport' }) })}
  </span>`
