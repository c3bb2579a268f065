// The program, model and effort that the user picks in place of an agent's own.
import type { Agent, ProgramInfo, RepoInfo } from '@baton/shared'
import {
  hasSameSettings,
  nullable,
  struct,
  withChoice,
  type ModelInfo,
} from '@baton/shared/internal'
import * as t from 'io-ts'
import type { Remote } from '../../core/index.js'
import type { AgentList } from '../agents/choices.js'
import type { TaskSetup } from '../agents/setup.js'

export type Settings = Pick<Agent, 'provider' | 'model' | 'effort'>

export const Picks = t.record(
  t.string,
  struct({ provider: t.string, model: nullable(t.string), effort: nullable(t.string) }),
)

export interface Model extends AgentList {
  readonly repo: RepoInfo | null
  readonly programs: readonly ProgramInfo[]
  /** By provider. */
  readonly modelLists: Readonly<Record<string, Remote<readonly ModelInfo[]>>>
  /** What the user has picked and the task does not have yet, by `pickKey`. */
  readonly picks: Readonly<Record<string, Settings>>
}

/** Whose settings are picked. A fork's are kept apart from those of the task's own agent. */
export interface Subject {
  readonly agentName: string
  /** The `handoffIndex` that is being forked. */
  readonly forkOf?: number
}

export const pickKey = ({ agentName, forkOf }: Subject): string =>
  `${forkOf ?? 'task'} ${agentName}`

const settingsOf = ({ provider, model, effort }: Settings): Settings => ({
  provider,
  model,
  effort,
})

export const programOf = ({ programs }: Model, provider?: string): ProgramInfo | undefined =>
  programs.find((it) => it.provider === provider)

const agentOf = ({ agents }: Model, { agentName }: Subject): Agent | undefined =>
  agents.find(({ name }) => name === agentName)

/**
 * What the server uses when a request names nothing. It reads the agent's file anew, so this can be
 * newer than `task.talkingTo`. A fork runs as its handoff did.
 */
const inForce = (agent: Agent, task: TaskSetup, { forkOf }: Subject): Settings => {
  if (forkOf === undefined) return withChoice(agent, task.choice)
  const record = task.agentChain[forkOf]
  return record?.agentName === agent.name ? record : agent
}

/** A task that has not begun offers what was last picked in its repository, if that can still run. */
const prefilled = (model: Model, agent: Agent, task: TaskSetup, subject: Subject): Settings => {
  const last = task.handoffCount > 0 || task.choice ? null : (model.repo?.lastChoice ?? null)
  const remembered = withChoice(agent, last)
  const canRun = last && programOf(model, remembered.provider)?.path
  return canRun ? remembered : inForce(agent, task, subject)
}

/** Null for an agent that names its own command, since it has nothing to pick. */
export const shownSettings = (model: Model, task: TaskSetup, subject: Subject): Settings | null => {
  const agent = agentOf(model, subject)
  if (!agent || !programOf(model, agent.provider)) return null
  const pick = model.picks[pickKey(subject)]
  const picked = pick && withChoice(agent, { ...pick, agentName: agent.name })
  return settingsOf(picked ?? prefilled(model, agent, task, subject))
}

/** The fields that a request needs so that what is shown will run. Often there are none. */
export const choiceToSend = (
  model: Model,
  task: TaskSetup,
  subject: Subject,
): Partial<Settings> => {
  const [agent, shown] = [agentOf(model, subject), shownSettings(model, task, subject)]
  if (!agent || !shown) return {}
  // Leaving the remembered choice is a choice too, or the repository would offer it for ever.
  const known = [inForce(agent, task, subject), prefilled(model, agent, task, subject)]
  if (known.every((it) => hasSameSettings(it, shown))) return {}
  if (known.every((it) => it.provider === shown.provider && it.model === shown.model))
    return { effort: shown.effort }
  // The agent's own model need not be in the program's list, so it is not asked for by name.
  const isOwnModel = shown.provider === agent.provider && shown.model === agent.model
  return { ...shown, model: isOwnModel ? null : shown.model }
}

export const hasPicked = (model: Model, task: TaskSetup, subject: Subject): boolean =>
  Object.keys(choiceToSend(model, task, subject)).length > 0

/** The entry for a model's id or alias. For null, it is the program's default. */
export const findModel = (list: readonly ModelInfo[], id: string | null): ModelInfo | undefined =>
  list.find((it) => (id === null ? it.isDefault : it.id === id || it.aliases.includes(id)))
