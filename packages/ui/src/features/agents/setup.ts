// What a task brings to the choice of who runs it. A task that is not made yet has this too.
import type { Task } from '@baton/shared'
import { noBudget } from '@baton/shared/internal'

export type TaskSetup = Pick<
  Task,
  | 'repo'
  | 'defaultAgent'
  | 'talkingTo'
  | 'choice'
  | 'agentChain'
  | 'handoffCount'
  | 'workflow'
  | 'sandbox'
  | 'unattended'
  | 'budget'
>

export const newTaskIn = (repo: string): TaskSetup => ({
  repo,
  defaultAgent: 'developer',
  talkingTo: null,
  choice: null,
  agentChain: [],
  handoffCount: 0,
  workflow: null,
  sandbox: false,
  unattended: false,
  budget: noBudget,
})
