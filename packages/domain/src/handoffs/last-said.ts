// What an agent last said, as one short line for a list of tasks.
import { clip } from '@baton/shared/internal'
import type { Intent } from './values.js'

const LINE_CHARS = 200
const READ_CHARS = 4000

const asLine = (text: string): string => clip(text.replace(/\s+/g, ' ').trim(), LINE_CHARS)

const summaryOf = (intent: Intent): string => {
  if (intent.type === 'plan') return intent.plan.summary
  return intent.type === 'report' ? intent.report.summary : ''
}

/** The reply's own words, or else the summary of its report or plan, or else its code. Null if it said nothing. */
export const saidIn = (output: string, intents: readonly Intent[]): string | null => {
  const start = output.trimStart().slice(0, READ_CHARS)
  const words = start.replace(/```[^]*?(```|$)/g, ' ')
  return [words, ...intents.map(summaryOf), start].map(asLine).find(Boolean) ?? null
}
