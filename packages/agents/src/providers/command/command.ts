import { withoutNewline, type Environment } from '@baton/process'
import { limits, unknownUsage } from '@baton/shared/internal'
import { endingForExit } from '../../turn/endings.js'
import type { Provider, Turn } from '../../turn/turn.js'

/** Tells a user's own program which turn it runs, and how to call Baton's tools. */
export const turnVariables = async (turn: Turn): Promise<Environment> => ({
  BATON_TASK_ID: turn.taskId,
  BATON_HANDOFF_INDEX: String(turn.handoffIndex),
  BATON_TURN: String(turn.turn),
  BATON_MODEL: turn.agent.model ?? '',
  BATON_EFFORT: turn.agent.effort ?? '',
  BATON_INSTRUCTIONS_FILE: await turn.writeFile('instructions.md', turn.instructions),
  BATON_MCP_URL: turn.mcp.url,
  BATON_MCP_TOKEN: turn.mcp.token,
})

/** Any program: the input goes to its standard input, and its standard output is the output. */
export const command: Provider = {
  command: async (turn) => ({ argv: turn.agent.command ?? [], env: await turnVariables(turn) }),
  talk: async ({ input, host: { emit } }, program) => {
    program.write(input)
    program.endInput()
    let output = ''
    const onStdout = (line: string): void => {
      if (output.length <= limits.outputBytes) output += line
      emit({ type: 'text', content: withoutNewline(line) })
    }
    const onStderr = (line: string): void =>
      emit({ type: 'progress', content: withoutNewline(line), metadata: { stderr: true } })
    const outcome = await program.read(onStdout, onStderr)
    return { ending: endingForExit(outcome), output, usage: unknownUsage }
  },
}
