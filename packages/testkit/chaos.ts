// Kills the server at seeded random moments while tasks make nested handoffs. Then lists what was
// lost, doubled, stuck or left running.
import { randomUUID } from 'node:crypto'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { git, isAlive, read, until } from './scratch.js'
import { startServer } from './server.js'

const TASKS_AT_ONCE = 4
const MAX_UPTIME_MS = 1200
const FINISHED = ['completed', 'failed', 'cancelled']

/** Each turn writes a file, signals that it has, and leaves a child process for Baton to end. */
const agent = async ({ fs, childProcess, env, turn, input, tool, signal, handOff, done }) => {
  const file = `${env.BATON_TASK_ID}_${env.BATON_HANDOFF_INDEX}_${turn}`
  fs.writeFileSync(file, file)
  signal(`wrote_${file}`)
  childProcess.spawn('sleep', ['600'], { detached: true, stdio: 'ignore' }).unref()
  const depth = Number(env.BATON_HANDOFF_INDEX)
  if (depth < 2) return input.includes('## link has finished') ? done() : handOff('link')
  return input.includes('A: Yes') ? done() : tool('ask_user', { questions: ['Go on?'] })
}

const seededRandom = (seed) => () =>
  (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32

const processesWith = (text) =>
  readdirSync('/proc').filter((pid) => {
    try {
      return (
        /^\d+$/.test(pid) &&
        isAlive(pid) &&
        readFileSync(`/proc/${pid}/environ`, 'latin1').includes(text)
      )
    } catch {
      return false
    }
  })

const eventTypeByAction = {
  start: 'agent_handoff_started',
  answers: 'answers_submitted',
  resume: 'task_resumed',
  merge: 'merged',
}

/** Does whatever each task is waiting for, as a patient user would. */
const simulatedUser = (server) => {
  const acknowledged = new Map()
  const open = new Set()
  let key = randomUUID()
  const nextAction = ({ status, merged, busy }) => {
    if (status.type === 'pending') return ['start', { agentName: 'link' }]
    if (status.type === 'awaiting_input') return ['answers', { answers: ['Yes'] }]
    if (status.reason === 'interrupted') return ['resume', {}]
    return status.type === 'completed' && !merged && !busy ? ['merge', {}] : null
  }
  const advanceTasks = async (addsTasks) => {
    if (addsTasks && open.size < TASKS_AT_ONCE) {
      const { body } = await server.send(
        'POST',
        '/tasks',
        { description: 'Chaos' },
        { 'idempotency-key': key },
      )
      key = randomUUID()
      acknowledged.set(body.id, [])
      open.add(body.id)
    }
    for (const id of open) {
      const task = await server.task(id)
      const action = nextAction(task)
      if (
        action &&
        (await server.send('POST', `/tasks/${id}/${action[0]}`, action[1])).status === 200
      )
        acknowledged.get(id).push(action[0])
      if (!action && !task.busy && FINISHED.includes(task.status.type)) open.delete(id)
    }
  }
  return { acknowledged, open, advanceTasks }
}

const findHarm = async (server, acknowledged) => {
  const harm = {
    requestsLost: [],
    handoffsDoubled: [],
    tasksStuck: [],
    filesLost: [],
    processesLeft: [],
  }
  for (const [id, actions] of acknowledged) {
    const { status, body: task } = await server.send('GET', `/tasks/${id}`)
    if (status !== 200) {
      harm.requestsLost.push(id)
      continue
    }
    const history = await server.history(id)
    const count = (type) => history.filter(({ eventType }) => eventType === type).length
    for (const [action, type] of Object.entries(eventTypeByAction))
      if (count(type) < actions.filter((it) => it === action).length)
        harm.requestsLost.push(`${id} ${action}`)
    if (
      Math.max(task.agentChain.length, count('agent_handoff_completed')) > 3 ||
      count('merged') > 1
    )
      harm.handoffsDoubled.push(id)
    if (task.status.type !== 'completed' || !task.merged)
      harm.tasksStuck.push(`${id} ${JSON.stringify(task.status)}`)
  }
  const inMain = new Set(git(server.repo, 'ls-tree', '--name-only', 'main').split('\n'))
  for (const [, file] of readdirSync(server.signals).map((name) => /^wrote_(.*)/.exec(name) ?? []))
    if (
      file &&
      !(inMain.has(file) && existsSync(join(server.repo, file)) && read(server.repo, file) === file)
    )
      harm.filesLost.push(file)
  harm.processesLeft = processesWith(`SIGNALS=${server.signals}`).filter(
    (pid) => Number(pid) !== server.run.child.pid,
  )
  return harm
}

export const chaos = async ({ kills, seed, onKill = () => {} }) => {
  const random = seededRandom(seed)
  const server = await startServer({ agents: { link: agent } })
  const { acknowledged, open, advanceTasks } = simulatedUser(server)
  for (let done = 1; done <= kills; done++) {
    let isUp = true
    const killed = sleep(random() * MAX_UPTIME_MS).then(
      () => ((isUp = false), server.run.stop('SIGKILL')),
    )
    while (isUp)
      await advanceTasks(true).then(
        () => sleep(10),
        (error) => isUp && Promise.reject(error),
      )
    await killed
    await server.boot()
    onKill(done)
  }
  // A task that has not ended when this wait times out is counted as stuck.
  await until(async () => (await advanceTasks(false), open.size === 0)).catch(() => {})
  const tasks = await server.all('/tasks')
  const restarts = (await Promise.all(tasks.map(({ id }) => server.history(id))))
    .flat()
    .filter(({ eventType }) => eventType === 'turn_repeated')
  const harm = await findHarm(server, acknowledged)
  git(server.repo, 'fsck', '--strict', '--no-dangling')
  await server.run.stop()
  return {
    harm,
    work: {
      kills,
      tasks: tasks.length,
      requests: acknowledged.size + [...acknowledged.values()].flat().length,
      turnsRestarted: restarts.length,
    },
  }
}
