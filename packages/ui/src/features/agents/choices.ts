// The agents that a task's page offers in its lists.
import type { AgentInfo, SkippedFile } from '@baton/shared'
import type { Choice } from '../../controls/index.js'
import { call, successOf, valueOf } from '../../core/index.js'
import type { Cmd, Context, Receiver } from '../../core/index.js'
import type { TaskSetup } from './setup.js'

export interface AgentList {
  readonly agents: readonly AgentInfo[]
  readonly skippedAgents: readonly SkippedFile[]
  /** The agent that the user chose to start. Blank for the task's default. */
  readonly agentName: string
}

export const noAgents: AgentList = { agents: [], skippedAgents: [], agentName: '' }

export const loadAgents = (repo: string): Cmd => call('listAgents', { query: repo ? { repo } : {} })

export const receiveAgents: Receiver<AgentList> = (_, msg) => {
  const list = successOf(msg, 'listAgents')
  return [list ? { agents: list.items, skippedAgents: list.skipped } : {}, []]
}

export const chosenAgent = (model: AgentList, task: TaskSetup): string =>
  model.agentName || task.defaultAgent

/** The agent that gets the user's next message. A message is refused if the chosen one cannot get it. */
export const recipientName = (model: AgentList, task: TaskSetup): string =>
  model.agentName || (task.talkingTo?.agentName ?? task.defaultAgent)

export const agentChoices = (agents: readonly AgentInfo[]): readonly Choice[] =>
  agents.map(({ name, provider, available }) => ({
    value: name,
    text: `${name} (${provider}${available ? '' : ', not installed'})`,
  }))

export const programChoices = ({ server }: Context): readonly Choice[] =>
  (valueOf(server)?.programs ?? []).map(({ provider, label, path }) => ({
    value: provider,
    text: path ? label : `${label} (not installed)`,
  }))
