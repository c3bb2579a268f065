import * as t from 'io-ts'
import { list, nullable, struct, withDefault } from '../codec/combinators.js'
import { Text } from '../codec/scalars.js'
import { Capabilities, noCapabilities } from './program.js'

const agentFields = {
  name: Text,
  description: withDefault(t.string, ''),
  instructions: withDefault(t.string, ''),
  model: nullable(t.string),
  tools: nullable(list(t.string)),
  disallowedTools: nullable(list(t.string)),
  command: nullable(list(t.string)),
  fallback: nullable(t.string),
}

/** An agent as its file has it. A null provider stands for the default one. */
export const AgentDefinition = struct({ ...agentFields, provider: nullable(t.string) })
export type AgentDefinition = t.TypeOf<typeof AgentDefinition>

const runnableFields = {
  ...agentFields,
  provider: t.string,
  /** How hard its model thinks, by the program's own name for the level. */
  effort: nullable(t.string),
  /** False for an agent from an untrusted repository, whose `tools` are not approved in advance. */
  trusted: withDefault(t.boolean, true),
}

/** An agent that is ready to run. */
export const Agent = struct(runnableFields)
export type Agent = t.TypeOf<typeof Agent>

export const AgentInfo = struct({
  ...runnableFields,
  /** `built-in`, `user`, `baton`, `repo-claude` or `repo-baton`. */
  source: t.string,
  path: nullable(t.string),
  usesDefaultProvider: t.boolean,
  /** Whether its program was found. */
  available: t.boolean,
  /** What its provider will not honour. */
  notes: list(t.string),
})
export type AgentInfo = t.TypeOf<typeof AgentInfo>

export const SkippedFile = struct({ path: t.string, reason: t.string })
export type SkippedFile = t.TypeOf<typeof SkippedFile>

/** An agent program that Baton knows, and where it is on this machine. */
export const ProgramInfo = struct({
  provider: t.string,
  label: t.string,
  program: t.string,
  path: nullable(t.string),
  install: t.string,
  can: withDefault(Capabilities, noCapabilities),
  /** True for a program that Baton knows by name only, and runs as any other ACP program. */
  isPreset: withDefault(t.boolean, false),
})
export type ProgramInfo = t.TypeOf<typeof ProgramInfo>
