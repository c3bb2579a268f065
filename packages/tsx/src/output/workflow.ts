// Turns the IR into a workflow that Baton runs.
import { clip } from '@baton/shared/internal'
import { toolNode } from '@baton/workflow'
import type { Edge, NodeContext, NodeDefinition, Workflow } from '@baton/workflow'
import { runAgentOrFail } from '@baton/workflow/internal'
import * as E from 'fp-ts/lib/Either.js'
import type { TaskRef, WorkerRef } from '../elements/references.js'
import { oneLine } from '../ir/prose.js'
import { flatten, scopesOf, taskId } from '../ir/types.js'
import type { Block, Document, ShutdownNode, TaskNode, TeammateNode } from '../ir/types.js'

interface State {
  /** By node id. */
  readonly outputs: Readonly<Record<string, string>>
}

/** The most that a task is given of its blockers' outputs. Every program takes a prompt this long. */
const RESULTS_CHARS = 600_000
const START = 'start'
const NO_OWNER = 'default agent'

const builtInAgents = new Map([
  ['general-purpose', 'developer'],
  ['Bash', 'developer'],
  ['Explore', 'explorer'],
  ['Plan', 'planner'],
])

const agentOf = (worker: WorkerRef | null): string =>
  worker ? (builtInAgents.get(worker.type) ?? worker.type) : 'developer'

/** A handoff to make: a TaskDef, or a Teammate that owns no task. */
interface Job {
  readonly block: Block
  readonly id: string
  readonly title: string
  readonly worker: WorkerRef | null
  readonly model: string | null
  /** The author's prompt, in which `$ARGUMENTS` stands for the task's description. */
  readonly prompt: string
  readonly blockers: readonly Blocker[]
}

type Blocker = Pick<Job, 'id' | 'title'>

const jobsIn = ({ blocks, tasks }: Document, scope: readonly Block[]): readonly Job[] => {
  const ownMembers = scope.filter((it) => it.type === 'teammate')
  const allMembers = scopesOf(blocks).flatMap((each) => each.filter((it) => it.type === 'teammate'))
  const memberJob = (block: TeammateNode): Job => {
    const { worker, model, prompt } = block
    const id = `teammate-${allMembers.indexOf(block) + 1}`
    return { block, id, title: worker.name, worker, model, prompt, blockers: [] }
  }
  const idAndTitle = (task: TaskRef): Blocker => ({
    id: `task-${taskId(tasks, task)}`,
    title: task.subject,
  })
  const taskJob = (block: TaskNode): Job => {
    const { task, owner, prompt } = block
    const member = [...ownMembers, ...allMembers].find(({ worker }) => worker === owner)
    const intro = member ? `${member.prompt}\n\n## Your task: ${oneLine(task.subject)}\n\n` : ''
    const model = member?.model ?? owner?.model ?? null
    const blockers = block.blockedBy.map(idAndTitle)
    return { block, ...idAndTitle(task), worker: owner, model, prompt: intro + prompt, blockers }
  }
  return [
    ...ownMembers.filter((it) => !tasks.some(({ owner }) => owner === it.worker)).map(memberJob),
    ...scope.filter((it) => it.type === 'task').map(taskJob),
  ]
}

const promptFor = (job: Job, { state, description, prompt }: NodeContext<State>): string => {
  const charsEach = Math.floor(RESULTS_CHARS / job.blockers.length)
  const resultOf = ({ id, title }: Blocker): string =>
    `## The result of "${oneLine(title)}"\n\n${clip(state.outputs[id] ?? '', charsEach)}`
  // A prompt that begins with the description may be Baton's own. If the user typed it after all,
  // the agents get it in their instructions.
  const fromUser = prompt.startsWith(description) ? [] : [`## From the user\n\n${prompt}`]
  const own = job.prompt.replaceAll('$ARGUMENTS', () => description) || job.title
  return [own, ...fromUser, ...job.blockers.map(resultOf)].join('\n\n')
}

const jobNode = (job: Job, role: string): NodeDefinition<State> => ({
  id: job.id,
  type: 'agent',
  phaseName: oneLine(job.title),
  execute: async (context) => {
    const request = { agent: role, prompt: promptFor(job, context), model: job.model ?? undefined }
    const { output, report } = await runAgentOrFail(context, request)
    const summary = report && !output.includes(report.summary) && `Its report: ${report.summary}`
    const result = [summary, output].filter(Boolean).join('\n\n')
    return { stateUpdate: { outputs: { [job.id]: result } } }
  },
})

/** Only shows a phase. In Baton no process outlives its handoff, so there is nothing to stop. */
const shutdownNode = (id: string, { title, reason }: ShutdownNode): NodeDefinition<State> => {
  const phaseName = oneLine(title) || 'Shutdown'
  return toolNode({ id, phaseName, phaseIcon: '✓', execute: () => ({ message: reason }) })
}

const edgesInto = (to: string, from: readonly { id: string }[]): readonly Edge<State>[] =>
  (from.length > 0 ? from : [{ id: START }]).map(({ id }) => ({ from: id, to }))

/** The jobs that block none of the others. */
const finalJobs = (jobs: readonly Job[]): readonly Job[] =>
  jobs.filter(({ id }) => !jobs.some(({ blockers }) => blockers.some((it) => it.id === id)))

const isParallel = (block: Block): boolean =>
  (block.type === 'workflow' || block.type === 'pipeline') && block.parallel

export const toWorkflow = (
  document: Document,
  sourceName: string,
): E.Either<string, Workflow<State>> => {
  const { command, blocks } = document
  const scopes = scopesOf(blocks)
  const jobs = scopes.flatMap((scope) => jobsIn(document, scope))
  if (jobs.length === 0)
    return E.left('It has no TaskDef and no Teammate, so there is nothing to run')

  // Each worker is a role, so the user can choose its agent, and an unknown agent stops the start.
  const workers = [...new Set(jobs.map(({ worker }) => worker))]
  const roleOf = (worker: WorkerRef | null): string => {
    if (!worker) return NO_OWNER
    const sameName = workers.filter((other) => other?.name === worker.name)
    return sameName.length > 1 ? `${worker.name} ${sameName.indexOf(worker) + 1}` : worker.name
  }
  const roles = workers.map((worker) => [roleOf(worker), agentOf(worker)])

  // A ShutdownSequence follows the jobs of its Workflow, or every job if it is outside them all.
  const shutdowns = scopes.flatMap((scope, at) => {
    const after = finalJobs(at === 0 ? jobs : jobsIn(document, scope))
    const nodes = scope.filter((it) => it.type === 'shutdown')
    return nodes.map((node, n) => ({ id: `shutdown-${at}-${n}`, node, after }))
  })
  const inParallel = flatten(command?.parallel ? blocks : flatten(blocks).filter(isParallel))
  const [first, second] = blocks.filter((it) => it.type === 'workflow')

  return E.right({
    name: command?.name ?? (first && !second ? first.name : sourceName),
    description: command?.description ?? first?.description ?? '',
    initialState: { outputs: {} },
    reducers: { outputs: (all, more) => ({ ...all, ...more }) },
    roles: Object.fromEntries(roles),
    parallel: jobs.filter(({ block }) => inParallel.includes(block)).map(({ id }) => id),
    nodes: [
      toolNode({ id: START, execute: () => undefined }),
      ...jobs.map((job) => jobNode(job, roleOf(job.worker))),
      ...shutdowns.map(({ id, node }) => shutdownNode(id, node)),
    ],
    edges: [
      ...jobs.flatMap(({ id, blockers }) => edgesInto(id, blockers)),
      ...shutdowns.flatMap(({ id, after }) => edgesInto(id, after)),
    ],
  })
}
