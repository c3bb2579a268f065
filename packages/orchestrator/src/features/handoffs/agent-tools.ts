// The tools that an agent has during its turn.
import type { Catalog } from '@baton/agents'
import {
  findFaultInParts,
  mayUseTool,
  noObstacle,
  toolNames,
  toTaskForAgents,
  type Intent,
} from '@baton/domain'
import type { Agent, Task } from '@baton/shared'
import {
  clip,
  described,
  list,
  MAX_PARTS,
  Nothing,
  Part,
  planFields,
  refine,
  ReportStatus,
  struct,
  Text,
  withDefault,
} from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import * as t from 'io-ts'
import type { Failure, Fallible } from '../../engine/failure.js'
import { defineTool, type Tool, type ToolReply } from '../../mcp/tool.js'
import type { Ports } from '../../ports/ports.js'
import type { LocalTask } from '../../ports/tasks.js'
import { executeOnce, type RunningTurn } from './turn-token.js'

const EXCERPT_CHARS = 2000

/** Optional, and shown to models as plain text: some vendors reject a schema that allows null. */
const optionalText = (description: string): t.Type<string> =>
  described(withDefault(t.string, ''), description)

const HandoffInput = struct({
  agentName: described(Text, 'The agent to run, as list_agents names it.'),
  prompt: described(Text, 'The whole job. It is sent exactly as written.'),
})

const SomeTexts = refine(list(Text), 'a list of at least one question', (it) => it.length > 0, {
  minItems: 1,
})

const Questions = struct({ questions: described(SomeTexts, 'Each question, complete in itself.') })

const PlanInput = struct({
  ...planFields,
  assignedAgent: optionalText('The agent that should carry it out.'),
  tasks: described(
    withDefault(
      refine(list(Part), `at most ${MAX_PARTS} tasks`, (it) => it.length <= MAX_PARTS),
      [],
    ),
    'Only when asked to split the job: the smaller tasks. "after" has the indexes of those that one needs.',
  ),
})

const Report = struct({
  status: described(ReportStatus, 'blocked: you need something that you cannot get.'),
  summary: described(Text, 'What was done and how it was checked.'),
  blockedReason: optionalText('What is in the way, when blocked.'),
})

const descriptions = {
  handoff:
    'Give a job to another agent, which works in the same folder. This returns at once: end ' +
    'your turn, and your next one holds the result. Several calls run in order.',
  ask: 'Ask the user questions (ask_user). This returns at once: end your turn, and your next one holds the answers.',
  plan: 'Deliver the plan for the task, then end your turn.',
  report:
    'Report that your job is over. Then end your turn with a message that holds your whole result.',
  list_agents: 'List the agents that a job can be handed to.',
  get_task: 'Read the task: its description, plan, attachments and the handoffs so far.',
}

const replies = {
  handoff: ({ name }: Agent): string =>
    `Recorded. End your turn now: ${name} starts then, and you get its result in your next turn.`,
  ask: 'Recorded. End your turn now: the answers come in your next turn.',
  plan: 'The plan is recorded. End your turn now.',
  report: 'The report is recorded. End your turn now, with a message that holds your whole result.',
}

const agentList = ({ agents }: Catalog): readonly object[] =>
  agents.map(({ name, description, provider, available }) => {
    return { name, description: clip(description, EXCERPT_CHARS), provider, available }
  })

/** A task as a model reads it, with its long texts cut. */
export const overview = (task: Task): object => {
  const { id, description, status, plan, attachments, branch } = task
  const baseCommit = task.base?.commit ?? null
  const agentChain = task.agentChain.flatMap((record, handoffIndex) => {
    if (record.rewound) return []
    const { agentName, parentIndex, state, outcome, completionReport } = record
    const [input, output] = [record.input, record.output].map((text) => clip(text, EXCERPT_CHARS))
    return { handoffIndex, agentName, parentIndex, state, outcome, input, output, completionReport }
  })
  return { id, description, status, plan, attachments, branch, baseCommit, agentChain }
}

export type ToolPorts = Ports<'tasks' | 'agents' | 'store'>

/** `key` is the idempotency key of a call that a worker may have to send again. */
export const agentTools = (
  ports: ToolPorts,
  turn: RunningTurn,
  signal: AbortSignal,
  key?: string,
): readonly Tool[] => {
  const { tasks, agents } = ports
  const { task, handoff, id } = turn
  const repo = TE.map(({ repoPath }: LocalTask) => repoPath)(tasks.open(task.id, signal))

  const toReply = (work: Fallible<string>): Promise<ToolReply> =>
    TE.mapLeft(({ detail }: Failure) => detail)(work)()
  const record = (intent: Intent, reply: string): Fallible<string> =>
    TE.as(executeOnce(ports, task.id, { type: 'RecordIntent', ...id, intent }, key), reply)

  /** A tool whose call is recorded, and acted on when the turn has ended. */
  const intentTool = <A, O>(
    type: Intent['type'],
    input: t.Type<A, O>,
    run: (input: A) => Fallible<string>,
  ): Tool =>
    defineTool({
      name: toolNames[type],
      description: descriptions[type],
      input,
      listed: mayUseTool(handoff.role, type),
      run: (input) => toReply(run(input)),
    })

  const readingTool = (name: 'list_agents' | 'get_task', read: () => Fallible<object>): Tool =>
    defineTool({
      name,
      description: descriptions[name],
      input: Nothing,
      readOnly: true,
      run: () => toReply(TE.map((value) => JSON.stringify(value))(read())),
    })

  return [
    intentTool('handoff', HandoffInput, ({ agentName, prompt }) =>
      pipe(
        repo,
        TE.flatMap((path) => agents.resolve(path, agentName)),
        TE.flatMap((agent) => record({ type: 'handoff', agent, prompt }, replies.handoff(agent))),
      ),
    ),
    intentTool('ask', Questions, ({ questions }) =>
      record({ type: 'ask', questions }, replies.ask),
    ),
    intentTool('plan', PlanInput, ({ tasks: parts, ...plan }) =>
      pipe(
        TE.fromEither(noObstacle(findFaultInParts(parts))),
        TE.flatMap(() => repo),
        TE.flatMap((path) => agents.resolveIfNamed(path, plan.assignedAgent)),
        TE.map((agent) => ({ ...plan, assignedAgent: agent?.name ?? null })),
        TE.flatMap((plan) => record({ type: 'plan', plan, parts }, replies.plan)),
      ),
    ),
    intentTool('report', Report, (input) => {
      const report = { ...input, blockedReason: input.blockedReason || null }
      return record({ type: 'report', report }, replies.report)
    }),
    readingTool('list_agents', () => pipe(repo, TE.flatMap(agents.list), TE.map(agentList))),
    readingTool('get_task', () => TE.right(overview(toTaskForAgents(task)))),
  ]
}
