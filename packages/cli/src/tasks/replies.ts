// What to ask the user about a stopped task, and what their reply means.
import type { Client, PermissionDecision, Task, TaskSummary } from '@baton/shared'
import { hasEnded } from '@baton/shared/internal'
import { describePermission } from './permission-text.js'
import { answerIn, openQuestions } from './questions.js'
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

/** Sends the texts as answers to open questions, as a decision on a permission, or as a message. */
export const sendReply = (client: Client, task: TaskSummary, texts: Texts): Attempt<Task> => {
  const { id, status } = task
  const text = texts.join(' ')
  if (status.type === 'awaiting_input') {
    const replies = status.questions.length === 1 ? [text] : texts
    const answers = replies.map((reply, at) => answerIn(reply, task.questionOptions[at]))
    const body = { answers, questionId: status.questionId }
    return request(client, 'answer', { params: { id }, body })
  }
  if (status.type !== 'waiting' || !status.permissionId)
    return request(client, 'sendMessage', { params: { id }, body: { text, expand: true } })
  const params = { id, permissionId: status.permissionId }
  return request(client, 'decidePermission', { params, body: decisionIn(text) })
}
