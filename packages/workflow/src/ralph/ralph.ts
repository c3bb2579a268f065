// The Ralph loop: decompose, build, check, review, and repeat until nothing is wrong.
import { agentNode, askNode, checkNode, defineWorkflow, taskLoopNode, toolNode } from '../index.js'
import type { NodeDefinition } from '../index.js'
import * as prompts from './prompts.js'
import { Config, Decomposition, Review, type State } from './state.js'

const DEFAULT_ROUNDS = 5

const taskDecomposition: NodeDefinition<State> = agentNode({
  id: 'taskDecomposition',
  phaseName: 'Task Decomposition',
  phaseIcon: '📋',
  agent: 'planner',
  prompt: ({ prompt }) => prompts.decomposition(prompt),
  output: Decomposition,
  outputMapper: ({ tasks }, { config, emit }) => {
    const content =
      'The repository is not trusted, so the check in .baton/config.json will not run.'
    if (config === null) emit({ type: 'error', content })
    const { check = null, maxRounds } = Config.is(config) ? config : {}
    const stateUpdate = { items: tasks, check, maxRounds: maxRounds ?? DEFAULT_ROUNDS }
    return { stateUpdate, message: `Decomposed into ${tasks.length} tasks.` }
  },
})

const taskLoop: NodeDefinition<State> = taskLoopNode({
  id: 'taskLoop',
  phaseName: 'Implementation',
  phaseIcon: '🔨',
  items: ({ state }) => state.items,
  parallel: ({ config }) => config?.parallel === true,
  run: async (item, { runAgent, prompt: task, state }) => {
    const prompt = prompts.implementation(task, item, state)
    const { report, changedFiles } = await runAgent({ agent: 'developer', prompt })
    if (!report || report.status === 'complete') return changedFiles
    const reason = report.blockedReason ?? report.summary
    throw new Error(`"${item.title}" is ${report.status}: ${reason}`)
  },
  outputMapper: (results, { state }) => {
    const done = results.filter(({ result }) => result).map(({ item }) => item.title)
    const verdict = done.length > 0 ? 'fine' : 'unchanged'
    return { stateUpdate: { round: state.round + 1, done, verdict } }
  },
})

const check: NodeDefinition<State> = checkNode({
  id: 'check',
  phaseName: 'Check',
  phaseIcon: '🧪',
  command: ({ state }) => state.check ?? [],
  outputMapper: ({ passed, output }, { state }) => {
    const title = `Make the check pass: ${[state.check].flat().join(' ')}`
    const description = `Fix the cause, and do not weaken the check. Its output ends:\n\n${output}`
    const items = [{ id: 'check', title, description }]
    return passed ? {} : { stateUpdate: { verdict: 'faulty', items } }
  },
})

const review: NodeDefinition<State> = agentNode({
  id: 'review',
  phaseName: 'Code Review',
  phaseIcon: '🔍',
  agent: 'reviewer',
  prompt: ({ prompt }) => prompts.review(prompt),
  output: Review,
  outputMapper: ({ findings }, { emit }) => {
    for (const { severity, title } of findings)
      emit({ type: 'progress', content: `${severity}: ${title}` })
    const serious = findings.filter(({ severity }) => severity === 'serious')
    const items = serious.map(({ title, detail }, at) => ({
      id: `finding-${at + 1}`,
      title,
      description: detail,
    }))
    const verdict = items.length > 0 ? 'faulty' : 'fine'
    return { stateUpdate: { items, verdict }, message: 'Review completed.' }
  },
})

const askUser: NodeDefinition<State> = askNode({
  id: 'askUser',
  phaseName: 'Your Decision',
  phaseIcon: '✋',
  question: ({ state: { round, verdict, items } }) =>
    `${verdict === 'unchanged' ? `Round ${round} changed no file.` : `Ralph has reached its round limit (${round}).`} ` +
    `Still open: ${items.map(({ title }) => title).join('; ')}.\n\n` +
    'Reply "done" to accept the work as it is, "continue" for another round, or say what to do differently.',
  outputMapper: (answer, { state }) => {
    if (/^\W*(done|accept|stop|finish|no)\W*$/i.test(answer))
      return { stateUpdate: { verdict: 'fine' }, message: 'You accepted the work as it is.' }
    const isPlainYes = /^\W*(continue|yes|go on)?\W*$/i.test(answer)
    const advice = isPlainYes ? '' : `\n\nThe user says: ${answer}`
    const items = state.items.map((it) => ({ ...it, description: (it.description ?? '') + advice }))
    return { stateUpdate: { items, verdict: 'faulty' }, message: 'Going round again.' }
  },
})

const complete: NodeDefinition<State> = toolNode({
  id: 'complete',
  phaseName: 'Workflow',
  phaseIcon: '✓',
  execute: () => ({ message: 'Ralph workflow completed.' }),
})

const isFine = ({ verdict }: State): boolean => verdict === 'fine'
const needsAnotherRound = (state: State): boolean => !isFine(state) && state.round < state.maxRounds
const isAtLimit = (state: State): boolean => !isFine(state) && state.round >= state.maxRounds

export default defineWorkflow<State>({
  name: 'ralph',
  description:
    'Breaks the task into items, builds each with a fresh agent, runs the check and has it reviewed, until nothing is wrong.',
  roles: { planner: 'planner', developer: 'developer', reviewer: 'reviewer' },
  initialState: {
    items: [],
    done: [],
    round: 0,
    maxRounds: DEFAULT_ROUNDS,
    check: null,
    verdict: 'fine',
  },
  resolver: 'developer',
  reducers: { done: (earlier, more) => [...earlier, ...more] },
  nodes: [taskDecomposition, taskLoop, check, review, askUser, complete],
  edges: [
    { from: 'taskDecomposition', to: 'taskLoop' },
    { from: 'taskLoop', to: 'check', when: (state) => isFine(state) && state.check !== null },
    { from: 'taskLoop', to: 'review', when: (state) => isFine(state) && state.check === null },
    { from: 'taskLoop', to: 'askUser', when: (state) => !isFine(state) },
    { from: 'check', to: 'review', when: isFine },
    { from: 'review', to: 'complete', when: isFine },
    ...['check', 'review'].flatMap((from) => [
      { from, to: 'taskLoop', when: needsAnotherRound },
      { from, to: 'askUser', when: isAtLimit },
    ]),
    { from: 'askUser', to: 'complete', when: isFine },
    { from: 'askUser', to: 'taskLoop', when: (state) => !isFine(state) },
  ],
})
