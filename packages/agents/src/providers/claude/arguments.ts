import { approvedTools, canEdit, EDIT_TOOLS } from '../../permissions/tool-rules.js'
import type { Command, Turn } from '../../turn/turn.js'
import { modelFlag } from '../../turn/model-name.js'

const PROTOCOL_FLAGS = [
  '-p',
  '--verbose',
  '--input-format=stream-json',
  '--output-format=stream-json',
  '--include-partial-messages',
  '--permission-prompt-tool=stdio',
]

/** These wait for a person at Claude Code's own terminal. Baton's `ask_user` replaces them. */
const INTERACTIVE_TOOLS = ['AskUserQuestion', 'EnterPlanMode', 'ExitPlanMode']

export const claudeCommand = async (turn: Turn): Promise<Command> => {
  const { agent, mcp } = turn
  const readOnly = turn.readOnly || !canEdit(agent)
  // Without `alwaysLoad` the model sees these tools only after it searches for them.
  const headers = { Authorization: `Bearer ${mcp.token}` }
  const servers = { baton: { type: 'http', url: mcp.url, headers, alwaysLoad: true } }
  const allowed = ['mcp__baton', ...approvedTools(agent, turn.readOnly)]
  const forbidden = agent.disallowedTools ?? []
  const denied = [...INTERACTIVE_TOOLS, ...forbidden, ...(readOnly ? EDIT_TOOLS : [])]
  const flags = [
    `--permission-mode=${readOnly ? 'default' : 'acceptEdits'}`,
    `--append-system-prompt-file=${await turn.writeFile('instructions.md', turn.instructions)}`,
    `--mcp-config=${await turn.writeFile('mcp.json', JSON.stringify({ mcpServers: servers }))}`,
    `--allowedTools=${allowed.join(',')}`,
    `--disallowedTools=${denied.join(',')}`,
    ...(turn.trustedRepo ? [] : ['--setting-sources=user']),
    ...modelFlag(agent),
    ...(turn.maxCostUsd === null ? [] : [`--max-budget-usd=${turn.maxCostUsd}`]),
    ...(turn.session ? [`--resume=${turn.session}`] : []),
  ]
  return { argv: ['claude', ...PROTOCOL_FLAGS, ...flags] }
}

/** Without `client_composed`, a leading `/` would run a command and `@path` would inline a file. */
export const userMessage = (input: string): object => ({
  type: 'user',
  message: { role: 'user', content: input },
  ...(/^\s*\/|(^|\s)@/.test(input) && { client_composed: true }),
})
