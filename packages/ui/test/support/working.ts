// A task's chat on a server that has agent programs, for the stories of a day's work.
import { HandoffRecord } from '@baton/shared'
import { answer, aTask, viewOf, visit } from './story.js'

const can = { steer: true, models: true, effort: true, commands: true }

export const programs = [
  { provider: 'claude-code', path: '/bin/claude', can },
  { provider: 'codex', path: '/bin/codex', can },
  { provider: 'gemini', path: null, can: {} },
]

export const agents = [
  { name: 'developer', provider: 'claude-code', model: null, effort: null },
  { name: 'reviewer', provider: 'claude-code', model: 'unlisted', effort: null },
  { name: 'script', provider: 'command', model: null, effort: null },
]

export const aRecord = (fields = {}) =>
  HandoffRecord.decode({
    agentName: 'developer',
    provider: 'claude-code',
    instructions: '',
    input: '',
    followUps: [],
    output: '',
    state: 'closed',
    snapshots: {},
    ...fields,
  }).right

/** A task with these handoffs. It is active if one of them is open. */
export const withHandoffs = (records, fields = {}) => {
  const agentChain = records.map(aRecord)
  const openHandoffs = agentChain
    .map((record, handoffIndex) => ({ ...record, handoffIndex, role: 'lead' }))
    .filter(({ state }) => state !== 'closed')
  return aTask({
    status: openHandoffs.length > 0 ? { type: 'active' } : { type: 'waiting', reason: 'no_report' },
    talkingTo: { agentName: agentChain[0].agentName, provider: agentChain[0].provider },
    handoffCount: agentChain.length,
    agentChain,
    openHandoffs,
    ...fields,
  })
}

export const working = withHandoffs([{ state: 'running' }])
export const replied = withHandoffs([{}])

/** The replies that a task's workspace needs before it can offer a model. */
export const loads = (task, lastChoice = null) => [
  answer('server', { programs }),
  answer('getTask', task),
  answer('inspectRepo', { lastChoice }),
  answer('listAgents', { items: agents, skipped: [] }),
]

export const chat = (task, ...steps) => visit('/tasks/t/chat', loads(task), steps)

export const inChat = viewOf('task')
export const type = (text, caret) => inChat('TypedMessage', { text, caret })
export const enter = inChat('SubmittedMessage', { later: false })
export const escape = { type: 'PressedEscape' }
