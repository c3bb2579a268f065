// The IR as a workflow that Baton runs.
import {
  defineWorkflow,
  toolNode,
  type NodeContext,
  type NodeDefinition,
  type Workflow,
} from '@baton/workflow'
import { oneLine } from '../ir/prose.js'
import {
  flatten,
  scopesOf,
  type Block,
  type Document,
  type ShutdownNode,
  type TaskNode,
  type TeammateNode,
} from '../ir/types.js'
import type { WorkerRef } from '../references.js'
import { clip } from '@baton/shared/internal'
import { runToEnd } from '@baton/workflow/internal'

interface State {
  /** By node id. */
  readonly outputs: Readonly<Record<string, string>>
}

/** The blockers' outputs together, kept well inside every program's limit on a prompt. */
const RESULTS_CHARS = 600_000
const START = 'start'
const NO_OWNER = 'default agent'

const builtInFor = new Map([
  ['general-purpose', 'developer'],
  ['Bash', 'developer'],
  ['Explore', 'explorer'],
  ['Plan', 'planner'],
])

interface Job {
  readonly block: Block
  readonly id: string
  readonly title: string
  readonly worker: WorkerRef | null
  readonly model: string | null
  /** The author's own words, in which `$ARGUMENTS` stands for the task's description. */
  readonly text: string
  readonly blockers: readonly { readonly id: string; readonly title: string }[]
}

const taskJob = (
  all: readonly TaskNode[],
  node: TaskNode,
  members: readonly TeammateNode[],
): Job => {
  const idOf = (task: TaskNode['task']): string =>
    `task-${all.findIndex((it) => it.task === task) + 1}`
  const member = members.find(({ worker }) => worker === node.owner)
  return {
    block: node,
    id: idOf(node.task),
    title: node.task.subject,
    worker: node.owner,
    model: member?.model ?? node.owner?.model ?? null,
    text: member
      ? `${member.prompt}\n\n## Your task: ${oneLine(node.task.subject)}\n\n${node.prompt}`
      : node.prompt,
    blockers: node.blockedBy.map((task) => ({ id: idOf(task), title: task.subject })),
  }
}

const work = async (job: Job, agent: string, context: NodeContext<State>): Promise<string> => {
  const { state, description } = context
  const charsEach = Math.floor(RESULTS_CHARS / job.blockers.length)
  const results = job.blockers.map(
    ({ id, title }) =>
      `## The result of "${oneLine(title)}"\n\n${clip(state.outputs[id] ?? '', charsEach)}`,
  )
  // A composed prompt begins with the description, and agents have all of it in their instructions.
  const own = context.prompt.startsWith(description)
    ? []
    : [`## From the user\n\n${context.prompt}`]
  const prompt = [
    job.text.replaceAll('$ARGUMENTS', () => description) || job.title,
    ...own,
    ...results,
  ].join('\n\n')
  const { output, report } = await runToEnd(context, {
    agent,
    prompt,
    model: job.model ?? undefined,
  })
  return [report && !output.includes(report.summary) && `Its report: ${report.summary}`, output]
    .filter(Boolean)
    .join('\n\n')
}

const jobNode = (job: Job, role: string): NodeDefinition<State> => ({
  id: job.id,
  type: 'agent',
  phaseName: oneLine(job.title),
  execute: async (context) => ({
    stateUpdate: { outputs: { [job.id]: await work(job, role, context) } },
  }),
})

/** No process outlives its handoff, so there is nothing left to stop. */
const closingNode = (id: string, { title, reason }: ShutdownNode): NodeDefinition<State> =>
  toolNode({
    id,
    phaseName: oneLine(title) || 'Shutdown',
    phaseIcon: '✓',
    execute: () => ({ message: reason }),
  })

const ofType = <T extends Block['type']>(
  blocks: readonly Block[],
  type: T,
): readonly Extract<Block, { type: T }>[] =>
  blocks.filter((block): block is Extract<Block, { type: T }> => block.type === type)

export const toWorkflow = (
  { command, blocks, tasks }: Document,
  sourceName: string,
): Workflow<State> => {
  const scopes = scopesOf(blocks)
  const members = ofType(scopes.flat(), 'teammate')
  const jobsIn = (scope: readonly Block[]): readonly Job[] => [
    ...ofType(scope, 'teammate')
      .filter(({ worker }) => !tasks.some(({ owner }) => owner === worker))
      .map((it) => ({
        block: it,
        id: `teammate-${members.indexOf(it) + 1}`,
        title: it.worker.name,
        worker: it.worker,
        model: it.model,
        text: it.prompt,
        blockers: [],
      })),
    ...ofType(scope, 'task').map((node) =>
      taskJob(tasks, node, [...ofType(scope, 'teammate'), ...members]),
    ),
  ]
  const jobs = scopes.flatMap(jobsIn)
  if (jobs.length === 0)
    throw new Error('It has no TaskDef and no Teammate, so there is nothing to run')

  // Each worker is a role, so the user can recast it, and an unknown type is refused at the start.
  const workers = [...new Set(jobs.map(({ worker }) => worker))]
  const roleOf = (worker: WorkerRef | null): string => {
    const namesakes = workers.filter((other) => other?.name === worker?.name)
    return !worker
      ? NO_OWNER
      : namesakes.length > 1
        ? `${worker.name} ${namesakes.indexOf(worker) + 1}`
        : worker.name
  }
  const roles = workers.map((worker) => [
    roleOf(worker),
    worker ? (builtInFor.get(worker.type) ?? worker.type) : 'developer',
  ])

  // A ShutdownSequence closes its own Workflow, or everything when it stands outside them.
  const closings = scopes.flatMap((scope, at) =>
    ofType(scope, 'shutdown').map((node, n) => ({
      id: `shutdown-${at}-${n}`,
      node,
      after: at === 0 ? jobs : jobsIn(scope),
    })),
  )
  const lastOf = (among: readonly Job[]): readonly Job[] =>
    among.filter(({ id }) => !among.some(({ blockers }) => blockers.some((it) => it.id === id)))
  const into = (to: string, from: readonly { id: string }[]): { from: string; to: string }[] =>
    (from.length > 0 ? from : [{ id: START }]).map(({ id }) => ({ from: id, to }))
  const apart = flatten(
    flatten(blocks).filter((it) => command?.parallel || ('parallel' in it && it.parallel)),
  )
  const [only, ...others] = ofType(blocks, 'workflow')

  return defineWorkflow<State>({
    name: command?.name ?? (only && others.length === 0 ? only.name : sourceName),
    description: command?.description ?? only?.description ?? '',
    initialState: { outputs: {} },
    reducers: { outputs: (all, more) => ({ ...all, ...more }) },
    roles: Object.fromEntries(roles),
    parallel: jobs.filter(({ block }) => apart.includes(block)).map(({ id }) => id),
    nodes: [
      toolNode({ id: START, execute: () => undefined }),
      ...jobs.map((job) => jobNode(job, roleOf(job.worker))),
      ...closings.map(({ id, node }) => closingNode(id, node)),
    ],
    edges: [
      ...jobs.flatMap(({ id, blockers }) => into(id, blockers)),
      ...closings.flatMap(({ id, after }) => into(id, lastOf(after))),
    ],
  })
}
