import { findOnPath, type Environment } from '@baton/process'
import type { ProgramInfo } from '@baton/shared'
import type { Provider } from '../turn/turn.js'

interface ProviderEntry {
  readonly name: string
  /** The vendor's program that it runs. Without one, the agent's `command` names the program. */
  readonly vendor?: Omit<ProgramInfo, 'provider' | 'path'>
  /** Loaded on first use, so that an idle server carries no vendor's SDK. */
  readonly load: () => Promise<Provider>
}

const npm = (name: string): string => `npm install -g ${name}`

/** In the order in which the default provider is chosen. */
const providers: readonly ProviderEntry[] = [
  {
    name: 'claude-code',
    vendor: { label: 'Claude Code', program: 'claude', install: npm('@anthropic-ai/claude-code') },
    load: async () => (await import('./claude/claude-code.js')).claudeCode,
  },
  {
    name: 'codex',
    vendor: { label: 'Codex', program: 'codex', install: npm('@openai/codex') },
    load: async () => (await import('./codex/codex.js')).codex,
  },
  {
    name: 'gemini',
    vendor: { label: 'Gemini CLI', program: 'gemini', install: npm('@google/gemini-cli') },
    load: async () => (await import('./acp/acp.js')).acpProvider('gemini'),
  },
  {
    name: 'opencode',
    vendor: { label: 'opencode', program: 'opencode', install: npm('opencode-ai') },
    load: async () => (await import('./acp/acp.js')).acpProvider('opencode'),
  },
  { name: 'acp', load: async () => (await import('./acp/acp.js')).acpProvider('generic') },
  {
    name: 'event-stream',
    load: async () => (await import('./event-stream/event-stream.js')).eventStream,
  },
  { name: 'command', load: async () => (await import('./command/command.js')).command },
]

export const findProvider = (name: string): ProviderEntry | null =>
  providers.find((provider) => provider.name === name) ?? null

export const unknownProviderMessage = (name: string): string =>
  `"${name}" is not a provider. Use one of ${providers.map((entry) => entry.name).join(', ')}.`

/** The providers that this machine can run. */
export const availableProviders = (env: Environment): readonly string[] =>
  providers
    .filter(({ vendor }) => !vendor || findOnPath(vendor.program, env))
    .map(({ name }) => name)

export const findPrograms = (env: Environment): readonly ProgramInfo[] =>
  providers.flatMap(({ name, vendor }) =>
    vendor ? { provider: name, ...vendor, path: findOnPath(vendor.program, env) } : [],
  )
