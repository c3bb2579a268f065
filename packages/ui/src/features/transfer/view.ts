import { html } from 'lit'
import { actionButton } from '../../controls/feedback.js'
import type { HasAction } from '../../core/action.js'
import type { RouteName } from '../../core/update.js'
import type { View, ViewProps } from '../../core/view.js'
import type { Msg } from './update.js'

/** The routes whose failures show in the page's header. */
export const transferRoutes: readonly RouteName[] = ['exportTask', 'report']

export const transferButtons = ({ model, send }: ViewProps<HasAction, Msg>): View =>
  html`<span class="row tight">
    ${actionButton(model, { label: 'Export', route: 'exportTask', look: 'quiet', onClick: () => send({ type: 'ClickedExport' }) })}
    ${actionButton(model, { label: 'Report', route: 'report', look: 'quiet', onClick: () => send({ type: 'ClickedReport' }) })}
  </span>`
