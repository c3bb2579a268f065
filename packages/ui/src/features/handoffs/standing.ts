// How a handoff stands, in one word and one mark. Every view of a handoff takes it from here.
import type { HandoffRecord } from '@baton/shared'
import { html } from 'lit'
import { icon, type IconName } from '../../controls/index.js'
import type { View } from '../../core/index.js'

const icons = {
  finished: 'check',
  blocked: 'alert',
  failed: 'cross',
  cancelled: 'stop',
  interrupted: 'stop',
  running: 'spinner',
  queued: 'clock',
  waiting: 'hourglass',
} as const satisfies Record<string, IconName>

export type Standing = keyof typeof icons

/** A program that ends well has not succeeded if its agent reported otherwise. */
export const standingOf = (record: HandoffRecord): Standing => {
  const { state, outcome, interrupted, completionReport: report } = record
  if (state !== 'closed') return state
  if (interrupted) return 'interrupted'
  if (outcome !== null && outcome !== 'finished') return outcome
  return report && report.status !== 'complete' ? report.status : 'finished'
}

export const standingMark = (standing: Standing): View =>
  html`<span class="mark ${standing}" role="img" aria-label=${standing} title=${standing}
    >${icon(icons[standing])}</span
  >`
