import type { HandoffRecord, Task } from '@baton/shared'
import { select } from '../../controls/index.js'
import type { View } from '../../core/index.js'

/** How deeply a handoff is nested: 0 for the first agent, 1 for one that it called, and so on. */
export const depthOf = (chain: readonly HandoffRecord[], index: number): number => {
  const parent = chain[index]?.parentIndex ?? null
  return parent === null || parent >= index ? 0 : 1 + depthOf(chain, parent)
}

/** Chooses one of the task's handoffs, or null for the first option, whose text is `all`. */
export const handoffSelect = (
  { agentChain }: Task,
  all: string,
  index: number | null,
  choose: (index: number | null) => void,
): View => {
  const onInput = (text: string): void => choose(text === '' ? null : Number(text))
  return select({ label: 'Show', value: String(index ?? ''), onInput }, [
    { value: '', text: all },
    ...agentChain.map(({ agentName }, at) => ({ value: `${at}`, text: `${at + 1}. ${agentName}` })),
  ])
}

const MAX_INDENT = 8

/** The style of a nested row. Bind it as `.style`: the page's CSP forbids a style attribute. */
export const indent = (depth: number): string =>
  `padding-left: calc(${Math.min(depth, MAX_INDENT)} * min(22px, 2.5vw))`
