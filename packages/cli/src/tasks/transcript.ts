// Writes a task's entries as they come. Agents' text is indented, so it cannot pass for Baton's own.
import type { PhaseEvent, Task } from '@baton/shared'
import { ActivityDetails, match } from '@baton/shared/internal'
import { sanitize } from '../core/terminal.js'
import { activityText, dialogueText, historyText, indent } from './entry-text.js'
import type { Entry } from './progress.js'

export interface Transcript {
  readonly add: (entry: Entry) => void
  /** Ends a line that an agent's words have left open. Call it before writing anything else. */
  readonly endLine: () => void
}

interface TranscriptOptions {
  readonly write: (text: string) => void
  /** With the task, it also shows the user's messages and the questions that were asked. */
  readonly task?: Task
  /** Also shows thinking and every tool's whole result. */
  readonly full?: boolean
}

const marginOf = ({ parentCallId }: ActivityDetails): string => (parentCallId ? '      ' : '  ')

export const transcript = ({ write, task, full = false }: TranscriptOptions): Transcript => {
  const commandCalls = new Set<string | undefined>()
  let handoff: string | undefined
  let message: string | undefined
  let isLineOpen = false

  const endLine = (): void => {
    if (isLineOpen) write('\n')
    isLineOpen = false
  }

  const writeLines = (text: string): void => {
    endLine()
    write(`${sanitize(text.trimEnd())}\n`)
  }

  /** Agents that run at once, or a caller that goes on, take turns in the one transcript. */
  const turnTo = ({ handoffIndex }: PhaseEvent): void => {
    if (handoffIndex === null || `${handoffIndex}` === handoff) return
    handoff = `${handoffIndex}`
    writeLines(`… index ${handoff} goes on`)
  }

  /** The pieces of one message continue one another. Text with no message is a whole line. */
  const addWords = (event: PhaseEvent, details: ActivityDetails): void => {
    const isNew = details.message === undefined || details.message !== message
    const margin = marginOf(details)
    turnTo(event)
    message = details.message
    if (isNew) endLine()
    if (isNew && event.type === 'thinking') writeLines(`${margin}(thinking)`)
    if (event.type === 'thinking' && !full) return
    const text = sanitize(details.message === undefined ? `${event.content}\n` : event.content)
    const indented = indent(text, margin)
    write(isLineOpen && indented.startsWith(margin) ? indented.slice(margin.length) : indented)
    if (text !== '') isLineOpen = !text.endsWith('\n')
  }

  const addActivity = (event: PhaseEvent): void => {
    const details = match(ActivityDetails, event.metadata) ?? {}
    if (event.type === 'text' || event.type === 'thinking') return addWords(event, details)
    if (event.type === 'tool_call' && details.tool === 'Bash') commandCalls.add(details.callId)
    const wasCommand = event.type === 'tool_result' && commandCalls.delete(details.callId)
    const isCommand = wasCommand || details.exitCode !== undefined
    const text = activityText(event, details, { full, isCommand })
    if (text.trim() === '') return
    turnTo(event)
    writeLines(indent(sanitize(text), marginOf(details)))
  }

  const add = (entry: Entry): void => {
    if (entry.type === 'activity') return addActivity(entry.event)
    if (entry.type === 'phase') return writeLines(entry.text)
    const { eventType, data } = entry.event
    if (eventType === 'agent_handoff_started') handoff = data.handoffIndex
    for (const text of [historyText(entry.event), task && dialogueText(entry.event, task)])
      if (text) writeLines(text.replaceAll('\n', '\n  '))
  }

  return { add, endLine }
}
