import { findOnPath, type Environment } from '@baton/process'
import type { ProgramInfo } from '@baton/shared'
import type { Provider } from '../turn.js'

interface ProviderEntry {
  readonly name: string
  /** The program that it runs, or null when the agent's `command` says. */
  readonly known: Omit<ProgramInfo, 'provider' | 'path'> | null
  /** Loaded on first use, so that an idle server carries no vendor's SDK. */
  readonly load: () => Promise<Provider>
}

/** In the order in which the default provider is chosen. */
const providers: readonly ProviderEntry[] = [
  {
    name: 'claude-code',
    known: {
      label: 'Claude Code',
      program: 'claude',
      install: 'npm install -g @anthropic-ai/claude-code',
    },
    load: async () => (await import('./claude/claude-code.js')).claudeCode,
  },
  {
    name: 'codex',
    known: { label: 'Codex', program: 'codex', install: 'npm install -g @openai/codex' },
    load: async () => (await import('./codex/codex.js')).codex,
  },
  {
    name: 'gemini',
    known: { label: 'Gemini CLI', program: 'gemini', install: 'npm install -g @google/gemini-cli' },
    load: async () => (await import('./acp/acp.js')).gemini,
  },
  {
    name: 'opencode',
    known: { label: 'opencode', program: 'opencode', install: 'npm install -g opencode-ai' },
    load: async () => (await import('./acp/acp.js')).opencode,
  },
  { name: 'acp', known: null, load: async () => (await import('./acp/acp.js')).acp },
  {
    name: 'event-stream',
    known: null,
    load: async () => (await import('./event-stream/event-stream.js')).eventStream,
  },
  { name: 'command', known: null, load: async () => (await import('./command.js')).command },
]

export const findProvider = (name: string): ProviderEntry | null =>
  providers.find((provider) => provider.name === name) ?? null

export const unknownProvider = (name: string): string =>
  `"${name}" is not a provider. Use one of ${providers.map((entry) => entry.name).join(', ')}.`

/** The providers that this machine can run. */
export const availableProviders = (env: Environment): readonly string[] =>
  providers.filter(({ known }) => !known || findOnPath(known.program, env)).map(({ name }) => name)

export const findPrograms = (env: Environment): readonly ProgramInfo[] =>
  providers.flatMap(({ name, known }) =>
    known ? { provider: name, ...known, path: findOnPath(known.program, env) } : [],
  )
