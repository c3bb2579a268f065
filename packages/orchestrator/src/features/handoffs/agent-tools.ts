// The tools that an agent has during its turn.
import { mayUseTool, toolNames, toTask, type Intent } from '@baton/domain'
import type { Task } from '@baton/shared'
import {
  clip,
  described,
  list,
  Nothing,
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
import { resolveIfNamed } from '../agents/directory.js'
import { executeOnce, type RunningTurn } from './turn-token.js'

const EXCERPT_CHARS = 2000

/** Optional, and shown to models as plain text: some vendors reject a schema that allows null. */
const optionalText = (description: string): t.Type<string> =>
  described(withDefault(t.string, ''), description)

const HandoffInput = struct({
  agentName: described(Text, 'The agent to run, as list_agents names it.'),
  prompt: described(Text, 'The whole job. It is sent exactly as written.'),
})

const Questions = struct({
  questions: described(
    refine(list(Text), 'a list of at least one question', (items) => items.length > 0, {
      minItems: 1,
    }),
    'Each question, complete in itself.',
  ),
})

const PlanInput = struct({
  ...planFields,
  assignedAgent: optionalText('The agent that should carry it out.'),
})

const Report = struct({
  status: described(ReportStatus, 'blocked: you need something that you cannot get.'),
  summary: described(Text, 'What was done and how it was checked.'),
  blockedReason: optionalText('What is in the way, when blocked.'),
})

/** A task as a model reads it, with its long texts cut. */
export const overview = (task: Task): object => {
  const { id, description, status, plan, attachments, branch, base, agentChain } = task
  const handoffs = agentChain.map((record, handoffIndex) => ({
    handoffIndex,
    agentName: record.agentName,
    parentIndex: record.parentIndex,
    state: record.state,
    outcome: record.outcome,
    input: clip(record.input, EXCERPT_CHARS),
    output: clip(record.output, EXCERPT_CHARS),
    completionReport: record.completionReport,
  }))
  return {
    id,
    description,
    status,
    plan,
    attachments,
    branch,
    baseCommit: base?.commit ?? null,
    agentChain: handoffs,
  }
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
  const { role } = turn.handoff

  const toReply = (work: Fallible<string>): Promise<ToolReply> =>
    TE.mapLeft(({ detail }: Failure) => detail)(work)()
  const withRepo = (use: (repo: string) => Fallible<string>): Promise<ToolReply> =>
    toReply(TE.flatMap(tasks.open(turn.task.id, signal), ({ repoPath }) => use(repoPath)))
  const record = (intent: Intent, reply: string): Fallible<string> =>
    TE.as(
      executeOnce(ports, turn.task.id, { type: 'RecordIntent', ...turn.id, intent }, key),
      reply,
    )

  return [
    defineTool({
      name: toolNames.handoff,
      description:
        'Give a job to another agent, which works in the same folder. This returns at once: end ' +
        'your turn, and your next one holds the result. Several calls run in order.',
      input: HandoffInput,
      listed: mayUseTool(role, 'handoff'),
      run: ({ agentName, prompt }) =>
        withRepo((repo) =>
          TE.flatMap(agents.resolve(repo, agentName), (agent) =>
            record(
              { type: 'handoff', agent, prompt },
              `Recorded. End your turn now: ${agent.name} starts then, and you get its result in your next turn.`,
            ),
          ),
        ),
    }),
    defineTool({
      name: toolNames.ask,
      description:
        'Ask the user questions (ask_user). This returns at once: end your turn, and your next one holds the answers.',
      input: Questions,
      run: ({ questions }) =>
        toReply(
          record(
            { type: 'ask', questions },
            'Recorded. End your turn now: the answers come in your next turn.',
          ),
        ),
    }),
    defineTool({
      name: toolNames.plan,
      description: 'Deliver the plan for the task, then end your turn.',
      input: PlanInput,
      listed: mayUseTool(role, 'plan'),
      run: (plan) =>
        withRepo((repo) =>
          TE.flatMap(resolveIfNamed(agents, repo, plan.assignedAgent), (agent) =>
            record(
              { type: 'plan', plan: { ...plan, assignedAgent: agent?.name ?? null } },
              'The plan is recorded. End your turn now.',
            ),
          ),
        ),
    }),
    defineTool({
      name: toolNames.report,
      description:
        'Report that your job is over. Then end your turn with a message that holds your whole result.',
      input: Report,
      listed: mayUseTool(role, 'report'),
      run: (report) =>
        toReply(
          record(
            { type: 'report', report: { ...report, blockedReason: report.blockedReason || null } },
            'The report is recorded. End your turn now, with a message that holds your whole result.',
          ),
        ),
    }),
    defineTool({
      name: 'list_agents',
      description: 'List the agents that a job can be handed to.',
      input: Nothing,
      readOnly: true,
      run: () =>
        withRepo((repo) =>
          pipe(
            agents.list(repo),
            TE.map((catalog) =>
              catalog.agents.map(({ name, description, provider, available }) => ({
                name,
                description: clip(description, EXCERPT_CHARS),
                provider,
                available,
              })),
            ),
            TE.map(JSON.stringify),
          ),
        ),
    }),
    defineTool({
      name: 'get_task',
      description: 'Read the task: its description, plan, attachments and the handoffs so far.',
      input: Nothing,
      readOnly: true,
      run: () => toReply(TE.right(JSON.stringify(overview(toTask(turn.task))))),
    }),
  ]
}
