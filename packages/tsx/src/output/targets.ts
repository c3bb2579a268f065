// The calls by which each form of Claude Code's team tools is driven.
import { oneLine } from '../ir/prose.js'
import { fault } from '../ir/tree.js'
import type { TeammateNode } from '../ir/types.js'
import type { TeamRef } from '../references.js'
import { call, maybe, object, string, tallCall, template, type Fields } from './javascript.js'

export interface Target {
  readonly makeTeam: (team: TeamRef, description: string | null) => string | null
  readonly start: (member: TeammateNode) => string
  readonly stop: (name: string, reason: string) => string
  readonly awaitStops: (team: string) => string
  readonly cleanUp: string | null
  /** Whether the order of tasks must also be told in words, for a model without the task tools. */
  readonly spellsOrder: boolean
}

const memberFields = ({
  worker,
  description,
  prompt,
  model,
  mode,
  background,
}: TeammateNode): Fields => ({
  name: string(worker.name),
  subagent_type: string(worker.type),
  description: string(description),
  prompt: template(prompt),
  model: maybe(model),
  mode: maybe(mode),
  run_in_background: String(background),
})

const teammate: Target = {
  makeTeam: ({ name }, description) =>
    call('Teammate', {
      operation: '"spawnTeam"',
      team_name: string(name),
      description: maybe(description),
    }),
  start: (member) =>
    tallCall('Task', { team_name: maybe(member.team?.name), ...memberFields(member) }),
  stop: (name, reason) =>
    call('Teammate', {
      operation: '"requestShutdown"',
      target_agent_id: string(name),
      reason: string(reason),
    }),
  awaitStops: (team) =>
    `// Wait for shutdown_approved from each worker in ~/.claude/teams/${oneLine(team)}/inboxes/team-lead.json`,
  cleanUp: call('Teammate', { operation: '"cleanup"' }),
  spellsOrder: false,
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

/** Here a team is implicit, and so is its clean-up. */
const claudeCode: Target = {
  makeTeam: () => null,
  start: (member) => {
    const refusal = refusalOf(member)
    if (refusal) throw fault(member, `Claude Code takes ${refusal}`)
    return tallCall('Agent', memberFields(member))
  },
  stop: (name, reason) =>
    call('SendMessage', {
      to: string(name),
      message: object({ type: '"shutdown_request"', reason: string(reason) }),
    }),
  awaitStops: (team) =>
    `// Wait for each worker of the team ${oneLine(team)} to approve its shutdown`,
  cleanUp: null,
  spellsOrder: true,
}

export const targets = { 'claude-code': claudeCode, teammate } as const

export type TargetName = keyof typeof targets
