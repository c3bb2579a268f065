// Turns a form that the program wants filled in (`elicitation/create`) into questions for the user.
import type { CreateElicitationResponse } from '@agentclientprotocol/sdk'
import { list, match, nullable, struct, withDefault } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { Question, TurnHost } from '../../turn/turn.js'

const Titled = struct({ const: t.string, title: t.string, description: withDefault(t.string, '') })
const choiceFields = {
  enum: withDefault(list(t.string), []),
  oneOf: withDefault(list(Titled), []),
  anyOf: withDefault(list(Titled), []),
}
const Field = struct({
  type: t.string,
  title: nullable(t.string),
  description: nullable(t.string),
  items: nullable(struct(choiceFields)),
  ...choiceFields,
})
type Field = t.TypeOf<typeof Field>

const Form = struct({
  message: t.string,
  requestedSchema: struct({ properties: withDefault(t.record(t.string, Field), {}) }),
})

type Value = string | number | boolean | string[]
type Choice = t.TypeOf<typeof Titled>

const plain = (title: string): Choice => ({ const: title, title, description: '' })
const YES_OR_NO = ['Yes', 'No'].map(plain)

const choicesOf = (field: Field): readonly Choice[] => {
  const { enum: values, oneOf, anyOf } = field.items ?? field
  return field.type === 'boolean' ? YES_OR_NO : [...values.map(plain), ...oneOf, ...anyOf]
}

const questionOf = (question: string, choices: readonly Choice[], multiple = false): Question => {
  const options = choices.map(({ title: label, description }) => ({ label, description }))
  return { question, options, multiple }
}

/** Null for an answer that does not fit the field. */
const valueOf = (field: Field, answer: string): Value | null => {
  const choices = choicesOf(field)
  const same = (a: string, b: string): boolean => a.toLowerCase() === b.trim().toLowerCase()
  const chosen = choices.find((it) => same(it.title, answer) || same(it.const, answer))?.const
  const number = answer.trim() === '' ? NaN : Number(answer)
  switch (field.type) {
    case 'boolean':
      return chosen ? chosen === 'Yes' : null
    case 'number':
      return Number.isFinite(number) ? number : null
    case 'integer':
      return Number.isInteger(number) ? number : null
    case 'array': {
      const several = choices.filter(({ title }) => `, ${answer}, `.includes(`, ${title}, `))
      return several.length > 0 ? several.map((it) => it.const) : null
    }
    default:
      return choices.length > 0 ? (chosen ?? null) : answer
  }
}

/** A program takes only answers that fit its form, so a question is asked until its answer does. */
export const fillInForm = async (
  host: TurnHost,
  request: unknown,
  withdrawn: AbortSignal,
): Promise<CreateElicitationResponse> => {
  const form = match(Form, request)
  if (!form) return { action: 'decline' }
  let open = Object.entries(form.requestedSchema.properties)
  if (open.length === 0) {
    const answers = await host.askUser([questionOf(form.message, YES_OR_NO)], withdrawn)
    if (!answers) return { action: 'cancel' }
    return /^\s*yes\s*$/i.test(answers[0] ?? '')
      ? { action: 'accept', content: {} }
      : { action: 'decline' }
  }

  const content = new Map<string, Value>()
  for (let heading = form.message; open.length > 0; heading = 'That answer does not fit.') {
    const questions = open.map(([name, field], index) => {
      const lines = [index === 0 && heading, field.title ?? name, field.description]
      return questionOf(lines.filter(Boolean).join('\n'), choicesOf(field), field.type === 'array')
    })
    const answers = await host.askUser(questions, withdrawn)
    if (!answers) return { action: 'cancel' }
    open.forEach(([name, field], index) => {
      const value = valueOf(field, answers[index] ?? '')
      if (value !== null) content.set(name, value)
    })
    open = open.filter(([name]) => !content.has(name))
  }
  return { action: 'accept', content: Object.fromEntries(content) }
}
