// An MCP server can ask the user to fill in a form, or to visit a page. Baton asks that as questions.
import { list, nullable, struct, withDefault } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { Question } from '../../turn/turn.js'
import { words } from './messages.js'

export type Ask = (questions: readonly Question[]) => Promise<readonly string[] | null>

const Field = struct({
  type: words,
  title: words,
  description: words,
  enum: withDefault(list(t.string), []),
})
type Field = t.TypeOf<typeof Field>

export const Elicitation = struct({
  subtype: t.literal('elicitation'),
  mcp_server_name: t.string,
  message: t.string,
  url: words,
  requested_schema: nullable(struct({ properties: withDefault(t.record(t.string, Field), {}) })),
})

const DECLINE = 'Decline'
const isYes = (answer: string): boolean => /^(yes|true|accept)$/i.test(answer.trim())

const questionOf = (lines: readonly string[], labels: readonly string[]): Question => ({
  question: lines.filter(Boolean).join('\n'),
  options: [...labels, DECLINE].map((label) => ({ label, description: '' })),
  multiple: false,
})

/** The server checks the values, so a wrong number is passed on as it was typed. */
const valueOf = ({ type }: Field, answer: string): unknown => {
  if (type === 'boolean') return isYes(answer)
  if (type === 'array') return answer.split(',').map((item) => item.trim())
  const isNumber = ['number', 'integer'].includes(type) && Number.isFinite(Number(answer))
  return isNumber ? Number(answer) : answer
}

export const answerForm = async (form: t.TypeOf<typeof Elicitation>, ask: Ask): Promise<object> => {
  const heading = [`The MCP server ${form.mcp_server_name} asks: ${form.message}`, form.url]
  const fields = Object.entries(form.requested_schema?.properties ?? {})
  const questions = fields.map(([name, field], index) =>
    questionOf(
      [...(index === 0 ? heading : []), field.title || name, field.description],
      field.type === 'boolean' ? ['Yes', 'No'] : field.enum,
    ),
  )
  const answers = await ask(fields.length > 0 ? questions : [questionOf(heading, ['Accept'])])
  if (!answers) return { action: 'cancel' }
  const isAccepted = fields.length > 0 ? !answers.includes(DECLINE) : answers.every(isYes)
  const values = fields.map(([name, field], index) => [name, valueOf(field, answers[index] ?? '')])
  return isAccepted
    ? { action: 'accept', content: Object.fromEntries(values) }
    : { action: 'decline' }
}
