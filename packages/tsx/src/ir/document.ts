// The whole document as the IR, and the checks that look across it.
import { list, nullable, refine, struct, Text, withDefault } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { TaskRef, WorkerRef } from '../references.js'
import { blocksOf } from './blocks.js'
import { fault, isBlank, placeOf, propsOf, resolve } from './tree.js'
import { flatten, scopesOf, type Block, type Document, type TaskNode } from './types.js'

const isPlainName = (name: string): boolean => !/^\.\.?$|[/\\\p{Cc}]/u.test(name)

const Head = struct({
  name: refine(Text, 'a plain file name', isPlainName),
  description: Text,
  parallel: withDefault(t.boolean, false),
  argumentHint: nullable(t.string),
  allowedTools: nullable(t.union([t.string, list(t.string)])),
  folder: nullable(
    refine(
      t.string,
      'a path inside the output folder',
      (path) => !path.startsWith('/') && path.split('/').every(isPlainName),
    ),
  ),
})

const checkTasks = (tasks: readonly TaskNode[]): void => {
  const nodes = new Map<TaskRef, TaskNode>()
  for (const node of tasks) {
    if (nodes.has(node.task)) throw fault(node, `The task "${node.task.subject}" has two TaskDefs`)
    nodes.set(node.task, node)
  }
  const cleared = new Set<TaskNode>()
  const visit = (node: TaskNode, trail: readonly TaskNode[]): void => {
    if (trail.includes(node)) {
      const names = [...trail.slice(trail.indexOf(node)), node].map(
        ({ task }) => `"${task.subject}"`,
      )
      throw fault(node, `blockedBy has a cycle: ${names.join(' is blocked by ')}`)
    }
    if (cleared.has(node)) return
    for (const blocker of node.blockedBy) {
      const next = nodes.get(blocker)
      if (!next)
        throw fault(
          node,
          `The task "${node.task.subject}" is blocked by "${blocker.subject}", which no TaskDef defines`,
        )
      visit(next, [...trail, node])
    }
    cleared.add(node)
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
      const isTwin =
        (byName.get(worker.name) ?? worker) !== worker ||
        (block.type === 'teammate' && started.has(worker))
      if (isTwin)
        throw fault('source' in block ? block : {}, `Two workers have the name "${worker.name}"`)
      byName.set(worker.name, worker)
      if (block.type === 'teammate') started.add(worker)
    }
}

const warningsOf = (block: Block): readonly string[] =>
  block.type === 'workflow' && !block.children.some(({ type }) => type === 'team')
    ? [`${placeOf(block.source)}warning: Workflow "${block.name}" has no Team child`]
    : []

const unstartedOwners = (
  blocks: readonly Block[],
  tasks: readonly TaskNode[],
): readonly string[] => {
  const started = flatten(blocks).flatMap((block) =>
    block.type === 'teammate' ? block.worker : [],
  )
  return tasks.flatMap(({ owner, source }) =>
    owner && !started.includes(owner)
      ? `${placeOf(source)}warning: No Teammate starts the owner "${owner.name}", so Claude Code will not`
      : [],
  )
}

/** Evaluates a file's default export. It throws an error that begins with the place of the fault. */
export const toDocument = (exported: unknown): Document => {
  if (typeof exported !== 'function')
    throw new Error('The default export must be a function that returns elements')
  const trees = resolve(exported()).filter((tree) => !isBlank(tree))
  const [root] = trees
  if (root === undefined) throw new Error('The default export returned nothing')
  const head =
    trees.length === 1 && typeof root !== 'string' && root.tag === 'Command' ? root : null
  const command = head && propsOf(head, Head)
  const blocks = blocksOf(head ? head.children : trees, null)
  const tasks = flatten(blocks).filter((block) => block.type === 'task')
  checkTasks(tasks)
  scopesOf(blocks).forEach(checkWorkers)
  return {
    command,
    blocks,
    tasks,
    warnings: [...blocks.flatMap(warningsOf), ...unstartedOwners(blocks, tasks)],
  }
}
