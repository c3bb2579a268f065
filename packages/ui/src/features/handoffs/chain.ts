import type { HandoffRecord, Task } from '@baton/shared'
import type { Choice } from '../../controls/fields.js'

/** How deeply a handoff is nested: 0 for the first agent, 1 for one that it called, and so on. */
export const depthOf = (chain: readonly HandoffRecord[], index: number): number => {
  const parent = chain[index]?.parentIndex ?? null
  return parent === null || parent >= index ? 0 : 1 + depthOf(chain, parent)
}

export const handoffChoices = ({ agentChain }: Task): readonly Choice[] =>
  agentChain.map(({ agentName }, index) => ({
    value: String(index),
    text: `${index + 1}. ${agentName}`,
  }))

const MAX_INDENT = 8

/** The style of a nested row. Bind it as `.style`: the page's CSP forbids a style attribute. */
export const indent = (depth: number): string =>
  `padding-left: calc(${Math.min(depth, MAX_INDENT)} * min(22px, 2.5vw))`
