// The tool calls for each version of Claude Code's team tools.
import type { TeamRef } from '../elements/references.js'
import { oneLine } from '../ir/prose.js'
import type { TeammateNode } from '../ir/types.js'
import { call, multilineCall, object, optionalString, string, template } from './javascript.js'
import type { Fields } from './javascript.js'

export interface Target {
  readonly createTeam: (team: TeamRef, description: string | null) => string | null
  /** Why the target cannot start this member, or null if it can. */
  readonly refusalOf: (member: TeammateNode) => string | null
  readonly startMember: (member: TeammateNode) => string
  readonly stopMember: (name: string, reason: string) => string
  readonly awaitShutdown: (team: string) => string
  readonly cleanUp: string | null
  /** Whether the order of tasks is also written in comments, for a model without the task tools. */
  readonly explainsOrder: boolean
}

const memberFields = (member: TeammateNode): Fields => ({
  name: string(member.worker.name),
  subagent_type: string(member.worker.type),
  description: string(member.description),
  prompt: template(member.prompt),
  model: optionalString(member.model),
  mode: optionalString(member.mode),
  run_in_background: String(member.background),
})

const operation = (name: string, fields: Fields = {}): string =>
  call('Teammate', { operation: string(name), ...fields })

const teammate: Target = {
  createTeam: ({ name }, description) =>
    operation('spawnTeam', { team_name: string(name), description: optionalString(description) }),
  refusalOf: () => null,
  startMember: (member) =>
    multilineCall('Task', {
      team_name: optionalString(member.team?.name),
      ...memberFields(member),
    }),
  stopMember: (name, reason) =>
    operation('requestShutdown', { target_agent_id: string(name), reason: string(reason) }),
  awaitShutdown: (team) =>
    `// Wait for shutdown_approved from each worker in ~/.claude/teams/${oneLine(team)}/inboxes/team-lead.json`,
  cleanUp: operation('cleanup'),
  explainsOrder: false,
}

const MEMBER_NAME = /^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$/
const MODELS = ['sonnet', 'opus', 'haiku', 'fable']
const MODES = ['acceptEdits', 'auto', 'bypassPermissions', 'default', 'dontAsk', 'plan']

const refusalOf = ({ worker, model, mode }: TeammateNode): string | null => {
  if (!MEMBER_NAME.test(worker.name))
    return `a worker's name of up to 64 letters, digits, _ and -, not "${worker.name}"`
  if (model && !MODELS.includes(model)) return `a model among ${MODELS.join(', ')}, not "${model}"`
  return mode && !MODES.includes(mode) ? `a mode among ${MODES.join(', ')}, not "${mode}"` : null
}

/** Claude Code creates and cleans up the team by itself, so those steps have no call. */
const claudeCode: Target = {
  createTeam: () => null,
  refusalOf,
  startMember: (member) => multilineCall('Agent', memberFields(member)),
  stopMember: (name, reason) => {
    const message = object({ type: '"shutdown_request"', reason: string(reason) })
    return call('SendMessage', { to: string(name), message })
  },
  awaitShutdown: (team) =>
    `// Wait for each worker of the team ${oneLine(team)} to approve its shutdown`,
  cleanUp: null,
  explainsOrder: true,
}

export const targets = { 'claude-code': claudeCode, teammate } as const

export type TargetName = keyof typeof targets
