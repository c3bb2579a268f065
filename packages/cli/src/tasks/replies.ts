// What to ask the user about a stopped task, and what their reply means.
import type { Client, PermissionDecision, Task, TaskSummary } from '@baton/shared'
import { hasEnded, type OpenQuestion } from '@baton/shared/internal'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { failed, sanitize, usageError } from '../core/terminal.js'
import { describePermission } from './permission-text.js'
import { answerIn, describeQuestions, openQuestions } from './questions.js'
import { request, type Attempt } from './request.js'

type Texts = readonly string[]

const HOW_TO_DECIDE = 'Allow it? Reply yes, always, task RULE, repo RULE, no, or why not.'

export const promptsFor = (task: Task): Texts => {
  const { status } = task
  if (status.type === 'awaiting_input') return openQuestions(task)
  if (status.type !== 'waiting') return []
  const asked = task.permissions.find((it) => it.permissionId === status.permissionId)
  if (status.permissionId)
    return [`${asked ? describePermission(asked) : status.detail}\n${HOW_TO_DECIDE}`]
  return hasEnded(status) ? [`${status.detail} Reply, or press Enter to leave it.`] : []
}

const decisionIn = (
  text: string,
): { decision: PermissionDecision; reason: string | null; rule?: string } => {
  const word = text.trim().toLowerCase()
  // A reason may begin with either word too, but does not go on as a rule does.
  const [, scope, rule] = /^(task|repo) +([A-Z]\w*|mcp__\S+|\w+\(.*\))$/s.exec(text.trim()) ?? []
  if (rule) return { decision: scope === 'repo' ? 'repo' : 'task', reason: null, rule }
  if (['y', 'yes', 'allow'].includes(word)) return { decision: 'once', reason: null }
  if (word === 'always') return { decision: 'task', reason: null }
  return { decision: 'deny', reason: ['', 'n', 'no', 'deny'].includes(word) ? null : text }
}

const sendAnswers = (
  client: Client,
  id: string,
  asked: OpenQuestion,
  texts: Texts,
): Attempt<Task> => {
  const { questionId, questions, options } = asked
  const replies = questions.length === 1 ? [texts.join(' ')] : texts
  const answers = replies.map((reply, at) => answerIn(reply, options[at]))
  return request(client, 'answer', { params: { id }, body: { answers, questionId } })
}

/** Sends the texts as answers to the question that the status shows, as a decision on a permission, or as a message. */
export const sendReply = (client: Client, task: TaskSummary, texts: Texts): Attempt<Task> => {
  const { id, status } = task
  const text = texts.join(' ')
  if (status.type === 'awaiting_input')
    return sendAnswers(client, id, { ...status, options: task.questionOptions }, texts)
  if (status.type !== 'waiting' || !status.permissionId)
    return request(client, 'sendMessage', {
      params: { id },
      body: { text, when: 'after_turn', expand: true },
    })
  const params = { id, permissionId: status.permissionId }
  return request(client, 'decidePermission', { params, body: decisionIn(text) })
}

/** As `sendReply`, for a user who was not just shown one question. With several open, they must say which. */
export const sendReplyTo = (
  client: Client,
  task: TaskSummary,
  texts: Texts,
  questionId: string | undefined,
): Attempt<Task> => {
  const withQuestions = (text: string): string =>
    sanitize(`${text}\n\n${describeQuestions(task)}`.trim())
  if (questionId === undefined)
    return task.openQuestions.length > 1
      ? TE.left(
          usageError(withQuestions('Several questions are open. Pick one with --question ID.')),
        )
      : sendReply(client, task, texts)
  const asked = task.openQuestions.find((it) => it.questionId === questionId)
  return asked
    ? sendAnswers(client, task.id, asked, texts)
    : TE.left(failed(withQuestions(`The question ${questionId} is not open.`)))
}
