// Tells the pure core a story, one command a step, playing the runtime's part.
import {
  decide,
  dueEffects,
  evolve,
  foldTask,
  toEntries,
  toHistoryEvent,
  toTask,
} from '@baton/domain'
import { noBudget, unknownUsage } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'

export const agent = (name, fields = {}) => ({
  name,
  description: '',
  instructions: `You are ${name}.`,
  provider: 'command',
  model: null,
  tools: null,
  disallowedTools: null,
  command: ['true'],
  fallback: null,
  trusted: true,
  ...fields,
})

export const BEGINNING = Date.parse('2030-01-01T00:00:00Z')

const dueTurn = ({ state }) => {
  const { handoffIndex, attempt } = dueEffects(state).find(({ type }) => type === 'RunTurn') ?? {}
  return { handoffIndex, attempt }
}

/** A refusal is kept in `refusal` and changes nothing. */
export const send = (command) => (world) => {
  const now = new Date(world.nowMs).toISOString()
  const result = decide(world.state, command, now)
  if (E.isLeft(result)) return { ...world, refusal: result.left }
  const entries = toEntries(world.state.seq, result.right, now)
  const state = entries.reduce(evolve, world.state)
  return { ...world, state, entries: [...world.entries, ...entries], refusal: null }
}

export const steps =
  (...all) =>
  (world) =>
    all.reduce((so, step) => step(so), world)

/** Sends a command from the turn that is due, which begins first if it has not. */
export const fromTurn = (command) => (world) => {
  const turn = dueTurn(world)
  return steps(
    send({ type: 'BeginTurn', ...turn, snapshot: null, ranOn: null }),
    send({ ...command, ...turn }),
  )(world)
}

export const begin = fromTurn({ type: 'NoteUsage', usage: unknownUsage })

export const end = (output = '', ending = { type: 'finished', unsaid: null }, usage = {}) =>
  fromTurn({
    type: 'EndTurn',
    output,
    ending,
    usage: { ...unknownUsage, ...usage },
    snapshot: null,
    changed: null,
  })

export const crash = end('', { type: 'crashed' })

const intend = (intent) => fromTurn({ type: 'RecordIntent', intent })

export const handOff = (name, prompt = `Job for ${name}`) =>
  intend({ type: 'handoff', agent: agent(name), prompt })
export const ask = (...questions) => intend({ type: 'ask', questions })
export const report = (status = 'complete') =>
  intend({ type: 'report', report: { status, summary: `It is ${status}`, blockedReason: null } })
export const somePlan = {
  summary: 'A plan',
  requirements: [],
  acceptanceCriteria: [],
  steps: [],
  assignedAgent: null,
}
export const submitPlan = intend({ type: 'plan', plan: somePlan })
export const finish = (output = 'Done') => steps(report(), end(output))

export const plan = send({ type: 'Plan', agent: agent('planner') })
export const start = (name, fields = {}) =>
  send({
    type: 'Start',
    agent: agent(name),
    prompt: null,
    budget: null,
    unattended: false,
    ...fields,
  })
export const answer = (...answers) => send({ type: 'Answer', answers, questionId: null })
export const message = (text, name = 'lead') =>
  send({ type: 'SendMessage', text, recipient: E.right(agent(name)) })
export const resume = (fields = {}) =>
  send({
    type: 'Resume',
    recipient: E.right(agent('lead')),
    takeover: null,
    budget: null,
    ...fields,
  })
export const cancel = send({ type: 'Cancel' })
export const after = (ms) => (world) =>
  send({ type: 'Tick' })({ ...world, nowMs: world.nowMs + ms })

export const story = (...all) => {
  const fact = {
    type: 'TaskCreated',
    id: 't',
    description: 'The task',
    repo: '/r',
    budget: noBudget,
    defaultAgent: null,
    isChat: false,
    baseBranch: null,
  }
  const created = { seq: 1, at: new Date(BEGINNING).toISOString(), fact }
  const world = steps(...all)({
    state: foldTask([created]),
    entries: [created],
    nowMs: BEGINNING,
  })
  const history = world.entries.flatMap((entry) => toHistoryEvent(entry) ?? [])
  const task = toTask(world.state)
  return {
    ...world,
    task,
    history,
    chain: task.agentChain,
    status: task.status.reason ?? task.status.type,
    effects: dueEffects(world.state),
    told: (type, key) => history.filter((it) => it.eventType === type).map((it) => it.data[key]),
  }
}
