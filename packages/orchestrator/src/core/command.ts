import type {
  Agent,
  Attachment,
  Budget,
  PermissionDecision,
  Plan,
  Problem,
  Usage,
} from '@baton/shared'
import type {
  Changed,
  Ending,
  Fact,
  FactOf,
  GraphNode,
  Intent,
  JournalRecord,
} from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'

/** Names one turn. A command from any other attempt than the running one is refused. */
export interface TurnId {
  readonly handoffIndex: number
  readonly attempt: number
}

type Of<T extends string, Fields = unknown> = { readonly type: T } & Readonly<Fields>

export type UserCommand =
  | Of<'Plan', { agent: Agent }>
  | Of<'SetPlan', { plan: Plan }>
  | Of<
      'Start',
      { agent: Agent; prompt: string | null; budget: Partial<Budget> | null; unattended?: boolean }
    >
  | Of<
      'StartWorkflow',
      {
        run: Omit<FactOf<'WorkflowStarted'>, 'type' | 'prompt' | 'briefed'>
        prompt: string | null
        budget: Partial<Budget> | null
        unattended?: boolean
      }
    >
  | Of<'Answer', { answers: readonly string[]; questionId: string | null }>
  // `recipient` is the agent that `recipientName` names, or why it was not found.
  | Of<'SendMessage', { text: string; recipient: E.Either<Refusal, Agent> }>
  | Of<
      'Resume',
      {
        recipient: E.Either<Refusal, Agent>
        takeover: Agent | null
        budget: Partial<Budget> | null
      }
    >
  | Of<
      'DecidePermission',
      { permissionId: string; decision: PermissionDecision; reason: string | null }
    >
  | Of<'Resolve', { agent: Agent; branch: string; merge: FactOf<'BaseBroughtIn'> }>
  | Of<'RestartTurn', { handoffIndex: number | null }>
  | Of<'WithdrawMessages'>
  | Of<'Cancel'>
  | Of<'Complete'>
  | Of<'Attach', { attachment: Attachment }>
  | Of<'Detach', { filename: string }>

export type TurnCommand = TurnId &
  (
    | Of<'BeginTurn', { snapshot: string | null; ranOn?: string | null; claim?: string }>
    | Of<'NotePlacement', { detail: string | null }>
    | Of<'NoteSnapshot', { snapshot: string }>
    | Of<'NoteSession', { session: string }>
    | Of<'NoteUsage', { usage: Usage }>
    | Of<'NoteSilence', { since: string | null }>
    | Of<'RecordIntent', { intent: Intent }>
    | Of<'RequestPermission', { permissionId: string; tool: string; detail: string }>
    | Of<'NoteGraph', { nodes: readonly GraphNode[] }>
    // `parentIndex` is the node that handed off to this one. `opens` is true for a plain `node_start`.
    | Of<
        'StartNode',
        { node: GraphNode; input: string; parentIndex: number | null; opens: boolean }
      >
    // `told` is false for a node that the program left unfinished.
    | Of<'StopNode', { nodeIndex: number; output: string; error: string | null; told: boolean }>
    | Of<
        'EndTurn',
        {
          ending: Ending
          output: string
          usage: Usage
          snapshot: string | null
          changed?: Changed | null
        }
      >
  )

/** From the process that runs a workflow. `executor` is its attempt, and a stale one is refused. */
export type ExecutorCommand = { readonly executor: number } & (
  | Of<'BeginExecutor'>
  | Of<'Journal', { records: readonly JournalRecord[] }>
  | Of<'OpenPhase', { step: number }>
  | Of<'RequestAgent', { request: Omit<FactOf<'AgentRequested'>, 'type'> }>
  // With an `error`, the workflow's own code brought the process down.
  | Of<'EndExecutor', { how: FactOf<'ExecutorEnded'>['how']; error: string | null }>
)

/** What has been done to the task's files. */
export type FileFact = FactOf<
  | 'WorktreeCreated'
  | 'WorktreeFreed'
  | 'SetupNoted'
  | 'SnapshotTaken'
  | 'SideOpened'
  | 'SideMerged'
  | 'MergePrepared'
  | 'MergeEnded'
  | 'Pushed'
>

export type Command =
  | ExecutorCommand
  | UserCommand
  | TurnCommand
  | Of<'NoteFiles', { fact: FileFact }>
  // Time has passed.
  | Of<'Tick'>

export type CommandOf<T extends Command['type']> = Extract<Command, { type: T }>

export interface Refusal extends Pick<Problem, 'reason' | 'files' | 'branch'> {
  readonly kind: 'malformed' | 'not_found' | 'conflict' | 'too_large' | 'unavailable' | 'unusable'
  readonly detail: string
}

export type Decision = E.Either<Refusal, readonly Fact[]>

export const refuse = (kind: Refusal['kind'], detail: string): E.Either<Refusal, never> =>
  E.left({ kind, detail })
