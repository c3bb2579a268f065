import type { Agent } from '@baton/shared'

const CLAUDE_MODEL = /^(sonnet|opus|haiku|fable|opusplan|best|default|claude-.*)(\[.*\])?$/i

/** The model to ask for, or null to let the program choose. Only Claude Code gets Claude's names. */
export const modelOf = ({ model, provider }: Pick<Agent, 'model' | 'provider'>): string | null => {
  if (model === null || /^inherit$/i.test(model)) return null
  return provider === 'claude-code' || !CLAUDE_MODEL.test(model) ? model : null
}

export const modelFlag = (agent: Agent): readonly string[] =>
  modelOf(agent) ? [`--model=${agent.model}`] : []
