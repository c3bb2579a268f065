import type { Source } from '../element.js'
import type { TaskRef, TeamRef, WorkerRef } from '../references.js'

type Of<T extends string, Fields> = { readonly type: T } & Readonly<Fields>

export type Prose =
  Of<'heading', { level: number; text: string }> | Of<'text', { markdown: string }>

export type TeammateNode = Of<
  'teammate',
  {
    worker: WorkerRef
    team: TeamRef | null
    description: string
    prompt: string
    model: string | null
    mode: string | null
    background: boolean
    source?: Source
  }
>

export type TaskNode = Of<
  'task',
  {
    task: TaskRef
    prompt: string
    activeForm: string | null
    blockedBy: readonly TaskRef[]
    owner: WorkerRef | null
    source?: Source
  }
>

export type ShutdownNode = Of<
  'shutdown',
  {
    workers: readonly WorkerRef[]
    reason: string
    cleanup: boolean
    team: TeamRef | null
    title: string
    source?: Source
  }
>

export type WorkflowNode = Of<
  'workflow',
  {
    name: string
    team: TeamRef
    description: string | null
    parallel: boolean
    children: readonly Block[]
    source?: Source
  }
>

export type Block =
  | Prose
  | TeammateNode
  | TaskNode
  | ShutdownNode
  | WorkflowNode
  | Of<
      'team',
      {
        team: TeamRef
        description: string | null
        members: readonly TeammateNode[]
        source?: Source
      }
    >
  | Of<'pipeline', { title: string | null; parallel: boolean; tasks: readonly TaskNode[] }>

export interface CommandHead {
  readonly name: string
  readonly description: string
  readonly argumentHint: string | null
  readonly allowedTools: string | readonly string[] | null
  readonly folder: string | null
  readonly parallel: boolean
}

export interface Document {
  readonly command: CommandHead | null
  readonly blocks: readonly Block[]
  /** Every task, in the document's order. A task's id is its place here, from 1. */
  readonly tasks: readonly TaskNode[]
  readonly warnings: readonly string[]
}

/** The blocks and all that is in them, in the document's order. */
export const flatten = (blocks: readonly Block[]): readonly Block[] =>
  blocks.flatMap((block): readonly Block[] => {
    if (block.type === 'workflow') return [block, ...flatten(block.children)]
    if (block.type === 'team') return [block, ...block.members]
    return block.type === 'pipeline' ? [block, ...block.tasks] : [block]
  })

/** Each Workflow is a scope for its workers, and so is whatever stands outside them all. */
export const scopesOf = (blocks: readonly Block[]): readonly (readonly Block[])[] => [
  flatten(blocks.filter(({ type }) => type !== 'workflow')),
  ...blocks.flatMap((block) => (block.type === 'workflow' ? [flatten(block.children)] : [])),
]
