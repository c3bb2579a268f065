// Agents' programs, and the workflow that calls them.
import { findOpenHandoff, findParallelWorktree, handoffForCall, inboxOf } from '@baton/domain'
import { endWithoutResult, isEventStream, latestSnapshot } from '@baton/domain'
import { runningHandoff, worktreeNameIn } from '@baton/domain'
import { agentNode, askNode, defineWorkflow, toolNode } from '@baton/workflow'
import { openJournal, runWorkflow } from '@baton/workflow/internal'
import { agent, somePlan } from '../story.js'
import { chance, newId, oneOf, sleep, upTo, weighted } from './clock.js'
import { newPiece, repaired } from './git.js'
import { must } from './life.js'

export const agents = {
  lead: agent('lead', { provider: 'claude-code' }),
  helper: agent('helper'),
  stream: agent('stream', { provider: 'event-stream' }),
}

export const baseAt = (commit) => ({
  branch: 'main',
  commit,
  leftOut: { count: 0, files: [] },
  behind: null,
})

const sizeOf = (work) => ({ count: work.length, additions: work.length, deletions: 0 })

const makeWorktree = async ({ world, life, tasks }, task, signal) => {
  if (task.worktree) return
  const base = await life.outside(signal, () => task.base ?? baseAt(world.repo.tip))
  const record = (fact) => tasks.execute(task.id, { type: 'RecordWorktree', fact })()
  await record({ type: 'WorktreeCreated', branch: task.id, path: task.id, base, onWorkers: false })
  await tasks.execute(task.id, { type: 'SetAutoCheck', enabled: chance(0.5) })()
  for (const stage of chance(0.1) ? ['started', 'finished'] : [])
    await record({ type: 'SetupNoted', command: 'setup', stage })
}

const intentOf = ({ role }) => {
  const report = (status) => ({
    type: 'report',
    report: { status, summary: 'S', blockedReason: null },
  })
  const intents = {
    none: null,
    done: role === 'planner' ? { type: 'plan', plan: somePlan, parts: [] } : report('complete'),
    failed: report(oneOf(['failed', 'blocked'])),
    handoff: { type: 'handoff', agent: agents.helper, prompt: `<job ${newId()}>` },
    ask: { type: 'ask', questions: ['Which?'] },
  }
  return intents[weighted({ none: 3, done: 12, failed: 1, handoff: 2, ask: 1 })]
}

const endingOf = () => {
  const type = weighted({ finished: 30, failed: 1, quota: 1, forgot: 1, spent: 0.3 })
  const fallback = chance(0.5) ? agents.helper : null
  return (
    {
      finished: { type, unsaid: null },
      failed: { type, error: 'It broke' },
      quota: { type, error: 'A limit', retryAt: null, fallback },
    }[type] ?? { type }
  )
}

/** What a program does between its start and its end. */
const act = async ({ life, tasks }, id, handoff, turn, signal) => {
  const tell = (command) => tasks.execute(id, { ...command, ...turn })()
  const isTold = (type, afterSeq) => (task) =>
    inboxOf(task, turn, afterSeq).some((it) => [type, 'stop'].includes(it.type))
  const ask = async (command, answer, withdrawal) => {
    const { right: asked } = await tell(command)
    if (!asked) return
    if (chance(0.2)) return tell({ ...command, type: withdrawal })
    await tasks.waitUntil(id, isTold(answer, asked.seq - 3), signal)()
  }
  const deeds = {
    work: () => life.outside(signal),
    session: () => tell({ type: 'NoteSession', session: `s${handoff.index}` }),
    model: () => tell({ type: 'NoteModel', model: 'big', effort: null }),
    silence: () => tell({ type: 'NoteSilence', since: new Date().toISOString() }),
    usage: () => tell({ type: 'NoteUsage', usage: usageOf() }),
    host: () => tell({ type: 'NoteHostReached', host: 'host.test', rule: { id: 'r', rule: 'R' } }),
    permission: () =>
      ask(
        { type: 'RequestPermission', permissionId: newId(), tool: 'Bash', detail: 'ls' },
        'permission_decided',
        'WithdrawPermission',
      ),
    question: () =>
      ask(
        { type: 'AskInTurn', questionId: newId(), questions: ['Now?'], options: [] },
        'answered',
        'WithdrawQuestion',
      ),
  }
  const odds = {
    work: 6,
    session: 5,
    model: 1,
    silence: 1,
    usage: 2,
    host: 1,
    permission: 1,
    question: 1,
  }
  for (let left = upTo(3); left > 0 && !signal.aborted; left--) await deeds[weighted(odds)]()

  if (isEventStream(handoff.agent)) {
    const node = { id: 'n', name: 'Node' }
    await tell({ type: 'NoteGraph', nodes: [node] })
    const { right } = await tell({
      type: 'StartNode',
      node,
      input: '',
      parentIndex: null,
      canBeEntry: true,
    })
    const stop = { output: '', error: null, reportedByProgram: true }
    if (right && chance(0.8))
      await tell({ type: 'StopNode', nodeIndex: right.handoffCount - 1, ...stop })
  }
  await life.outside(signal)
  for (const { type, seq } of inboxOf(await must(tasks.read(id)), turn, 0))
    if (type === 'steer' && chance(0.7)) await tell({ type: 'NoteSteer', messageSeq: seq })
  const intent = intentOf(handoff)
  if (intent) await tell({ type: 'RecordIntent', intent })
}

const usageOf = () => ({
  inputTokens: 100,
  cachedInputTokens: 0,
  outputTokens: upTo(50),
  costUsd: 0.25,
})

export const runTurn =
  (server) =>
  async ({ state, effect, signal, deliver }) => {
    const { world, life, tasks } = server
    const { repo } = world
    const turn = { handoffIndex: effect.handoffIndex, attempt: effect.attempt }
    if (runningHandoff(state, effect))
      return deliver({ type: 'EndTurn', ...turn, ...endWithoutResult({ type: 'crashed' }) })

    await makeWorktree(server, state, signal)
    const task = await must(tasks.read(state.id))
    const side = findOpenHandoff(task, turn.handoffIndex)?.worktree ?? null
    const recorded = latestSnapshot(task, side)
    const before = await life.outside(signal, () => recorded ?? repo.commit([]))
    const isOnWorker = recorded && chance(0.1)
    if (isOnWorker)
      await tasks.execute(task.id, { type: 'NotePlacement', ...turn, detail: 'None yet.' })()
    const begin = isOnWorker
      ? { type: 'ClaimTurn', worker: 'worker', claim: newId() }
      : { type: 'BeginTurn', snapshot: before, ranOn: null }
    const handoff = findOpenHandoff(
      await must(tasks.execute(task.id, { ...begin, ...turn })),
      turn.handoffIndex,
    )

    const endProgram = server.startProgram(task.id, side, turn)
    const ending = await act(server, task.id, handoff, turn, signal).then(
      () => (signal.aborted ? { type: 'stopped' } : endingOf()),
      (thrown) => {
        if (thrown instanceof Error) throw thrown
        return signal.aborted ? { type: 'stopped' } : { type: 'failed', error: thrown.detail }
      },
    )
    endProgram()
    const mends = task.landing?.stage === 'repairing' && chance(0.8)
    const work = [...(mends ? repaired(repo.workIn(before)) : repo.workIn(before)), newPiece()]
    return deliver({
      type: 'EndTurn',
      ...turn,
      ending,
      output: chance(0.1) ? 'Like this?' : 'A reply.',
      usage: usageOf(),
      snapshot: repo.commit(work),
      changed: { ...sizeOf(['one']), files: [] },
      diffSize: sizeOf(work),
      checkpoint: newId(),
    })
  }

const callHelper = (context) => context.runAgent({ agent: 'helper', prompt: 'A part' })

const workflow = defineWorkflow({
  name: 'flow',
  initialState: {},
  nodes: [
    agentNode({ id: 'build', phaseName: 'Build', agent: 'helper', prompt: 'Build' }),
    toolNode({
      id: 'both',
      execute: async ({ inParallel }) =>
        void (await inParallel(['a', 'b'].map((key) => ({ key, work: callHelper })))),
    }),
    askNode({ id: 'ask', question: () => 'Go on?' }),
  ],
})

export const workflowRun = {
  name: 'flow',
  bundle: 'b',
  graph: { nodes: [], edges: [] },
  cast: {},
  config: null,
}

/** Gives the real executor its ports. A refusal or a fault ends the executor, as it would its process. */
const portsOf = (
  { world: { repo }, life, tasks },
  { id, workflow: run, executor },
  signal,
  end,
) => {
  const orEnd = (work) => work.catch((thrown) => (end(thrown), new Promise(() => {})))
  const execute = (command) =>
    orEnd(must(tasks.execute(id, { ...command, executor: executor.attempt })))
  return {
    commit: async (records) => void (await execute({ type: 'Journal', records })),
    emit: () => {},
    runAgent: async (step, key, { prompt, continues = null }, worktree) => {
      const [call, side] = [{ step, key }, worktree && worktreeNameIn(run, worktree)]
      await execute({
        type: 'RequestAgent',
        request: { call, agent: agents.helper, prompt, continues, side },
      })
      const hasClosed = (task) => Boolean(handoffForCall(task, call)?.record.outcome)
      const { index, record } = handoffForCall(
        await orEnd(must(tasks.waitUntil(id, hasClosed, signal))),
        call,
      )
      if (record.outcome !== 'finished') throw new Error('The agent did not finish.')
      return {
        handoffIndex: index,
        output: record.output,
        report: record.completionReport,
        changedFiles: true,
      }
    },
    parallelWorktree: async (action, name) => {
      await orEnd(life.outside(signal))
      const [task, side] = [await orEnd(must(tasks.read(id))), worktreeNameIn(run, name)]
      const own = findParallelWorktree(task, side)
      const snapshot = repo.commit([
        ...new Set([task.snapshot, own?.snapshot].flatMap(repo.workIn)),
      ])
      const fact =
        action === 'open'
          ? !own && { type: 'SideOpened', side, parent: null, snapshot }
          : action === 'merge' &&
            own?.conflicts === null && {
              type: 'SideMerged',
              side,
              snapshot,
              conflicts: [],
              diffSize: null,
            }
      if (fact) await execute({ type: 'RecordWorktree', fact })
      return { cwd: side, conflicts: [] }
    },
  }
}

export const runExecutor =
  (server) =>
  async ({ state: { id }, effect, signal, deliver }) => {
    const { tasks } = server
    const ended = { type: 'EndExecutor', executor: effect.attempt, error: null }
    if (effect.hasBegun) return deliver({ ...ended, how: 'crashed' })
    const task = await must(tasks.execute(id, { type: 'BeginExecutor', executor: effect.attempt }))
    const over = new AbortController()
    const execute = async (end) => {
      await makeWorktree(server, task, signal)
      const entries = await must(tasks.readEntries(id, task.workflow.seq))
      const past = entries.flatMap(({ fact }) => (fact.type === 'Journaled' ? fact.record : []))
      const { commit, ...ports } = portsOf(server, task, over.signal, end)
      const journal = openJournal(past, commit)
      const options = { id, prompt: '', description: '', config: null, cwd: '', journal, ports }
      for await (const { status } of runWorkflow(workflow, {}, { ...options, signal: over.signal }))
        if (status !== 'running') return
    }
    const failure = await new Promise((end) => {
      if (signal.aborted) return end()
      signal.addEventListener('abort', () => end())
      execute(end).then(() => end(), end)
    })
    over.abort()
    if (failure instanceof Error) throw failure
    await sleep(upTo(20))
    return deliver(
      signal.aborted
        ? { ...ended, how: 'stopped' }
        : { ...ended, how: 'idle', error: failure?.detail ?? null },
    )
  }
