// Tasks as the API gives them, and a client that needs no server.
import * as E from 'fp-ts/lib/Either.js'

export const ID = '3f2a9c10-0000-4000-8000-000000000000'

export const handoff = (agentName, fields = {}) => ({
  agentName,
  provider: 'command',
  parentIndex: null,
  state: 'closed',
  outcome: 'finished',
  output: '',
  completionReport: null,
  turns: [],
  usage: { inputTokens: null, outputTokens: null, costUsd: null },
  ...fields,
})

export const task = (status, fields = {}) => ({
  id: ID,
  description: 'Fix the login form\nIt loses the password.',
  status,
  agentChain: [],
  queuedMessages: [],
  questionOptions: [],
  openQuestions: [],
  permissions: [],
  after: [],
  ...fields,
})

export const asking = (...questions) => ({ type: 'awaiting_input', questions, questionId: 'q1' })

export const waiting = (reason, fields = {}) => ({
  type: 'waiting',
  reason,
  detail: 'It has stopped.',
  ...fields,
})

/** Records each call in `calls`, and answers it with `reply`. */
export const fakeClient = (reply = E.right({})) => {
  const calls = []
  return { calls, call: async (route, parts) => (calls.push([route, parts]), reply) }
}
