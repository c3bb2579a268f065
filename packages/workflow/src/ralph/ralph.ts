// The Ralph loop: decompose, build, check, review, and repeat until nothing is wrong.
import { agentNode, checkNode, defineWorkflow, taskLoopNode, toolNode } from '../index.js'
import type { NodeContext, NodeDefinition } from '../index.js'
import {
  choices,
  decisionIn,
  question,
  questionAgain,
  stillOpen,
  type Decision,
} from './decision.js'
import * as prompts from './prompts.js'
import { Config, Decomposition, Review, type State } from './state.js'

const DEFAULT_ROUNDS = 5
const UNTRUSTED = 'The repository is not trusted, so the check in .baton/config.json is skipped.'

const counted = (items: readonly unknown[], noun: string): string =>
  `${items.length} ${noun}${items.length === 1 ? '' : 's'}`

const taskDecomposition: NodeDefinition<State> = agentNode({
  id: 'taskDecomposition',
  phaseName: 'Task Decomposition',
  phaseIcon: '📋',
  agent: 'planner',
  prompt: ({ prompt }) => prompts.decomposition(prompt),
  output: Decomposition,
  outputMapper: ({ tasks }, { config, emit }) => {
    if (config === null) emit({ type: 'error', content: UNTRUSTED })
    const { check = null, maxRounds } = Config.is(config) ? config : {}
    const stateUpdate = { items: tasks, check, maxRounds: maxRounds ?? DEFAULT_ROUNDS }
    return { stateUpdate, message: `Decomposed into ${counted(tasks, 'task')}.` }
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
    return {
      stateUpdate: passed ? { checkFails: false } : { checkFails: true, verdict: 'faulty', items },
    }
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
    const titles = serious.map(({ title }) => title).join('; ')
    const warning =
      serious.length > 0 ? `The review has ${counted(serious, 'serious finding')}: ${titles}` : null
    return { stateUpdate: { items, verdict }, message: 'Review completed.', warning }
  },
})

const askUntilClear = async (
  context: NodeContext<State>,
  text: string,
): Promise<Exclude<Decision, { type: 'unsure' }>> => {
  const [reply = ''] = await context.ask([text], [choices])
  const decision = decisionIn(reply)
  return decision.type === 'unsure'
    ? askUntilClear(context, questionAgain(context.state))
    : decision
}

const askUser: NodeDefinition<State> = {
  id: 'askUser',
  type: 'ask',
  phaseName: 'Your Decision',
  phaseIcon: '✋',
  execute: async (context) => {
    const { state } = context
    const decision = await askUntilClear(context, question(state))
    if (decision.type === 'accept') {
      const message = 'You accepted the work as it is.'
      return {
        stateUpdate: { verdict: 'fine' },
        message,
        warning: `${message} ${stillOpen(state)}`,
      }
    }
    const advice = decision.advice === null ? '' : `\n\nThe user says: ${decision.advice}`
    const items = state.items.map((it) => ({ ...it, description: (it.description ?? '') + advice }))
    return { stateUpdate: { items, verdict: 'faulty' }, message: 'Going round again.' }
  },
}

const complete: NodeDefinition<State> = toolNode({
  id: 'complete',
  phaseName: 'Workflow',
  phaseIcon: '✓',
  execute: ({ config }) => ({
    message: 'Ralph workflow completed.',
    warning: config === null ? UNTRUSTED : null,
  }),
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
    checkFails: false,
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
