// The part of the chaos run that talks to a real Claude Code: it steers, asks for a mistake, and rewinds that.
import { randomUUID } from 'node:crypto'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { call, say } from './model.js'

const run = (command) => call('Bash', { command })

export const chatScript = {
  heron: [run('sleep 0.3'), say('Begun.')],
  otter: [run('sleep 0.1'), say('Noted.')],
  lynx: [run('echo wrong > mistake.txt'), say('Made.')],
}

const STEERS = ['First otter', 'Second otter']
const MISTAKE = 'A mistake, lynx'

const isAtRest = ({ busy, pendingMessages }) => !busy && pendingMessages.length === 0
const mistakeIn = ({ agentChain }) => agentChain.findIndex(({ input }) => input.includes(MISTAKE))

/** Each gives the next request once the task is ready for it. */
const steps = [
  () => ['start', { agentName: 'claude', prompt: 'Begin, heron', unattended: true }],
  ...STEERS.map(
    (text) => (task) => task.agentChain[0]?.model && ['messages', { text, when: 'now' }],
  ),
  (task) => isAtRest(task) && ['messages', { text: MISTAKE }],
  (task) => isAtRest(task) && ['rewind', { handoffIndex: mistakeIn(task) }],
  () => ['cancel', {}],
]

/** Keeps one chat going. A request that got no answer is sent again with its key. */
export const chattingUser = (server) => {
  /** How many steps of each chat were acknowledged. */
  const done = new Map()
  let [id, key, unanswered] = [null, randomUUID(), null]

  const post = async (path, body) => {
    unanswered = [path, body]
    const reply = await server.send('POST', path, body, { 'idempotency-key': key })
    ;[key, unanswered] = [randomUUID(), null]
    if (reply.status >= 300) return
    id ??= reply.body.id
    done.set(id, (done.get(id) ?? -1) + 1)
    if (done.get(id) === steps.length) id = null
  }

  const advance = async (mayBegin) => {
    if (unanswered) return post(...unanswered)
    if (!id) return mayBegin && post('/tasks', { description: 'Chat' })
    const task = await server.task(id)
    if (task.status.reason === 'interrupted') return server.send('POST', `/tasks/${id}/resume`, {})
    const next = steps[done.get(id)](task)
    return next && post(`/tasks/${id}/${next[0]}`, next[1])
  }

  const findHarm = async () => {
    const harm = { messagesLost: [], messagesDoubled: [], rewindsWrong: [] }
    for (const chat of done.keys()) {
      const [task, history] = [await server.task(chat), await server.history(chat)]
      const given = task.agentChain.flatMap((it) => [it, ...it.followUps])
      for (const text of [...STEERS, MISTAKE]) {
        const sent = history.filter((it) => it.data.text === text).length
        // A turn that is repeated gets its request again.
        const told = given.filter(
          ({ input, reason }) => input.includes(text) && !['restart', 'rebuilt'].includes(reason),
        )
        if (!given.some(({ input }) => input.includes(text)))
          harm.messagesLost.push(`${chat} ${text}`)
        if (Math.max(sent, told.length) > 1) harm.messagesDoubled.push(`${chat} ${text}`)
      }
      const rewinds = history.filter(({ eventType }) => eventType === 'rewound').length
      if (rewinds !== 1 || existsSync(join(task.worktree, 'mistake.txt')))
        harm.rewindsWrong.push(chat)
    }
    return harm
  }

  return { advance, findHarm, isOver: () => !id && !unanswered, done }
}
