// Builds a whole document's IR, with the checks that involve several elements.
import type { TaskRef, WorkerRef } from '../elements/references.js'
import { blocksOf } from './blocks.js'
import { propCodecs } from './props.js'
import { decodeProps, errorAt, expand, isBlank, locationOf } from './tree.js'
import { flatten, scopesOf, type Block, type Document, type TaskNode } from './types.js'

const checkTasks = (tasks: readonly TaskNode[]): void => {
  const nodes = new Map<TaskRef, TaskNode>()
  for (const node of tasks) {
    if (nodes.has(node.task))
      throw errorAt(node, `The task "${node.task.subject}" has two TaskDefs`)
    nodes.set(node.task, node)
  }
  const checked = new Set<TaskNode>()
  const visit = (node: TaskNode, path: readonly TaskNode[]): void => {
    if (path.includes(node)) {
      const names = [...path.slice(path.indexOf(node)), node].map((it) => `"${it.task.subject}"`)
      throw errorAt(node, `blockedBy has a cycle: ${names.join(' is blocked by ')}`)
    }
    if (checked.has(node)) return
    for (const blocker of node.blockedBy) {
      const next = nodes.get(blocker)
      const blocked = `The task "${node.task.subject}" is blocked by "${blocker.subject}"`
      if (!next) throw errorAt(node, `${blocked}, which no TaskDef defines`)
      visit(next, [...path, node])
    }
    checked.add(node)
  }
  for (const node of tasks) visit(node, [])
}

const workersIn = (block: Block): readonly WorkerRef[] => {
  if (block.type === 'teammate') return [block.worker]
  if (block.type === 'task') return block.owner ? [block.owner] : []
  return block.type === 'shutdown' ? block.workers : []
}

const checkWorkers = (scope: readonly Block[]): void => {
  const byName = new Map<string, WorkerRef>()
  const started = new Set<WorkerRef>()
  for (const block of scope)
    for (const worker of workersIn(block)) {
      const isDuplicate =
        (byName.get(worker.name) ?? worker) !== worker ||
        (block.type === 'teammate' && started.has(worker))
      if (isDuplicate) throw errorAt(block, `Two workers have the name "${worker.name}"`)
      byName.set(worker.name, worker)
      if (block.type === 'teammate') started.add(worker)
    }
}

const warningsOf = (blocks: readonly Block[], tasks: readonly TaskNode[]): readonly string[] => {
  const warn = (at: Block, text: string): string => `${locationOf(at.source)}warning: ${text}`
  const started = flatten(blocks).flatMap((it) => (it.type === 'teammate' ? it.worker : []))
  const workflows = blocks.filter((block) => block.type === 'workflow')
  const teamless = workflows.filter(({ children }) => !children.some(({ type }) => type === 'team'))
  const unstarted = tasks.filter(({ owner }) => owner && !started.includes(owner))
  return [
    ...teamless.map((it) => warn(it, `Workflow "${it.name}" has no Team child`)),
    ...unstarted.map((it) =>
      warn(it, `No Teammate starts the owner "${it.owner?.name}", so Claude Code will not`),
    ),
  ]
}

/** Evaluates a file's default export. Like the user's code that it calls, it throws on a mistake. */
export const toDocument = (exported: unknown): Document => {
  if (typeof exported !== 'function')
    throw new Error('The default export must be a function that returns elements')
  const trees = expand(exported()).filter((tree) => !isBlank(tree))
  const [root] = trees
  if (root === undefined) throw new Error('The default export returned nothing')
  const commandTag =
    trees.length === 1 && typeof root !== 'string' && root.tag === 'Command' ? root : null
  const command = commandTag && decodeProps(commandTag, propCodecs.Command)
  const blocks = blocksOf(commandTag ? commandTag.children : trees, null)
  const tasks = flatten(blocks).filter((block) => block.type === 'task')
  checkTasks(tasks)
  scopesOf(blocks).forEach(checkWorkers)
  return { command, blocks, tasks, warnings: warningsOf(blocks, tasks) }
}
