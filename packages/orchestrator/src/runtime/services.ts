import type { Machine } from '@baton/agents'
import type { Role } from '@baton/shared/internal'
import type { Store } from '@baton/store'
import type { TurnId } from '../core/command.js'
import type { Workspace } from '../workspace/workspace.js'
import type { ActivityWriter } from './activity-writer.js'
import type { AgentDirectory } from './agent-directory.js'
import type { Dispatcher } from './dispatcher.js'
import type { Tasks } from './tasks.js'
import type { WorkflowDirectory } from '../workflows/directory.js'
import type { TurnQueue } from '../remote/queue.js'
import type { Repositories } from '../workspace/repositories.js'

/** The turn that an agent's token stands for. */
export interface Caller extends TurnId {
  readonly taskId: string
  readonly role: Role
  readonly phaseIndex: number | null
}

/** Everything through which the runtime and the servers reach the world. */
export interface Services {
  readonly store: Store
  readonly tasks: Tasks
  readonly agents: AgentDirectory
  readonly workflows: WorkflowDirectory
  readonly workspace: Workspace
  /** Gives one job at a time the use of a task's own worktree, or of one of its sides. */
  readonly inWorktree: <A>(taskId: string, side: string | null, job: () => Promise<A>) => Promise<A>
  readonly dispatcher: Dispatcher
  readonly activity: ActivityWriter
  readonly machine: Machine
  readonly repos: Repositories
  /** Null when turns run on this server. */
  readonly queue: TurnQueue | null
  /** What a handoff says that it ran on, where there are other servers. */
  readonly name: string | null
  /** Signs the turns' tokens. */
  readonly secret: string
  readonly mcpUrl: string
  readonly now: () => string
  /** Tells the person who runs the server about a fault that no request can be answered with. */
  readonly report: (error: unknown) => void
}
