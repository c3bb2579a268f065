// A stream is a log of facts under one id, with the pure rules that govern it. A task is one.
import type { Decision } from './refusal.js'

/** A fact in its place in a stream. `seq` counts from 1. */
export interface Entry<Fact = unknown> {
  readonly seq: number
  readonly at: string
  readonly fact: Fact
}

export interface StreamState {
  readonly id: string
  /** The `seq` of the last fact that the state includes. */
  readonly seq: number
}

/** Slow work that the state calls for, such as running a program. Its result is a command. */
export interface Effect {
  readonly type: string
  /** Stays the same for as long as the effect is due. */
  readonly id: string
  /** Aborts the work, which stays due until it has reported how it ended. */
  readonly mustStop?: boolean
}

export interface StreamRules<State extends StreamState, Fact, Command, Due extends Effect> {
  readonly decide: (state: State, command: Command, now: string) => Decision<Fact>
  /** The state is null until a fact has created the stream. */
  readonly evolve: (state: State | null, entry: Entry<Fact>) => State | null
  readonly dueEffects: (state: State) => readonly Due[]
  /** Whether an effect is due, or can become due without a request from the user. */
  readonly isBusy: (state: State) => boolean
}

/** Gives facts their places after the one numbered `lastSeq`. */
export const toEntries = <Fact>(
  lastSeq: number,
  facts: readonly Fact[],
  at: string,
): readonly Entry<Fact>[] => facts.map((fact, index) => ({ seq: lastSeq + index + 1, at, fact }))
