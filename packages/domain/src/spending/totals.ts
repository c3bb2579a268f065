// Adds up the turns of all tasks.
import type { SpendingRow } from '@baton/shared'
import { addUsage, unknownUsage, type Grouping } from '@baton/shared/internal'
import type { SpentTurn, TaskSpending } from './turns.js'

export type PlacedTurn = SpentTurn & { readonly repo: string }

const BEST_FATE_FIRST = ['landed', 'open', 'thrown_away'] as const

/** Each turn once. It has landed if any task that holds it has, and is thrown away only if all have thrown it away. */
export const distinctTurns = (tasks: readonly TaskSpending[]): readonly PlacedTurn[] => {
  const byKey = new Map<string, PlacedTurn>()
  for (const { repo, turns } of tasks)
    for (const turn of turns) {
      const known = byKey.get(turn.key)
      const fate = BEST_FATE_FIRST.find((it) => it === turn.fate || it === known?.fate) ?? turn.fate
      byKey.set(turn.key, { ...(known && turn.isCopy ? known : { ...turn, repo }), fate })
    }
  return [...byKey.values()]
}

/** Sums of decimal fractions are rounded, so that 0.1 and 0.2 make 0.3. */
const costOf = (turns: readonly SpentTurn[]): number | null => {
  const known = turns.flatMap(({ usage }) => usage.costUsd ?? [])
  if (known.length === 0 && turns.length > 0) return null
  return Math.round(known.reduce((sum, cost) => sum + cost, 0) * 1e9) / 1e9
}

export const spendingRow = (key: string, turns: readonly SpentTurn[]): SpendingRow => {
  const { inputTokens, outputTokens } = turns.map((it) => it.usage).reduce(addUsage, unknownUsage)
  const costUsd = costOf(turns)
  const part = (fate: SpentTurn['fate']): number | null =>
    costUsd === null ? null : costOf(turns.filter((it) => it.fate === fate))
  return {
    key,
    handoffs: turns.filter((it) => it.isFirstOfHandoff).length,
    inputTokens,
    outputTokens,
    costUsd,
    landedUsd: part('landed'),
    thrownAwayUsd: part('thrown_away'),
    turns: turns.length,
    turnsWithoutCost: turns.filter(({ usage }) => usage.costUsd === null).length,
  }
}

/** Days come in their order, and other groups dearest first. */
export const spendingBy = (
  by: Grouping,
  turns: readonly PlacedTurn[],
  dayOf: (at: string) => string,
): readonly SpendingRow[] => {
  const groups = new Map<string, PlacedTurn[]>()
  for (const turn of turns) {
    const { at, repo, agentName: agent, model } = turn
    const key = by === 'day' ? dayOf(at) : { repo, agent, model: model ?? 'unknown' }[by]
    if (!groups.get(key)?.push(turn)) groups.set(key, [turn])
  }
  const rows = [...groups].map(([key, group]) => spendingRow(key, group))
  rows.sort((a, b) => (a.key < b.key ? -1 : 1))
  return by === 'day' ? rows : rows.sort((a, b) => (b.costUsd ?? -1) - (a.costUsd ?? -1))
}
