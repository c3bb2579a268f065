// Tells the page's `update` a story, playing the parts of the user, the runtime and the server.
import { Task } from '@baton/shared'
import * as E from 'fp-ts/lib/Either.js'
import * as assert from 'uvu/assert'
import { draftsOf } from '../../src/app/navigation.js'
import { loadPage, pageNames } from '../../src/runtime/load-page.js'
import { init, update } from '../../src/app/update.js'

await Promise.all(pageNames.map(loadPage))

/** A step is a message, a list of steps, or a function from the story so far to a message. */
const play = (state, step) => {
  if (Array.isArray(step)) return step.reduce(play, state)
  const msg = typeof step === 'function' ? step(state) : step
  const [model, cmds] = update(state.model, msg)
  const unanswered = [
    ...state.unanswered.filter(({ request }) => request !== msg.request),
    ...cmds.filter(({ type }) => type === 'Call'),
  ]
  return { model, cmds, unanswered }
}

/** `cmds`, `routes` and `request` describe what the last message asked for. `and` goes on. */
const outcome = (state) => {
  const calls = state.cmds.filter(({ type }) => type === 'Call')
  return {
    model: state.model,
    page: state.model.page.model,
    cmds: state.cmds,
    routes: calls.map(({ route }) => route),
    request: calls[0]?.request,
    and: (...steps) => outcome(play(state, steps)),
  }
}

export const connected = { type: 'ConnectionChanged', connection: { type: 'open' } }

/** Opens a page and its event stream. */
export const visit = (path, ...steps) => {
  const model = init({
    path,
    token: 'token',
    visible: true,
    nowMs: 0,
    notifying: false,
    tabId: 'tab',
  })
  return outcome(play({ model, cmds: [], unanswered: [] }, [goTo(path), steps]))
}

/** Opens a page anew, with what an earlier story has left in the browser's storage. */
export const reload = ({ model }, ...steps) => {
  const stored = [...draftsOf(model)].map(([key, text]) => ({ type: 'StorageRead', key, text }))
  return visit(model.path, stored, steps)
}

const reply = (route, result, matches) => (state) => {
  const call = state.unanswered.find((it) => it.route === route && matches(it.request))
  assert.ok(call, `The page has no unanswered request for ${route}.`)
  return { type: 'Replied', route, request: call.request, result }
}

/** Answers the oldest unanswered request for a route, or the oldest that `matches`. */
export const answer = (route, value, matches = () => true) => reply(route, E.right(value), matches)

export const refuse = (route, detail, fields = {}) =>
  reply(route, E.left({ status: 409, detail, ...fields }), () => true)

export const pageOf = (items, next = null) => ({ items, next })

export const streamed = (kind, data, taskId = 't') => ({
  type: 'Streamed',
  event: { id: 1, taskId, kind, data },
})

export const taskEvent = ({ plan: _plan, graph: _graph, agentChain: _chain, ...summary }) =>
  streamed('task', summary, summary.id)

export const historyEvent = (seq, eventType, data = {}) => ({ seq, eventType, data })

export const tick = (nowMs) => ({ type: 'Ticked', nowMs })

export const goTo = (path) => [{ type: 'AddressChanged', path }, connected]

/** Makes the messages of a page's view. */
export const viewOf =
  (to) =>
  (type, fields = {}) => ({ type: 'Page', to, msg: { type, ...fields } })

/** Makes the messages of the cards that ask the user for something. */
export const card = (type, fields = {}) => viewOf('task')('UsedCard', { msg: { type, ...fields } })

export const aTask = (fields = {}) => {
  const at = '2030-01-01T00:00:00.000Z'
  const decoded = Task.decode({
    id: 't',
    title: 'The task',
    description: 'The task',
    repo: '/r',
    status: { type: 'pending' },
    attachments: [],
    agentChain: [],
    createdAt: at,
    updatedAt: at,
    seq: 1,
    ...fields,
  })
  assert.ok(E.isRight(decoded), 'The test describes a task that the server could not send.')
  return decoded.right
}

export const running = aTask({ seq: 3, status: { type: 'active' } })
export const completed = aTask({ seq: 6, status: { type: 'completed' } })

/** Opens a task's workspace, and loads the task. */
export const overview = (task, ...steps) => visit('/tasks/t', answer('getTask', task), steps)

export const pending = (route) => ({ type: 'pending', route })
export const failed = (route, detail) => ({ type: 'failed', route, detail })
export const navigate = (path) => ({ type: 'Navigate', path })
export const focus = (id) => ({ type: 'Focus', id })
