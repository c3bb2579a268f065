// The tools that an agent has during its turn.
import { clip, described, list, Nothing, planFields } from '@baton/shared/internal'
import { refine, ReportStatus, struct, Text, toTask, withDefault } from '@baton/shared/internal'
import type { Intent, TaskState } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import * as t from 'io-ts'
import type { Refusal } from '../core/command.js'
import { mayUse, toolNames } from '../core/turn-rules.js'
import type { Caller, Services } from '../runtime/services.js'
import { andThen, type Outcome } from '../runtime/outcome.js'
import { executeOnce } from '../runtime/tasks.js'
import { defineTool, type Tool, type ToolReply } from './tool.js'
import type { Task } from '@baton/shared'

const EXCERPT_CHARS = 2000

/** Optional, and shown to models as plain text: some vendors reject a schema that allows null. */
const optionalText = (description: string): t.Type<string> =>
  described(withDefault(t.string, ''), description)

const Handoff = struct({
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

/** `key` is a worker's name for a call that it may have to send again. */
export const agentTools = (services: Services, caller: Caller, key?: string): readonly Tool[] => {
  const { tasks, agents } = services
  const { taskId, handoffIndex, attempt, role } = caller

  const withTask = async (
    use: (state: TaskState) => Promise<Outcome<string>>,
  ): Promise<ToolReply> =>
    E.mapLeft(({ detail }: Refusal) => detail)(await andThen(tasks.read(taskId), use))

  const record = (intent: Intent, reply: string): Promise<Outcome<string>> =>
    andThen(
      executeOnce(services, taskId, { type: 'RecordIntent', handoffIndex, attempt, intent }, key),
      () => E.right(reply),
    )

  return [
    defineTool({
      name: toolNames.handoff,
      description:
        'Give a job to another agent, which works in the same folder. This returns at once: end ' +
        'your turn, and your next one holds the result. Several calls run in order.',
      input: Handoff,
      listed: mayUse(role, 'handoff'),
      run: ({ agentName, prompt }) =>
        withTask(({ repo }) =>
          andThen(agents.resolve(repo, agentName), (agent) =>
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
        withTask(() =>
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
      listed: mayUse(role, 'plan'),
      run: (plan) =>
        withTask(({ repo }) =>
          andThen(
            plan.assignedAgent ? agents.resolve(repo, plan.assignedAgent) : E.right(null),
            (agent) =>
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
      listed: mayUse(role, 'report'),
      run: (report) =>
        withTask(() =>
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
        withTask(async ({ repo }) => {
          const listed = (await agents.list(repo)).agents.map(
            ({ name, description, provider, available }) => ({
              name,
              description: clip(description, EXCERPT_CHARS),
              provider,
              available,
            }),
          )
          return E.right(JSON.stringify(listed))
        }),
    }),
    defineTool({
      name: 'get_task',
      description: 'Read the task: its description, plan, attachments and the handoffs so far.',
      input: Nothing,
      readOnly: true,
      run: () => withTask(async (state) => E.right(JSON.stringify(overview(toTask(state))))),
    }),
  ]
}
