// What a running turn may tell the core.
import type { Permission } from '@baton/shared'
import {
  byteLength,
  findNewest,
  isEventStream,
  limits,
  mebibytes,
  openHandoff,
} from '@baton/shared/internal'
import type { Fact, FactOf, Handoff, Intent, TaskState } from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { maxHandoffs, turnBarrier } from './budget.js'
import { refuse, type Decision, type TurnCommand } from './command.js'
import { dueEffects } from './effects.js'
import { nodesLeftBy, startNode, stopNode } from './event-stream.js'

const QUESTION_BYTES = 64 * 1024
const REPORT_BYTES = 1024 * 1024

export const toolNames = {
  handoff: 'handoff',
  ask: 'ask_user',
  plan: 'submit_plan',
  report: 'report_completion',
} as const satisfies Record<Intent['type'], string>

export const mayUse = (role: Handoff['role'], type: Intent['type']): boolean =>
  type === 'ask' || (role === 'planner') === (type === 'plan')

const faultOfIntent = (state: TaskState, handoff: Handoff, intent: Intent): string | null => {
  const [earlier] = handoff.intents
  if (handoff.abandoned) return 'The user has stopped this task. End your turn.'
  if (!mayUse(handoff.role, intent.type))
    return handoff.role === 'planner'
      ? `You were asked to plan, so ${toolNames[intent.type]} is not available. Use submit_plan.`
      : 'submit_plan is only for an agent that was asked to plan. Use report_completion.'
  if (earlier && (earlier.type !== intent.type || ['plan', 'report'].includes(intent.type)))
    return `You have already called ${toolNames[earlier.type]} in this turn, and that call stands. End your turn now.`
  if (intent.type !== 'handoff') {
    const most = intent.type === 'ask' ? QUESTION_BYTES : REPORT_BYTES
    return byteLength(JSON.stringify([...handoff.intents, intent])) > most
      ? `${toolNames[intent.type]} takes at most ${most / 1024} KiB in a turn. Be brief, or name a file.`
      : null
  }
  if (handoff.depth >= limits.nestedHandoffs)
    return `Handoffs nest at most ${limits.nestedHandoffs} deep. Do the job yourself, or report that you are blocked.`
  if (handoff.intents.length >= maxHandoffs(state))
    return `This task allows ${maxHandoffs(state)} handoffs. End your turn now.`
  return byteLength(intent.prompt) > limits.promptBytes
    ? `A prompt is limited to ${mebibytes(limits.promptBytes)}. Put the rest in a file, and name the file.`
    : null
}

type Ruling = Pick<FactOf<'PermissionDecided'>, 'decision' | 'reason' | 'by'>

/** A decision that needs no one to be asked. */
const standingRuling = (state: TaskState, { role }: Handoff, asked: Permission): Ruling | null => {
  if (role === 'planner')
    return { decision: 'deny', reason: 'Planning is read-only.', by: 'read-only planning' }
  if (state.unattended) return { decision: 'once', reason: null, by: 'unattended mode' }
  return findNewest(state.grants, (it) => it.tool === asked.tool && it.detail === asked.detail)
    ? { decision: 'once', reason: null, by: 'earlier decision' }
    : null
}

const requestPermission = (state: TaskState, handoff: Handoff, permission: Permission): Fact => {
  const { handoffIndex } = permission
  const ruling = standingRuling(state, handoff, permission)
  return ruling
    ? { type: 'PermissionDecided', handoffIndex, permission, ...ruling }
    : { type: 'PermissionRequested', handoffIndex, permission }
}

const stale = refuse('conflict', 'That turn is over.')

export const decideForTurn = (state: TaskState, command: TurnCommand): Decision => {
  const { handoffIndex, attempt } = command
  const handoff = openHandoff(state, handoffIndex)
  if (command.type === 'BeginTurn' || command.type === 'NotePlacement') {
    const id = `turn:${handoffIndex}:${attempt}`
    const isDue = dueEffects(state).some(
      (it) => it.id === id && it.type === 'RunTurn' && it.stage === 'due',
    )
    if (!isDue || handoff?.step.type !== 'queued') return stale
    if (command.type === 'NotePlacement')
      return E.right(
        (handoff.step.unplaced ?? null) === command.detail
          ? []
          : [{ type: 'PlacementNoted', handoffIndex, detail: command.detail }],
      )
    const { snapshot, ranOn = null, claim = null } = command
    return E.right([{ type: 'TurnStarted', handoffIndex, attempt, snapshot, ranOn, claim }])
  }
  if (handoff?.step.type !== 'running' || handoff.attempt !== attempt) return stale
  switch (command.type) {
    case 'NoteSession': {
      const { session } = command
      return E.right(
        handoff.session === session ? [] : [{ type: 'SessionNoted', handoffIndex, session }],
      )
    }
    case 'NoteUsage': {
      const mustStop =
        !handoff.decidedAt && !handoff.stopReason && turnBarrier(state, command.usage)
      return E.right(mustStop ? [{ type: 'StopRequested', handoffIndex, reason: 'budget' }] : [])
    }
    case 'NoteSnapshot':
      return E.right([{ type: 'SnapshotTaken', side: handoff.side, snapshot: command.snapshot }])
    case 'NoteSilence':
      return E.right([{ type: 'SilenceNoted', handoffIndex, since: command.since }])
    case 'RecordIntent': {
      // A queued message keeps a conversation from completing, but hides no error.
      const failed = command.intent.type === 'report' && command.intent.report.status === 'failed'
      const final =
        isEventStream(handoff.agent) &&
        handoff.role === 'lead' &&
        (failed || state.queuedMessages.length === 0)
      const fault = faultOfIntent(state, handoff, command.intent)
      return fault === null
        ? E.right([{ type: 'IntentRecorded', handoffIndex, intent: command.intent, final }])
        : refuse('conflict', fault)
    }
    case 'RequestPermission': {
      const { permissionId, tool, detail } = command
      const permission = { permissionId, handoffIndex, agentName: handoff.agent.name, tool, detail }
      return handoff.abandoned ? stale : E.right([requestPermission(state, handoff, permission)])
    }
    case 'NoteGraph':
      return E.right([{ type: 'GraphNoted', handoffIndex, nodes: command.nodes }])
    case 'StartNode':
      return startNode(state, handoff, command)
    case 'StopNode':
      return stopNode(state, handoff, command)
    case 'EndTurn': {
      const { ending, output, usage, snapshot, changed = null } = command
      return E.right([
        ...nodesLeftBy(state, handoff, ending),
        { type: 'TurnEnded', handoffIndex, ending, output, usage, snapshot, changed },
      ])
    }
  }
}
