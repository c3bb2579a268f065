// `why` and `search` as a task's agents have them: within its repository, and cut to a size for a model.
import type { Handoff, TaskState } from '@baton/domain'
import type { SearchHit, Why } from '@baton/shared'
import { clip, described, PositiveCount, struct, Text } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fromPromise, type Failure, type Fallible } from '../../engine/failure.js'
import { defineTool, type Tool, type ToolReply } from '../../mcp/tool.js'
import { searchRecord, type Search } from '../search/search.js'
import type { WhyPorts } from './records.js'
import { why } from './routes.js'

const PROMPT_CHARS = 4000
export const TOOL_HITS = 20

export const whyTool = {
  name: 'why',
  description:
    'Find out why a line of code is there: the task, the agent and the prompts that led to it.',
  input: struct({
    path: described(Text, "The file, from the repository's top."),
    line: described(PositiveCount, 'Counted from 1.'),
  }),
  readOnly: true,
}

export const searchTool = {
  name: 'search',
  description:
    "Search this repository's earlier tasks: their descriptions, prompts, outputs, commands, changed paths and commit ids.",
  input: struct({
    query: described(Text, 'Words that must all be in one text. A part of a word will do.'),
  }),
  readOnly: true,
}

export const whyForModel = ({ input, followUp, userWords, callers, ...rest }: Why): object => {
  const cut = (text: string | null): string | null => text && clip(text, PROMPT_CHARS)
  const chain = callers.map((it) => ({ ...it, input: cut(it.input) }))
  return {
    ...rest,
    input: cut(input),
    followUp: cut(followUp),
    userWords: cut(userWords),
    callers: chain,
  }
}

export const hitsForModel = ({
  items,
}: {
  readonly items: readonly SearchHit[]
}): readonly object[] =>
  items.map(({ taskId, title, handoffIndex, agentName, kind, snippet, at }) => {
    return { taskId, title, handoffIndex, agentName, kind, snippet, at }
  })

/** An agent is not to read what a rewind has taken back, nor its rivals' work in a race. */
const mayRead =
  (own: TaskState): Search['accepts'] =>
  (_, other) => {
    if (other.id !== own.id)
      return (
        other.repo === own.repo &&
        !(own.partOf?.kind === 'race' && other.partOf?.id === own.partOf.id)
      )
    return own.rewoundAt === 0
  }

export const recordTools = (
  ports: WhyPorts,
  { task, handoff }: { task: TaskState; handoff: Handoff },
  signal: AbortSignal,
): readonly Tool[] => {
  const toReply = (work: Fallible<object>): Promise<ToolReply> =>
    TE.bimap(({ detail }: Failure) => detail, JSON.stringify)(work)()
  const place = {
    taskId: task.id,
    ...(handoff.worktree !== null && { handoffIndex: handoff.index }),
  }
  return [
    defineTool({
      ...whyTool,
      run: (line) => toReply(TE.map(whyForModel)(why(ports, { ...place, ...line }, signal))),
    }),
    defineTool({
      ...searchTool,
      run: ({ query: text }) =>
        pipe(
          fromPromise(() =>
            searchRecord(ports.store, { text, limit: TOOL_HITS, accepts: mayRead(task) }, signal),
          ),
          TE.map(hitsForModel),
          toReply,
        ),
    }),
  ]
}
