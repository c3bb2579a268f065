import { findOnPath, type Environment } from '@baton/process'
import type { ProgramInfo } from '@baton/shared'
import { noCapabilities, type Capabilities } from '@baton/shared/internal'
import type { Provider } from '../turn/turn.js'
import { acpCan, geminiCan, opencodeCan, presetCan } from './acp/capabilities.js'
import { presets, type Preset } from './acp/presets.js'
import { claudeCan } from './claude/capabilities.js'
import { codexCan } from './codex/capabilities.js'

export interface ProviderEntry {
  readonly name: string
  readonly can: Capabilities
  /** The vendor's program that it runs. Without one, the agent's `command` names the program. */
  readonly vendor?: Pick<ProgramInfo, 'label' | 'program' | 'install'> & {
    readonly isPreset?: true
  }
  /** Loaded on first use, so that an idle server carries no vendor's SDK. */
  readonly load: () => Promise<Provider>
}

const npm = (name: string): string => `npm install -g ${name}`

const presetEntry = (preset: Preset): ProviderEntry => ({
  name: preset.name,
  can: presetCan,
  vendor: { label: preset.label, program: preset.argv[0], install: preset.install, isPreset: true },
  load: async () => (await import('./acp/generic.js')).presetProvider(preset),
})

/** In the order in which the default provider is chosen. */
const providers: readonly ProviderEntry[] = [
  {
    name: 'claude-code',
    can: claudeCan,
    vendor: { label: 'Claude Code', program: 'claude', install: npm('@anthropic-ai/claude-code') },
    load: async () => (await import('./claude/claude-code.js')).claudeCode,
  },
  {
    name: 'codex',
    can: codexCan,
    vendor: { label: 'Codex', program: 'codex', install: npm('@openai/codex') },
    load: async () => (await import('./codex/codex.js')).codex,
  },
  {
    name: 'gemini',
    can: geminiCan,
    vendor: { label: 'Gemini CLI', program: 'gemini', install: npm('@google/gemini-cli') },
    load: async () => (await import('./acp/gemini/gemini.js')).gemini,
  },
  {
    name: 'opencode',
    can: opencodeCan,
    vendor: { label: 'opencode', program: 'opencode', install: npm('opencode-ai') },
    load: async () => (await import('./acp/opencode/opencode.js')).opencode(),
  },
  ...presets.map(presetEntry),
  {
    name: 'acp',
    can: acpCan,
    load: async () => (await import('./acp/generic.js')).acp,
  },
  {
    name: 'event-stream',
    can: noCapabilities,
    load: async () => (await import('./event-stream/event-stream.js')).eventStream,
  },
  {
    name: 'command',
    can: noCapabilities,
    load: async () => (await import('./command/command.js')).command,
  },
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
  providers.flatMap(({ name, can, vendor }) =>
    vendor
      ? { provider: name, isPreset: false, ...vendor, can, path: findOnPath(vendor.program, env) }
      : [],
  )
