// What an agent program offers, and what the user picks from it.
import * as t from 'io-ts'
import { list, nullable, struct, withDefault } from '../codec/combinators.js'
import { Timestamp } from '../codec/scalars.js'

const can = withDefault(t.boolean, false)

/** What a provider can do by its program's own means. docs/agents.md says what happens otherwise. */
export const Capabilities = struct({
  /** A message joins the running turn. */
  steer: can,
  /** A conversation can be copied up to an earlier turn, for a rewind or a fork. */
  rewind: can,
  models: can,
  effort: can,
  /** It lists its commands and skills, and runs them. */
  commands: can,
  images: can,
  /** Its own questions and plan approval reach the user. */
  questions: can,
  /** Its conversations can be read, for `baton adopt`, and opened in its terminal, for `baton attach`. */
  terminal: can,
  /** It reports what a turn has cost, without which a budget in dollars cannot stop it. */
  cost: can,
})
export type Capabilities = t.TypeOf<typeof Capabilities>

export const noCapabilities: Capabilities = {
  steer: false,
  rewind: false,
  models: false,
  effort: false,
  commands: false,
  images: false,
  questions: false,
  terminal: false,
  cost: false,
}

export const ModelInfo = struct({
  id: t.string,
  name: t.string,
  efforts: list(t.string),
  /** Other names that the program takes for it. */
  aliases: withDefault(list(t.string), []),
  /** Whether the program uses it when no model is named. */
  isDefault: can,
})
export type ModelInfo = t.TypeOf<typeof ModelInfo>

/** A command or skill. `name` has no slash. */
export const CommandInfo = struct({ name: t.string, description: t.string })
export type CommandInfo = t.TypeOf<typeof CommandInfo>

/** A conversation that was held in a program's own terminal. */
export const SessionInfo = struct({
  provider: t.string,
  sessionId: t.string,
  title: t.string,
  updatedAt: Timestamp,
})
export type SessionInfo = t.TypeOf<typeof SessionInfo>

/** What the user has picked in place of one agent's own settings. Null keeps the agent's own. */
export const ModelChoice = struct({
  agentName: t.string,
  provider: nullable(t.string),
  model: nullable(t.string),
  effort: nullable(t.string),
})
export type ModelChoice = t.TypeOf<typeof ModelChoice>

/** The answers that a program offers for one question. Any other text is an answer too. */
export const QuestionOptions = struct({
  options: list(struct({ label: t.string, description: withDefault(t.string, '') })),
  /** True when several may be chosen. The answer then has their labels, joined by ", ". */
  multiple: can,
})
export type QuestionOptions = t.TypeOf<typeof QuestionOptions>
