import type { Agent } from '@baton/shared'

const claudeName = /^(sonnet|opus|haiku|fable|opusplan|best|default|claude-.*)(\[.*\])?$/i

/** The model to ask the program for, or null for its own choice. Claude's names mean nothing to others. */
export const modelOf = ({ model, provider }: Pick<Agent, 'model' | 'provider'>): string | null =>
  model === null ||
  /^inherit$/i.test(model) ||
  (provider !== 'claude-code' && claudeName.test(model))
    ? null
    : model
