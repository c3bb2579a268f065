import { limits, unknownUsage } from '@baton/shared/internal'
import { describeFailure, withoutNewline, type Environment } from '@baton/process'
import type { Provider, Turn } from '../turn.js'

/** What a program of the user's own needs to know its place and to call Baton's tools. */
export const commandEnvironment = async (turn: Turn): Promise<Environment> => ({
  BATON_TASK_ID: turn.taskId,
  BATON_HANDOFF_INDEX: String(turn.handoffIndex),
  BATON_TURN: String(turn.turn),
  BATON_INSTRUCTIONS_FILE: await turn.writeFile('instructions.md', turn.instructions),
  BATON_MCP_URL: turn.mcp.url,
  BATON_MCP_TOKEN: turn.mcp.token,
})

/** Any program: the input goes to its standard input, and its standard output is the output. */
export const command: Provider = async (turn) => {
  const { emit } = turn.host
  const program = await turn.launch(turn.agent.command ?? [], await commandEnvironment(turn))
  program.write(turn.input)
  program.endInput()
  let output = ''
  const outcome = await program.read(
    (line) => {
      if (output.length <= limits.outputBytes) output += line
      emit({ type: 'text', content: withoutNewline(line) })
    },
    (line) => emit({ type: 'progress', content: withoutNewline(line), metadata: { stderr: true } }),
  )
  const error = describeFailure(outcome)
  const ending =
    error === null
      ? ({ type: 'finished', unsaid: null } as const)
      : ({ type: 'failed', error } as const)
  return { ending, output, usage: unknownUsage }
}
