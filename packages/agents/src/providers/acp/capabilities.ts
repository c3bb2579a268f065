import { noCapabilities, type Capabilities } from '@baton/shared/internal'

/** What the protocol itself has room for. A turn says so when its program lacks one of these. */
export const acpCan: Capabilities = { ...noCapabilities, images: true, questions: true }

export const presetCan: Capabilities = { ...acpCan, models: true, effort: true, commands: true }

/** A second prompt would cancel Gemini's first, and it offers no choice of effort. */
export const geminiCan: Capabilities = { ...presetCan, effort: false, rewind: true, terminal: true }

export const opencodeCan: Capabilities = { ...geminiCan, effort: true, steer: true, cost: true }
