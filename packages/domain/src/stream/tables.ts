// A feature gives its reducers and its rules as tables, by the type of fact or command.
import type { OfType } from './facts.js'
import type { Entry } from './stream.js'

export interface Tagged {
  readonly type: string
}

/** A function of the state and a fact, for each type in `Fact`. */
export type ByFact<State, Fact extends Tagged, Result> = {
  readonly [Type in Fact['type']]: (state: State, fact: OfType<Fact, Type>, entry: Entry) => Result
}

/**
 * A reducer gives the fields of the state that a fact changes. A feature has one for each of its
 * `Own` facts, and may also react to the facts of the features that it imports.
 */
export type Reducers<State, Own extends Tagged, Imported extends Tagged = never> = ByFact<
  State,
  Own,
  Partial<State>
> &
  Partial<ByFact<State, Imported, Partial<State>>>

export const noChange = (): Record<string, never> => ({})

type FieldsOf<Rule> = Rule extends (state: never, command: infer F) => unknown ? Readonly<F> : never

/** The union of the commands in a table of rules. A rule's second parameter declares its fields. */
export type CommandsOf<Rules> = {
  [Type in keyof Rules]: { readonly type: Type } & FieldsOf<Rules[Type]>
}[keyof Rules]

type Table<State, Result> = Readonly<
  Record<string, ((state: State, value: never, entry: Entry) => Result) | undefined>
>

/** Calls a table's function for an entry's fact. Gives undefined if the table has none. */
export const applyTable = <State, Result>(
  table: Table<State, Result>,
  state: State,
  entry: Entry<Tagged>,
): Result | undefined =>
  // TypeScript cannot follow that the function under a type takes the fact of that type.
  table[entry.fact.type]?.(state, entry.fact as never, entry)
