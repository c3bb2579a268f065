import { approvedTools, canEdit, editTools } from '../../tool-list.js'
import type { Turn } from '../../turn.js'
import { modelOf } from '../model-name.js'

const protocol = [
  '-p',
  '--verbose',
  '--input-format=stream-json',
  '--output-format=stream-json',
  '--include-partial-messages',
  '--permission-prompt-tool=stdio',
]

/** These wait for a person at Claude Code's own terminal. Baton's `ask_user` replaces them. */
const interactiveTools = ['AskUserQuestion', 'EnterPlanMode', 'ExitPlanMode']

export const claudeArguments = async (turn: Turn): Promise<readonly string[]> => {
  const { agent, mcp } = turn
  const model = modelOf(agent)
  const readOnly = turn.readOnly || !canEdit(agent)
  // Without `alwaysLoad` the model sees these tools only after it searches for them.
  const headers = { Authorization: `Bearer ${mcp.token}` }
  const servers = { baton: { type: 'http', url: mcp.url, headers, alwaysLoad: true } }
  const allowed = ['mcp__baton', ...approvedTools(agent, turn.readOnly)]
  const denied = [
    ...interactiveTools,
    ...(agent.disallowedTools ?? []),
    ...(readOnly ? editTools : []),
  ]
  return [
    ...protocol,
    `--permission-mode=${readOnly ? 'default' : 'acceptEdits'}`,
    `--append-system-prompt-file=${await turn.writeFile('instructions.md', turn.instructions)}`,
    `--mcp-config=${await turn.writeFile('mcp.json', JSON.stringify({ mcpServers: servers }))}`,
    `--allowedTools=${allowed.join(',')}`,
    `--disallowedTools=${denied.join(',')}`,
    ...(turn.trustedRepo ? [] : ['--setting-sources=user']),
    ...(model ? [`--model=${model}`] : []),
    ...(turn.maxCostUsd === null ? [] : [`--max-budget-usd=${turn.maxCostUsd}`]),
    ...(turn.session ? [`--resume=${turn.session}`] : []),
  ]
}

/** Unless it is marked as composed, a prompt's leading `/` runs a command and `@` inlines a file. */
export const userMessage = (input: string): object => ({
  type: 'user',
  message: { role: 'user', content: input },
  ...(/^\s*\/|(^|\s)@/.test(input) && { client_composed: true }),
})
