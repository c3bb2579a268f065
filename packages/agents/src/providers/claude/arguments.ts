// How Claude Code is started.
import { approvedTools, canEdit, EDIT_TOOLS } from '../../permissions/tool-rules.js'
import { modelOf } from '../../turn/model-name.js'
import type { Command, Turn } from '../../turn/turn.js'
import { settingsOnlyInCheckout } from './checkout-settings.js'

export const HEADLESS = [
  'claude',
  '-p',
  '--verbose',
  '--input-format=stream-json',
  '--output-format=stream-json',
]

const TURN_FLAGS = [
  '--include-partial-messages',
  '--forward-subagent-text',
  '--thinking-display=summarized',
  '--permission-prompt-tool=stdio',
  // Otherwise a conversation keeps its first system prompt on its way to or from the terminal.
  '--system-prompt-snapshot=off',
]

const TURN_ENV = {
  CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS: '1',
  CLAUDE_CODE_ENABLE_TODO_TOOLS: '1',
  // It may stay running after its turn, and must have saved the conversation by then.
  CLAUDE_CODE_EAGER_FLUSH: '1',
  // Nothing may work on after its turn, so sub-agents and commands must finish within it.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  // It does not say where a command will run, so a `cd` must not outlast its command.
  CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: '1',
}

/** These promise to wake the agent later, when its turn is over. */
const WAKE_UP_TOOLS = ['ScheduleWakeup', 'CronCreate', 'CronDelete', 'CronList', 'Monitor']
/** These would move the work out of the task's worktree. */
const WORKTREE_TOOLS = ['EnterWorktree', 'ExitWorktree']
/** Plan mode writes its plan to a file, and ends in leave to edit. */
const PLAN_TOOLS = ['EnterPlanMode', 'ExitPlanMode']

/** A repository's settings, commands and MCP servers can all run code. */
export const trustFlags = (trustedRepo: boolean): readonly string[] =>
  trustedRepo ? [] : ['--setting-sources=user']

/** A resumed conversation forgets its effort, so both are passed every time. */
export const modelFlags = (model: string | null, effort: string | null): readonly string[] => {
  const name = modelOf({ model, provider: 'claude-code' })
  return [...(name ? [`--model=${name}`] : []), ...(effort ? [`--effort=${effort}`] : [])]
}

export const resumeFlags = (session: string, forkAt: string | null): readonly string[] => [
  `--resume=${session}`,
  ...(forkAt ? ['--fork-session', `--resume-session-at=${forkAt}`] : []),
]

export const claudeCommand = async (turn: Turn): Promise<Command> => {
  const { agent, mcp } = turn
  const readOnly = turn.readOnly || !canEdit(agent)
  const checkout = settingsOnlyInCheckout(turn)
  const instructions = [turn.instructions, ...checkout.instructions].join('\n\n')
  const headers = { Authorization: `Bearer ${mcp.token}` }
  // Without `alwaysLoad` the model sees these tools only after it searches for them.
  const baton = { type: 'http', url: mcp.url, headers, alwaysLoad: true }
  const mcpServers = { ...checkout.mcpServers, baton }
  // Baton matches commands itself, so that a rule means the same for every program.
  const listed = approvedTools(agent, turn.readOnly).filter((rule) => !rule.startsWith('Bash('))
  const allowed = ['mcp__baton', ...listed]
  const denied = [
    ...WAKE_UP_TOOLS,
    ...WORKTREE_TOOLS,
    ...(agent.disallowedTools ?? []),
    ...(readOnly ? [...EDIT_TOOLS, ...PLAN_TOOLS] : []),
  ]
  const flags = [
    `--permission-mode=${readOnly ? 'default' : 'acceptEdits'}`,
    `--append-system-prompt-file=${await turn.writeFile('instructions.md', instructions)}`,
    `--mcp-config=${await turn.writeFile('mcp.json', JSON.stringify({ mcpServers }))}`,
    `--allowedTools=${allowed.join(',')}`,
    `--disallowedTools=${denied.join(',')}`,
    ...trustFlags(turn.trustedRepo),
    ...(checkout.settingsFile ? [`--settings=${checkout.settingsFile}`] : []),
    ...modelFlags(agent.model, agent.effort),
    ...(turn.maxCostUsd === null ? [] : [`--max-budget-usd=${turn.maxCostUsd}`]),
    ...(turn.session ? resumeFlags(turn.session, turn.forkAt) : []),
  ]
  return { argv: [...HEADLESS, ...TURN_FLAGS, ...flags], env: TURN_ENV }
}
