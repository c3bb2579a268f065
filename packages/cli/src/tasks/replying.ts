// Giving a task what it waits for, from a command's arguments or from the terminal.
import { createInterface } from 'node:readline/promises'
import type { Client, Result, Task } from '@baton/shared'
import { tame, tell } from '../terminal.js'
import { causeOf, resultOf } from './describe.js'

const decisions: Readonly<Record<string, 'once' | 'task'>> = {
  y: 'once',
  yes: 'once',
  allow: 'once',
  always: 'task',
}

/** Answers open questions, decides an open permission, or else is a message. */
export const reply = (
  { call }: Client,
  { id, status }: Task,
  texts: readonly string[],
): Promise<Result<Task>> => {
  const text = texts.join(' ')
  if (status.type === 'awaiting_input')
    return call('answer', {
      params: { id },
      body: {
        answers: status.questions.length === 1 ? [text] : texts,
        questionId: status.questionId,
      },
    })
  if (status.type !== 'waiting' || !status.permissionId)
    return call('sendMessage', { params: { id }, body: { text } })
  const decision = new Map(Object.entries(decisions)).get(text.trim().toLowerCase()) ?? 'deny'
  const reason = decision !== 'deny' || /^\s*(no?|deny)?\s*$/i.test(text) ? null : text
  return call('decidePermission', {
    params: { id, permissionId: status.permissionId },
    body: { decision, reason },
  })
}

const promptsFor = (task: Task): readonly string[] => {
  const { status } = task
  if (status.type === 'awaiting_input') return status.questions
  if (status.type !== 'waiting') return []
  if (status.permissionId) return [`${status.detail}\nAllow it? Reply yes, always, no, or why not.`]
  return status.reason === 'no_report' || status.reason === 'blocked'
    ? [`${resultOf(task)}\n${causeOf(status)} Reply, or press Enter to leave it.`]
    : []
}

/** Null when there is no terminal, nothing to ask, or no reply. */
export const askUser = async (
  task: Task,
  signal: AbortSignal,
): Promise<readonly string[] | null> => {
  const prompts = promptsFor(task)
  if (prompts.length === 0 || !process.stdin.isTTY) return null
  // The terminal edits the line itself, and so Ctrl-C stays a signal.
  const terminal = createInterface({ input: process.stdin, terminal: false, signal })
  const lines = terminal[Symbol.asyncIterator]()
  const texts: string[] = []
  try {
    for (const prompt of prompts) {
      tell(`\n${tame(prompt.trim())}`)
      process.stderr.write('> ')
      const line = await lines.next()
      if (line.done) return null
      texts.push(line.value)
    }
  } finally {
    terminal.close()
  }
  return texts.some((text) => text.trim()) ? texts : null
}
