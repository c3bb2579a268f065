// The intermediate representation (IR): a checked document, from which both outputs are made.
import type { Source } from '../elements/element.js'
import type { TaskRef, TeamRef } from '../elements/references.js'
import type { PropsOf } from './props.js'

type Node<Type extends string, Fields> = Readonly<{ type: Type; source?: Source } & Fields>

export type Prose =
  Node<'heading', { level: number; text: string }> | Node<'text', { markdown: string }>

export type TeammateNode = Node<
  'teammate',
  PropsOf<'Teammate'> & { prompt: string; team: TeamRef | null }
>

export type TaskNode = Node<'task', PropsOf<'TaskDef'> & { prompt: string }>

export type ShutdownNode = Node<'shutdown', PropsOf<'ShutdownSequence'>>

export type Block =
  | Prose
  | TeammateNode
  | TaskNode
  | ShutdownNode
  | Node<'workflow', PropsOf<'Workflow'> & { children: readonly Block[] }>
  | Node<'team', PropsOf<'Team'> & { members: readonly TeammateNode[] }>
  | Node<'pipeline', PropsOf<'TaskPipeline'> & { tasks: readonly TaskNode[] }>

export interface Document {
  readonly command: PropsOf<'Command'> | null
  readonly blocks: readonly Block[]
  /** Every task, in the document's order. */
  readonly tasks: readonly TaskNode[]
  readonly warnings: readonly string[]
}

/** A task's id is its position among all the document's tasks, from 1. */
export const taskId = (allTasks: readonly TaskNode[], task: TaskRef): number =>
  allTasks.findIndex((it) => it.task === task) + 1

/** The blocks and all their descendants, in the document's order. */
export const flatten = (blocks: readonly Block[]): readonly Block[] =>
  blocks.flatMap((block): readonly Block[] => {
    if (block.type === 'workflow') return [block, ...flatten(block.children)]
    if (block.type === 'team') return [block, ...block.members]
    return block.type === 'pipeline' ? [block, ...block.tasks] : [block]
  })

/** First the blocks outside every Workflow, then each Workflow's. Worker names are per scope. */
export const scopesOf = (blocks: readonly Block[]): readonly (readonly Block[])[] => [
  flatten(blocks.filter(({ type }) => type !== 'workflow')),
  ...blocks.flatMap((block) => (block.type === 'workflow' ? [flatten(block.children)] : [])),
]
