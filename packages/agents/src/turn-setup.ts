// What a turn needs before its program can start. None of it depends on the prompt, so it can be made ahead.
import { isDeepStrictEqual } from 'node:util'
import { describeSandbox, openProcessScope } from '@baton/process'
import type { Environment, OpenScope, Sandbox } from '@baton/process'
import { findProvider, unknownProviderMessage, type ProviderEntry } from './providers/registry.js'
import { withoutProxyFor } from './turn/no-proxy.js'
import { withProgramNeeds } from './turn/program-needs.js'
import { SETUP_FIELDS, type Provider, type SetupRequest } from './turn/turn.js'

/** The machine that a turn runs on. */
export interface Machine {
  readonly env: Environment
  /** Holds one folder for each running turn. */
  readonly turnsFolder: string
}

export interface TurnSetup {
  readonly entry: ProviderEntry
  readonly provider: Provider
  readonly env: Environment
  /** As `describeSandbox` gives it, for a program that can be kept. */
  readonly sandboxKey: string | null
  /** The caller must close the scope. */
  readonly openScope: () => Promise<OpenScope>
}

/** A setup that was made before its turn began. Close it once the turn is over, or will not run. */
export interface HeadStart {
  /** Null, and the head start is closed, if the turn has changed since. */
  readonly setupFor: (request: SetupRequest) => Promise<TurnSetup | null>
  readonly close: () => Promise<void>
}

const sandboxFor = async (
  provider: Provider,
  request: SetupRequest,
  env: Environment,
): Promise<Sandbox | null> => {
  if (!request.sandbox) return null
  const needs = await provider.needs?.(request, request.sandbox, env)
  const sandbox = { ...request.sandbox, relay: { url: request.mcp.url, answer: request.answerMcp } }
  return needs ? withProgramNeeds(sandbox, needs, env) : sandbox
}

export const setUpTurn = async (machine: Machine, request: SetupRequest): Promise<TurnSetup> => {
  const env = withoutProxyFor(request.mcp.url, machine.env)
  const entry = findProvider(request.agent.provider)
  if (!entry) throw new Error(unknownProviderMessage(request.agent.provider))
  const provider = await entry.load()
  const sandbox = await sandboxFor(provider, request, env)
  const sandboxKey = sandbox && provider.keeping ? describeSandbox(sandbox, env) : null
  const place = { recordsFolder: machine.turnsFolder, cwd: request.cwd, env, sandbox }
  return { entry, provider, env, sandboxKey, openScope: () => openProcessScope(place) }
}

const comparable = (request: SetupRequest): readonly unknown[] => [
  ...SETUP_FIELDS.map((name) => request[name]),
  { ...request.sandbox, mayReach: null },
]

/** Sets a turn up and starts its sandbox, which gets ready while the caller does other work. */
export const openHeadStart = async (
  machine: Machine,
  request: SetupRequest,
): Promise<HeadStart> => {
  const setup = await setUpTurn(machine, request)
  let unused: OpenScope | null = await setup.openScope()
  const take = (): OpenScope | null => {
    const scope = unused
    unused = null
    return scope
  }
  const close = async (): Promise<void> => take()?.close()
  const { vendor } = setup.entry
  // The turn tries again, and then tells why it cannot.
  await unused.startAhead(request.agent.command ?? [vendor?.program ?? '']).catch(() => undefined)
  return {
    setupFor: async (begun) =>
      isDeepStrictEqual(comparable(begun), comparable(request))
        ? { ...setup, openScope: async () => take() ?? setup.openScope() }
        : close().then(() => null),
    close,
  }
}
