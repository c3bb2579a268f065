// Tells the pure core a story, one command a step, playing the runtime's part.
import {
  adoptedEntries,
  checkExport,
  decide,
  dueEffects,
  evolve,
  findOpenHandoff,
  foldTask,
  fork,
  forkableHandoff,
  FORMAT,
  importedEntries,
  inboxOf,
  latestPrompt,
  nextChoice,
  prefaceFor,
  rewindTarget,
  toEntries,
  toHistoryEvent,
  toTask,
  withChoice,
} from '@baton/domain'
import { noBudget, unknownUsage } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'

export const agent = (name, fields = {}) => ({
  name,
  description: '',
  instructions: `You are ${name}.`,
  provider: 'command',
  model: null,
  effort: null,
  tools: null,
  disallowedTools: null,
  command: ['true'],
  fallback: null,
  trusted: true,
  ...fields,
})

export const BEGINNING = Date.parse('2030-01-01T00:00:00Z')

const nowIn = ({ nowMs }) => new Date(nowMs).toISOString()
const historyOf = (entries) => entries.flatMap((entry) => toHistoryEvent(entry) ?? [])

const dueTurn = ({ state, chosenHandoff }) => {
  const isIt = ({ type, handoffIndex }) =>
    type === 'RunTurn' && handoffIndex === (chosenHandoff ?? handoffIndex)
  const { handoffIndex, attempt } = dueEffects(state).find(isIt) ?? {}
  return { handoffIndex, attempt }
}

/** A refusal is kept in `refusal` and changes nothing. */
export const send = (command) => (world) => {
  const now = nowIn(world)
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

/** Where several turns are due, takes these steps in the turn of one handoff. */
export const inHandoff =
  (chosenHandoff, ...all) =>
  (world) => ({
    ...steps(...all)({ ...world, chosenHandoff }),
    chosenHandoff: null,
  })

export const uses = (usage) => fromTurn({ type: 'NoteUsage', usage: { ...unknownUsage, ...usage } })

export const begin = uses({})
export const keepsSession = fromTurn({ type: 'NoteSession', session: 's1' })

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
export const stopped = end('', { type: 'stopped' })
export const failure = end('', { type: 'failed', error: 'It broke' })
export const limit = (fields = {}) =>
  end('', { type: 'quota', error: 'A limit', retryAt: null, fallback: null, ...fields })

export const wants = (detail, permissionId = 'p') =>
  fromTurn({ type: 'RequestPermission', permissionId, tool: 'Bash', detail })
export const decides = (decision, permissionId = 'p', reason = null) =>
  send({ type: 'DecidePermission', permissionId, decision, reason })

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
export const submitPlan = intend({ type: 'plan', plan: somePlan, parts: [] })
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
export const message = (text, name = 'lead', fields = {}) =>
  send({ type: 'SendMessage', text, recipient: E.right(agent(name)), ...fields })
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

export const attach = (filename) => send({ type: 'Attach', filename, size: 3 })

/** A commit's id, made of one hexadecimal digit. */
export const commit = (digit) => `${digit}`.repeat(40)

export const typed = (text, fields = {}) => message(text, 'lead', { typed: true, ...fields })
export const steer = (text, fields = {}) => message(text, 'lead', { when: 'now', ...fields })
export const interrupt = send({ type: 'Interrupt' })

/** The running program confirms every message that it has been offered. */
export const takesSteers = (world) =>
  steps(
    ...inboxOf(world.state, dueTurn(world), 0)
      .filter(({ type }) => type === 'steer')
      .map(({ seq }) => fromTurn({ type: 'NoteSteer', messageSeq: seq })),
  )(world)

export const asksInTurn = (...questions) =>
  fromTurn({
    type: 'AskInTurn',
    questionId: 'own',
    questions,
    options: questions.map(() => ({
      options: [{ label: 'Yes', description: '' }],
      multiple: false,
    })),
  })

/** A message with a provider, model or effort. */
export const messageWith =
  (asked, text, name = 'lead', fields = {}) =>
  (world) => {
    const choice = nextChoice(agent(name), world.state.choice, asked)
    const recipient = E.right(withChoice(agent(name), choice ?? world.state.choice))
    return message(text, name, { recipient, choice, ...fields })(world)
  }

/**
 * A turn of a program that keeps its conversation, with the steps `during` in it. A new conversation
 * or a copy is named after the handoff, as `s2`. The checkpoint is `after OUTPUT`.
 */
export const turn =
  (output, { during = [], files = null, ...fields } = {}) =>
  (world) => {
    const id = dueTurn(world)
    const { session, forkAt } = findOpenHandoff(world.state, id.handoffIndex) ?? {}
    return steps(
      send({ type: 'BeginTurn', ...id, snapshot: world.state.snapshot ?? commit(0), ranOn: null }),
      send({
        type: 'NoteSession',
        ...id,
        session: session && !forkAt ? session : `s${id.handoffIndex}`,
      }),
      ...during,
      send({
        type: 'EndTurn',
        ...id,
        output,
        ending: { type: 'finished', unsaid: null },
        usage: unknownUsage,
        snapshot: files ?? world.state.snapshot ?? commit(0),
        changed: null,
        checkpoint: `after ${output}`,
        ...fields,
      }),
    )(world)
  }

export const editsByHand =
  (snapshot, ...files) =>
  (world) =>
    send({
      type: 'NoteHandEdits',
      previous: world.state.snapshot ?? commit(0),
      snapshot,
      files,
      count: files.length,
    })(world)

export const rewindTo = (handoffIndex) => (world) => {
  const target = rewindTarget(world.state, handoffIndex)
  if (E.isLeft(target)) return { ...world, refusal: target.left }
  const operationSeq = world.state.seq + 1
  const [snapshot, kept] = [target.right ?? commit(0), world.state.snapshot ?? commit(0)]
  return steps(
    send({ type: 'RequestOperation', operation: { type: 'rewind', handoffIndex }, request: null }),
    send({ type: 'Rewind', operationSeq, handoffIndex, snapshot, kept, diffSize: null }),
    send({ type: 'EndOperation', operationSeq, refusal: null }),
  )(world)
}
export const undoRewind = rewindTo(null)

/** Each pair is what the user typed in a program's terminal, and its reply. */
const exchangesOf = (pairs) =>
  pairs.map(([input, output]) => ({ input, output, model: 'big', checkpoint: `after ${output}` }))

export const attachTerminal = (session = 's0') => send({ type: 'AttachTerminal', session })
export const detachTerminal = (pairs = [], files = null) =>
  send({ type: 'DetachTerminal', exchanges: exchangesOf(pairs), files })

export const recordWorktree = (fact) => send({ type: 'RecordWorktree', fact })
export const createWorktree = recordWorktree({
  type: 'WorktreeCreated',
  branch: 'baton/t',
  path: '/w',
  base: { branch: 'main', commit: commit(0), leftOut: { count: 0, files: [] }, behind: null },
  onWorkers: false,
})
export const openParallel = (side) =>
  recordWorktree({ type: 'SideOpened', side, parent: null, snapshot: commit(1) })

export const fromExecutor = (command) => (world) =>
  send({ executor: world.state.executor.attempt, ...command })(world)
export const beginExecutor = (world) =>
  send({ type: 'BeginExecutor', executor: world.state.executor.attempt + 1 })(world)
export const endExecutor = (how, error = null) => fromExecutor({ type: 'EndExecutor', how, error })
export const journal = (...records) => fromExecutor({ type: 'Journal', records })

/** Starts a workflow and its executor, and leaves it in step 0, whose phase is "Build". */
export const startWorkflow = (budget = null, prompt = null) =>
  steps(
    send({
      type: 'StartWorkflow',
      run: { name: 'flow', bundle: 'b', graph: { nodes: [], edges: [] }, cast: {}, config: null },
      prompt,
      budget,
      unattended: false,
    }),
    beginExecutor,
    journal({
      type: 'StepStarted',
      step: 0,
      parent: null,
      nodeId: 'build',
      phaseName: 'Build',
      phaseIcon: '',
    }),
  )
export const finishStep = journal({
  type: 'StepFinished',
  step: 0,
  update: {},
  next: [],
  signals: [],
  message: 'Built',
  warning: null,
})

/** Step 0 calls `runAgent`, in the parallel worktree `side` if one is named. */
export const runAgent = (name, side = null) =>
  fromExecutor({
    type: 'RequestAgent',
    request: {
      call: { step: 0, key: name },
      agent: agent(name),
      prompt: `Job for ${name}`,
      continues: null,
      side,
    },
  })

/** The story goes on from another record, or keeps the refusal. */
const withEntries = (world, result) =>
  E.isLeft(result)
    ? { ...world, refusal: result.left }
    : { ...world, entries: result.right, state: foldTask(result.right), refusal: null }

/** Changes the record as if it had been stored that way. */
export const rewrite = (change) => (world) => withEntries(world, E.right(change(world.entries)))

/** Makes the task from the conversation `original`, with the files `commit(1)`. */
export const adopt =
  (...pairs) =>
  (world) => {
    const files = { type: 'SnapshotTaken', side: null, snapshot: commit(1) }
    const beginning = [...world.entries.map(({ fact }) => fact), files]
    const adoption = {
      beginning,
      agent: agent('lead'),
      session: 'original',
      exchanges: exchangesOf(pairs),
    }
    return withEntries(world, adoptedEntries(adoption, nowIn(world)))
  }

export const forkAt =
  (index, fields = {}) =>
  (world) => {
    const { state, entries } = world
    const forked = E.flatMap(forkableHandoff(state, index), (handoff) => {
      const request = { id: 'fork', agent: handoff.agent, input: null, ...fields }
      return fork(state, entries, handoff, request, nowIn(world))
    })
    return withEntries(world, E.map((it) => it.entries)(forked))
  }

/** Exports the task and imports it. `edit` may change the file on its way. */
export const exportAndImport =
  ({ edit = () => null, agents = [] } = {}) =>
  (world) => {
    const { state, entries } = world
    const file = JSON.parse(
      JSON.stringify({
        format: FORMAT,
        task: toTask(state),
        history: historyOf(entries),
        facts: entries,
        activityCount: 0,
        activity: [],
        attachments: state.attachments.map(({ filename }) => ({ filename, base64: 'YWJj' })),
        snapshots: null,
      }),
    )
    edit(file)
    const arrive = (checked) =>
      importedEntries(checked, { id: 'copy', repo: '/elsewhere', agents }, nowIn(world))
    return withEntries(world, E.map(arrive)(checkExport(file)))
  }

/** What the program is asked in the turn that is due. */
const requestIn = (world) => {
  const handoff = findOpenHandoff(world.state, dueTurn(world).handoffIndex)
  if (!handoff) return null
  const { agent, session, forkAt, expandable, record } = handoff
  const [prompt, preface] = [latestPrompt(handoff), prefaceFor(world.state, handoff)]
  return {
    agent,
    session,
    forkAt,
    ...expandable,
    prompt,
    preface,
    instructions: record.instructions,
  }
}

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
    folder: null,
    partOf: null,
  }
  const created = { seq: 1, at: new Date(BEGINNING).toISOString(), fact }
  const world = steps(...all)({
    state: foldTask([created]),
    entries: [created],
    nowMs: BEGINNING,
  })
  const history = historyOf(world.entries)
  const task = toTask(world.state)
  return {
    ...world,
    task,
    history,
    chain: task.agentChain,
    status: task.status.reason ?? task.status.type,
    effects: dueEffects(world.state),
    request: requestIn(world),
    told: (type, key) => history.filter((it) => it.eventType === type).map((it) => it.data[key]),
  }
}
