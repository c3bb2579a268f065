import { runTurn, type Machine, type TurnHost } from '@baton/agents'
import type { TurnRequest, TurnResult } from '@baton/agents'
import { createSlots, type Slot } from './slots.js'

/** Where turns run. */
export interface Dispatcher {
  readonly slot: (signal: AbortSignal) => Slot
  readonly run: (request: TurnRequest, host: TurnHost) => Promise<TurnResult>
}

export const localDispatcher = (machine: Machine, maxAgents: number): Dispatcher => ({
  slot: createSlots(maxAgents),
  run: (request, host) => runTurn(machine, request, host),
})
