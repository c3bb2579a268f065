// Kills the server at seeded random moments while tasks make nested handoffs and merge or land, and
// a chat is steered and rewound. Then lists what was lost, doubled, stuck, broken or left running.
import { randomUUID } from 'node:crypto'
import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { chatScript, chattingUser } from './chaos-chat.js'
import { startModel } from './model.js'
import { cleanEnvironment } from './programs.js'
import { git, isAlive, makeRepo, read, until } from './scratch.js'
import { startServer } from './server.js'

const TASKS_AT_ONCE = 4
const FINISHED = ['completed', 'failed', 'cancelled']

/** No two tasks may claim one number. Those that begin together do, so they pass alone and fail together. */
const CHECK = 'test -z "$(cat claims/* | sort | uniq -d)"'

/** Each turn writes a file, signals that it has, and leaves a child process for Baton to end. */
const agent = async ({ fs, childProcess, env, turn, input, tool, signal, handOff, done }) => {
  const file = `${env.BATON_TASK_ID}_${env.BATON_HANDOFF_INDEX}_${turn}`
  fs.writeFileSync(file, file)
  signal(`wrote_${file}`)
  childProcess.spawn('sleep', ['600'], { detached: true, stdio: 'ignore' }).unref()
  const depth = Number(env.BATON_HANDOFF_INDEX)
  const claim = `claims/${env.BATON_TASK_ID}`
  if (depth > 2) return (fs.writeFileSync(claim, `${env.BATON_TASK_ID}\n`), done())
  if (input.startsWith('Land') && !fs.existsSync(claim))
    fs.writeFileSync(claim, `${fs.readdirSync('claims').length}\n`)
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
  land: 'landing_queued',
}

/** Does whatever each task is waiting for, as a patient user would. */
const simulatedUser = (server) => {
  const acknowledged = new Map()
  const open = new Set()
  let key = randomUUID()
  const nextAction = ({ id, description, status, merged, busy, landing }) => {
    if (status.type === 'pending') return ['start', { agentName: 'link' }]
    if (status.type === 'awaiting_input') return ['answers', { answers: ['Yes'] }]
    if (status.reason === 'interrupted') return ['resume', {}]
    if (status.type !== 'completed' || merged || busy || landing) return null
    return [description === 'Land' ? 'land' : 'merge', { message: id }]
  }
  const advanceTasks = async (addsTasks) => {
    if (addsTasks && open.size < TASKS_AT_ONCE) {
      const { body } = await server.send(
        'POST',
        '/tasks',
        { description: acknowledged.size % 4 === 3 ? 'Merge' : 'Land' },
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
    landedTwice: [],
    redCommits: [],
  }
  const commits = git(server.repo, 'log', '--format=%H %s', 'main')
    .split('\n')
    .map((line) => line.split(' '))
  for (const [commit] of commits) {
    const claims = git(server.repo, 'grep', '-h', '', commit, '--', 'claims').split('\n')
    if (new Set(claims).size < claims.length) harm.redCommits.push(commit)
    // Without a pause, this process would not see the server close an idle connection, and would use it again.
    await sleep(1)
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
    // One repair makes a claim that no other task has.
    const handoffs = 3 + Math.min(1, count('repair_started'))
    if (Math.max(task.agentChain.length, count('agent_handoff_completed')) > handoffs)
      harm.handoffsDoubled.push(id)
    if (count('merged') > 1 || commits.filter(([, subject]) => subject === id).length > 1)
      harm.landedTwice.push(id)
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
  const others = () =>
    processesWith(`SIGNALS=${server.signals}`).filter((pid) => Number(pid) !== server.run.child.pid)
  // The program of a chat that has just been cancelled may still be ending.
  await until(() => others().length === 0).catch(() => {})
  harm.processesLeft = others()
  return harm
}

export const chaos = async ({ kills, seed, uptimeMs = 1500, onKill = () => {} }) => {
  const random = seededRandom(seed)
  const repo = makeRepo({
    'claims/first': '0\n',
    '.baton/config.json': JSON.stringify({ check: CHECK }),
  })
  const model = await startModel(chatScript)
  const agents = { link: agent, claude: { provider: 'claude-code' } }
  const server = await startServer({ repo, agents, env: cleanEnvironment(['claude'], model.url) })
  const chats = chattingUser(server)
  const { acknowledged, open, advanceTasks } = simulatedUser(server)
  const advance = async (addsTasks) => {
    await chats.advance(addsTasks)
    await advanceTasks(addsTasks)
  }
  for (let done = 1; done <= kills; done++) {
    let isUp = true
    const killed = sleep(random() * uptimeMs).then(
      () => ((isUp = false), server.run.stop('SIGKILL')),
    )
    while (isUp)
      await advance(true).then(
        () => sleep(10),
        (error) => isUp && Promise.reject(error),
      )
    await killed
    await server.boot()
    onKill(done)
  }
  // A task that has not ended when this wait times out is counted as stuck.
  await until(async () => (await advance(false), open.size === 0 && chats.isOver())).catch(() => {})
  const tasks = await server.all('/tasks')
  const events = (await Promise.all(tasks.map(({ id }) => server.history(id)))).flat()
  const count = (type) => events.filter(({ eventType }) => eventType === type).length
  const harm = { ...(await findHarm(server, acknowledged)), ...(await chats.findHarm()) }
  if (!chats.isOver()) harm.tasksStuck.push([...chats.done.keys()].at(-1))
  git(server.repo, 'fsck', '--strict', '--no-dangling')
  await server.run.stop()
  model.stop()
  return {
    harm,
    work: {
      kills,
      tasks: tasks.length,
      requests:
        acknowledged.size +
        [...acknowledged.values()].flat().length +
        [...chats.done.values()].reduce((sum, steps) => sum + steps + 1, 0),
      turnsRestarted: count('turn_repeated'),
      landings: count('landing_landed'),
      steers: count('message_delivered'),
      rewinds: count('rewound'),
      repairs: count('repair_started'),
    },
  }
}
