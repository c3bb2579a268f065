// The words that Baton itself says to agents.
import type { Agent, Attachment, Plan } from '@baton/shared'
import { byteLength, clip, limits, takeBytes } from '@baton/shared/internal'
import { oldestFirst } from '../stream/stack.js'
import type { QuestionsAndAnswers } from '../tasks/state.js'
import { talksToUser } from './queries.js'
import type { Handoff, HandoffsState } from './state.js'
import type { Role } from './values.js'

const CONTEXT_CHARS = 20_000
const WORKFLOW_PROMPT_BYTES = 256 * 1024

export const paragraphs = (...parts: readonly (string | null | false)[]): string =>
  parts.filter(Boolean).join('\n\n')

export const section = (title: string, body: string): string => body && `## ${title}\n\n${body}`

const bullets = (title: string, items: readonly string[]): string =>
  items.length > 0 ? `${title}:\n${items.map((item) => `- ${item}`).join('\n')}` : ''

/** Cuts a text to `bytes`, and says so. Stored recaps are read back through this wording. */
export const cutToFit = (text: string, bytes: number): string =>
  byteLength(text) <= bytes ? text : `${takeBytes(text, bytes)}\n[Cut to fit the prompt.]`

export const planText = (plan: Plan): string =>
  paragraphs(
    plan.summary,
    bullets('Requirements', plan.requirements),
    bullets('Steps', plan.steps),
    bullets('Acceptance criteria', plan.acceptanceCriteria),
  )

/** When the user replies with a message, that one text follows all the questions. */
const exchangeText = ({ questions, answers }: QuestionsAndAnswers): string =>
  answers.length === questions.length
    ? paragraphs(...questions.map((question, at) => `Q: ${question}\nA: ${answers[at]}`))
    : [...questions.map((question) => `Q: ${question}`), `A: ${answers.join('\n')}`].join('\n')

export const attachmentsText = (attachments: readonly Attachment[]): string =>
  bullets(
    'The user attached these files, which are in your working folder',
    attachments.map(({ path }) => path),
  )

const background = (task: HandoffsState): string =>
  paragraphs(
    task.plan && section('Plan', planText(task.plan)),
    section('Answers from the user', paragraphs(...oldestFirst(task.answers).map(exchangeText))),
  )

/** The prompt for a start that gives none: the description, then any plan, answers and attachments. */
export const brief = (task: HandoffsState): string =>
  paragraphs(task.description, background(task), attachmentsText(task.attachments))

const common = `You are working inside Baton, which passes a task between agents and keeps a record of it. Your working folder is a git worktree made for this task. Stay in it, and do not switch branches. You need not commit.

You work in turns, and nobody can answer you during one. Baton's tools (MCP server "baton") record a request and return at once. After calling one, end your turn; Baton starts a new one when there is something for you. Use only one kind of these in a turn:`

const askUser = `- ask_user: put questions to the user, when you cannot go on sensibly without the answers.`

const working = `- handoff: give a job to another agent (list_agents names them). It sees your files but not your conversation, so write a prompt that stands alone. You get its reply in your next turn.
- report_completion: say that your job is complete, blocked or failed.`

const protocols: Readonly<Record<'planner' | 'lead' | 'callee', string>> = {
  planner: `${askUser}
- submit_plan: deliver the plan. This is the only way to finish: a plan in plain text is not seen.

You are planning, so change no file.`,
  lead: `${askUser}
${working}

Call report_completion when the job is over; until then the task stays open. To just reply to the user, end your turn with plain text. Your last message is what the user reads.`,
  callee: `${askUser}
${working}

Another agent or a workflow gave you this job, and your last message is what it reads. So call report_completion first, then end with a message that holds your whole result.`,
}

/** An agent's system prompt. Unless `briefed` says that its prompt does so, this describes the task. */
export const instructionsFor = (
  task: HandoffsState,
  agent: Agent,
  role: Role,
  briefed: boolean,
): string =>
  paragraphs(
    agent.instructions,
    section('Working in Baton', `${common}\n\n${protocols[talksToUser(role) ? role : 'callee']}`),
    task.folder &&
      `The task is about ${task.folder} in the repository, and that is your working folder.`,
    !briefed &&
      !task.isBriefRewound &&
      section('The whole task, for context', clip(task.description, CONTEXT_CHARS)),
    !briefed && clip(background(task), CONTEXT_CHARS),
    attachmentsText(task.attachments),
  )

/** For a step's instructions: what the user started its workflow with, unless its own prompt has that. */
export const workflowPromptText = ({ workflowPrompt }: HandoffsState, prompt: string): string =>
  workflowPrompt === null || prompt.includes(workflowPrompt.trim())
    ? ''
    : section(
        'From the user, for the whole workflow',
        cutToFit(workflowPrompt, WORKFLOW_PROMPT_BYTES),
      )

const resultText = (record: Handoff['record'], bytes: number): string => {
  const report = record.completionReport
  return paragraphs(
    `## ${record.agentName} ${record.outcome === 'finished' ? 'has finished' : record.outcome}`,
    record.error && `Cause: ${record.error}`,
    report && cutToFit(`Report (${report.status}): ${report.summary}`, bytes / 4),
    report?.blockedReason ? cutToFit(`Blocked by: ${report.blockedReason}`, bytes / 4) : null,
    record.output ? `Its output:\n\n${cutToFit(record.output, bytes)}` : 'It gave no output.',
  )
}

export const resultsText = (results: Handoff['results']): string => {
  const bytesEach = 4 * Math.floor(limits.promptBytes / 8 / results.length)
  return paragraphs(...results.map((record) => resultText(record, bytesEach)))
}

/** Tells an agent what came of its `handoff` calls, if its handoff was closed before it heard. */
export const unreportedResults = ({ results, intents }: Handoff): string => {
  const notRun = intents.flatMap((intent) => (intent.type === 'handoff' ? intent.agent.name : []))
  return paragraphs(
    results.length > 0 && resultsText(results),
    notRun.length > 0 && `The last handoff calls did not run, to: ${notRun.join(', ')}.`,
  )
}

export const queuedMessagesText = (messages: readonly string[]): string =>
  section('The user has written meanwhile', paragraphs(...messages))

export const answersText = (exchange: QuestionsAndAnswers): string =>
  paragraphs('The user has answered.', exchangeText(exchange))

const filesKept = 'The files are as they were left: check what is done, then carry on.'

export const notices = {
  restart: `Your last turn was interrupted. ${filesKept}`,
  quota: `Your last turn ran into a usage limit, which may be over now. ${filesKept}`,
  budget: `Your last turn was stopped by a budget, which has been raised. ${filesKept}`,
  rebuilt: `Your program lost that conversation. Carry on from the last message to you.`,
  cutShort: `Your last turn did not finish, and the user's next message follows below.`,
  resume: `The user asks you to go on with the job. ${filesKept}`,
  takeover: `Another agent began this job, and you take it over. ${filesKept}`,
  moved:
    'This conversation now goes on in another working folder, which has a copy of the files. ' +
    'Work only there. Absolute paths from earlier in the conversation lead to the old folder.',
  split:
    'Split this job into smaller tasks, and give them as "tasks" in submit_plan. Each goes to an ' +
    'agent that sees only its description, and is merged and checked by itself. So each ' +
    'description must stand alone, and must leave the project working. In "after", give the ' +
    'indexes, from 0, of the tasks whose work it needs. The others run at the same time.',
  reminder:
    'You ended your turn without a plan. Call submit_plan now, or ask_user if you cannot plan ' +
    'without an answer.',
} as const
