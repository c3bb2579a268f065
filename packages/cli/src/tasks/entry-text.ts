// What a terminal shows for one event of a task's history or activity. Everything here is pure.
import type { HistoryEvent, PhaseEvent, Task } from '@baton/shared'
import { clip, firstLine, plural, type ActivityDetails } from '@baton/shared/internal'

const CALL_CHARS = 160
const OUTPUT_LINES = 5
const PATCH_LINES = 12
/** The context and the usage limits are mentioned once they are this full. */
const WARN_PERCENT = 80

export const indent = (text: string, margin: string): string => text.replace(/^(?=.)/gm, margin)

export const historyText = ({ eventType, data }: HistoryEvent): string | null => {
  const agent = `${data.agentName} (index ${data.handoffIndex})`
  const texts: Readonly<Record<string, string>> = {
    agent_handoff_started: `→ ${agent} started`,
    agent_handoff_completed: `← ${agent} ${data.interrupted === 'true' ? 'interrupted' : data.outcome}`,
    setup_started: `Setting up: ${data.text}`,
    landing_queued: `Joined the merge queue of ${data.branch}.`,
    repair_started: `It goes back to the agent. ${data.text}`,
    dependencies_met: 'The work that it needs is on the base.',
    edited_by_hand: `Edited by hand: ${data.files}`,
    rewound: `Rewound to before handoff ${data.handoffIndex}.`,
    rewind_undone: 'The rewind was undone.',
    terminal_attached: "Opened in the program's own terminal.",
  }
  if (data.reason === 'no_worker' || data.reason === 'dependency') return data.detail ?? null
  return data.reason === 'quota' ? `Paused by a limit: ${data.detail}` : (texts[eventType] ?? null)
}

/** What passed between the user and the agents. A command that asks the user itself leaves it out. */
export const dialogueText = ({ eventType, data }: HistoryEvent, task: Task): string | null => {
  const handoff = task.agentChain[Number(data.handoffIndex)]
  const texts: Readonly<Record<string, string | null>> = {
    task_created: task.isChat ? null : `Task: ${task.description}`,
    agent_handoff_started: handoff?.inTerminal ? `You: ${handoff.input}` : null,
    message_sent: `${data.automatic ? 'Baton' : 'You'}: ${data.text}`,
    message_edited: `You changed a queued message to: ${data.text}`,
    messages_withdrawn: 'You took back what was queued.',
    questions_asked: `Question: ${data.text}`,
    answers_submitted: `You: ${data.text}`,
    permission_requested: `Asks for permission: ${data.tool} ${data.detail}`,
    permission_decided: data.decision === 'deny' ? 'Denied.' : 'Allowed.',
  }
  return texts[eventType] ?? null
}

const shortened = (lines: readonly string[], most: number, keep: 'first' | 'last'): string => {
  const kept = (keep === 'first' ? lines.slice(0, most) : lines.slice(-most)).map((line) =>
    clip(line, CALL_CHARS),
  )
  const rest = lines.length > most ? [`… ${plural(lines.length - most, 'more line')}`] : []
  return (keep === 'first' ? [...kept, ...rest] : [...rest, ...kept]).join('\n')
}

const callText = (content: string, { patch = '' }: ActivityDetails, full: boolean): string => {
  const oneLine = clip(
    content.trim().includes('\n') ? `${firstLine(content)} …` : content,
    CALL_CHARS,
  )
  const changes = patch
    .slice(Math.max(0, patch.search(/^@@/m)))
    .split('\n')
    .filter((line) => /^[+-]/.test(line))
  const diff = full ? patch.trimEnd() : shortened(changes, PATCH_LINES, 'first')
  return `• ${full ? content : oneLine}\n${indent(diff, '  ')}`
}

const resultText = (
  content: string,
  { failed, exitCode }: ActivityDetails,
  full: boolean,
): string => {
  const output = full
    ? content.trimEnd()
    : shortened(content.trimEnd().split('\n'), OUTPUT_LINES, 'last')
  const end = exitCode ? `(exit code ${exitCode})` : failed && '(failed)'
  return indent([output, end].filter(Boolean).join('\n'), '  ')
}

const todoText = (todos: NonNullable<ActivityDetails['todos']>): string => {
  const marks: Readonly<Record<string, string>> = { completed: 'x', in_progress: '>' }
  return todos.map(({ title, state }) => `[${marks[state] ?? ' '}] ${title}`).join('\n')
}

const isNearlyFull = ({ context, limit }: ActivityDetails): boolean =>
  (context ? (100 * context.used) / context.size : (limit?.usedPercent ?? 0)) >= WARN_PERCENT

interface View {
  /** Leaves nothing out, and shortens nothing. */
  readonly full: boolean
  /** Whether a result is that of a command. */
  readonly isCommand: boolean
}

/** For all activity but an agent's words and thinking, which come in pieces. Empty if it is left out. */
export const activityText = (
  event: PhaseEvent,
  details: ActivityDetails,
  { full, isCommand }: View,
): string => {
  const { type, content, metadata } = event
  switch (type) {
    case 'tool_call':
      return callText(content, details, full)
    case 'tool_result':
      return full || isCommand || details.failed ? resultText(content, details, full) : ''
    case 'todo':
      return details.todos ? todoText(details.todos) : content
    case 'user':
      return `> ${content}`
    case 'usage':
      return full || isNearlyFull(details) ? content : ''
    case 'error':
      return `Error: ${content}`
    default:
      if (details.notice) return `Note: ${content}`
      return full || !metadata?.unknown ? content : ''
  }
}
