// What must hold of a world, worked out from its logs and its repository. Each check gives sentences.
import { isDeepStrictEqual } from 'node:util'
import {
  evolveFromStart,
  findHandoff,
  isBusy,
  pendingMessages,
  retryReasons,
  taskStream,
} from '@baton/domain'
import { INJECTED } from './life.js'

const repeatedIn = (items) => [...new Set(items.filter((it, at) => items.indexOf(it) !== at))]
const factsOf = (entries, ...types) =>
  entries.flatMap(({ fact }) => (types.includes(fact.type) ? fact : []))
const marksIn = (text, kind) => [...new Set(text.match(new RegExp(`<${kind} \\w+>`, 'g')))]

function* handoffsHappenOnce(entries) {
  const opened = factsOf(entries, 'HandoffOpened')
  const jobs = opened.filter(
    ({ role, triedAgents }) => role === 'callee' && triedAgents.length === 0,
  )
  for (const job of repeatedIn(jobs.flatMap(({ news }) => marksIn(news, 'job'))))
    yield `${job} was handed off twice.`
  for (const type of ['HandoffOpened', 'HandoffClosed'])
    for (const index of repeatedIn(factsOf(entries, type).map((it) => it.handoffIndex)))
      yield `Handoff ${index} has two ${type}.`
}

/** The turn after one that was cut short, or taken over, gets its request again, which is no second delivery. */
const repeatsRequest = (fact) =>
  retryReasons.includes(fact.reason) ||
  fact.triedAgents?.length > 0 ||
  fact.news?.includes('You were working on this:')

function* messagesHappenOnce(entries, task) {
  const sent = factsOf(entries, 'MessageSent')
  for (const mark of repeatedIn(
    sent.flatMap(({ text }) => [...marksIn(text, 'message'), ...marksIn(text, 'finding')]),
  ))
    yield `${mark} was sent twice.`
  const deliveries = factsOf(entries, 'HandoffOpened', 'TurnQueued', 'SteerDelivered')
  const textOf = (fact) => [fact.news, fact.input, fact.instructions].join()
  const fresh = deliveries.filter(
    (it) => !repeatsRequest(it) && (it.input || it.delivered || it.steered),
  )
  for (const mark of repeatedIn(
    fresh.flatMap((it) => marksIn(it.input ?? (it.call ? it.instructions : it.news), 'message')),
  ))
    // Each fresh start gets the answers so far, and a chat's first message, which is its description.
    if (
      sent.some(({ text }) => text.includes(mark)) &&
      !factsOf(entries, 'TaskDescribed').some(({ description }) => description.includes(mark))
    )
      yield `${mark} was delivered twice.`
  const count = deliveries.reduce(
    (sum, it) => sum + (it.input ? 1 : it.delivered + (it.steered ?? 0)),
    0,
  )
  if (count > sent.length) yield `${sent.length} messages have had ${count} deliveries.`
  const withdrawn = factsOf(entries, 'MessagesWithdrawn').map(
    ({ messageSeq }) => entries[messageSeq - 1].fact.text,
  )
  const kept = [
    ...deliveries.map(textOf),
    ...withdrawn,
    ...pendingMessages(task).map(({ text }) => text),
    task.description,
  ].join()
  for (const mark of sent.flatMap(({ text }) => marksIn(text, 'message')))
    if (!kept.includes(mark))
      yield `${mark} was neither delivered nor withdrawn, and no longer waits.`
}

/** Counts what was spent by itself, and does not ask the rules. Only the minutes are taken from the state. */
function* budgetsHold(entries, states) {
  let [budget, tokens, costUsd, handoffs] = [{}, 0, 0, 0]
  for (const { seq, fact } of entries) {
    if (fact.type === 'TaskCreated' || fact.type === 'BudgetSet') budget = fact.budget
    if (fact.type === 'TurnEnded') {
      tokens += fact.usage.inputTokens + fact.usage.outputTokens
      costUsd += fact.usage.costUsd
    }
    const isSpent = (limit, used) => budget[limit] !== null && used >= budget[limit]
    if (fact.type === 'HandoffOpened' && !fact.inTerminal && isSpent('maxHandoffs', handoffs++))
      yield `Fact ${seq} opened a handoff past the budget.`
    const minutes = states[seq - 1].workedMs / 60_000
    // A turn in the program's own terminal is recorded afterwards.
    const isBatons =
      fact.type === 'TurnStarted' &&
      !findHandoff(states[seq - 1], fact.handoffIndex).record.inTerminal
    if (
      isBatons &&
      (isSpent('maxTokens', tokens) ||
        isSpent('maxCostUsd', costUsd) ||
        isSpent('maxMinutes', minutes))
    )
      yield `Fact ${seq} began a turn past the budget.`
  }
}

function* projectionsEqualFold({ rows }, task) {
  for (const [{ name, toRow }, state] of rows) {
    // The order of a JSON object's keys says nothing.
    const [stored, folded] = [state, task].map((it) =>
      toRow(it, 0).map((cell) => (cell[0] === '{' ? JSON.parse(cell) : cell)),
    )
    if (!isDeepStrictEqual(stored, folded))
      yield `The projection ${name} has ${JSON.stringify(stored)}, and the log gives ${JSON.stringify(folded)}.`
  }
}

function* landingsAreOnRecord(id, entries, { moves }) {
  const recorded = factsOf(entries, 'MergeEnded').flatMap(({ commit, error }) =>
    error ? [] : commit,
  )
  for (const commit of recorded)
    if (!moves.some((it) => it.commit === commit))
      yield `${commit} is on record as merged, and is not on the branch.`
  const own = moves.filter(({ taskId }) => taskId === id)
  for (const request of repeatedIn(own.map((it) => it.request)))
    yield `The request at fact ${request} moved the branch twice.`
  // Where git fails after a restart, Baton cannot learn that the move had been made.
  const unknown = factsOf(entries, 'MergeEnded').flatMap(({ commit, error }) =>
    error === INJECTED ? commit : [],
  )
  for (const { commit } of own)
    if (![...recorded, ...unknown].includes(commit))
      yield `${commit} is on the branch, and not on record as merged.`
}

function* schedulesFireOnce(id, entries, { disk }) {
  const fired = factsOf(entries, 'ScheduleFired')
  for (const time of repeatedIn(fired.flatMap(({ dueAt }) => dueAt ?? [])))
    yield `The run of ${time} fired twice.`
  const made = [...disk.streams, ...disk.deleted].filter(
    ([, it]) => it.entries[0].fact.partOf?.id === id && !it.task.forkedFrom && !it.task.imported,
  )
  const wanted = fired.filter(({ taskId }) => taskId)
  if (made.length !== wanted.length) yield `${wanted.length} runs have made ${made.length} tasks.`
}

function* checkStream(world, id, stream) {
  const { entries } = stream
  if (entries[0].fact.type === 'ScheduleSet') yield* schedulesFireOnce(id, entries, world)
  if (!stream.task) return
  const states = []
  for (const entry of entries) states.push(evolveFromStart(states.at(-1) ?? null, entry))
  yield* handoffsHappenOnce(entries)
  yield* messagesHappenOnce(entries, states.at(-1))
  yield* budgetsHold(entries, states)
  yield* projectionsEqualFold(stream, states.at(-1))
  yield* landingsAreOnRecord(id, entries, world.repo)
}

export function* checkRecord(world) {
  const { disk, repo, acknowledged } = world
  for (const [id, stream] of [...disk.streams, ...disk.deleted])
    for (const fault of checkStream(world, id, stream)) yield `${id}: ${fault}`
  for (const { id, command } of acknowledged) {
    const { entries } = disk.streams.get(id) ?? disk.deleted.get(id) ?? {}
    const isLost =
      !entries ||
      (command?.type === 'SendMessage' && !JSON.stringify(entries).includes(command.text))
    if (isLost) yield `${id}: an acknowledged request is lost: ${JSON.stringify(command)}.`
  }
  for (const { taskId, commit, dropped } of repo.moves)
    if (dropped.length > 0) yield `${taskId}: ${commit} took other work off the branch.`
  for (const { taskId, commit, isQueued } of repo.moves)
    if (isQueued && !repo.passed.has(commit))
      yield `${taskId}: the queue landed ${commit}, which never passed the check.`
}

/** The effects that only wait: for other tasks, for a red branch to be mended, or for the user to let a step's agent go on. */
const onlyWaits = {
  WatchDependencies: ({ dependencies }) => dependencies.some(({ state }) => state !== 'met'),
  WatchQueue: ({ landing }) => landing.attempt.hold?.reason === 'red_base',
  RunWorkflow: ({ status }) => ['budget', 'stopped', 'interrupted'].includes(status.reason),
}

export const isAtRest = (task) =>
  !['active', 'planning'].includes(task.status.type) &&
  taskStream.dueEffects(task).every(({ type }) => onlyWaits[type]?.(task))

export const restless = ({ disk }) =>
  [...disk.streams].flatMap(([id, it]) => ((it.task ? !isAtRest(it.task) : it.isBusy) ? id : []))

export const stillBusy = ({ disk }) =>
  [...disk.streams].flatMap(([id, it]) => ((it.task ? isBusy(it.task) : it.isBusy) ? id : []))
