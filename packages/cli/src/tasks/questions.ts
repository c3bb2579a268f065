// Questions that offer answers: how they are shown, and how a number picks one.
import type { TaskSummary } from '@baton/shared'
import type { OpenQuestion, QuestionOptions } from '@baton/shared/internal'

/** Where a label begins with a digit, "2" could mean that label or the second one. */
const isNumbered = ({ options }: QuestionOptions): boolean =>
  !options.some(({ label }) => /^\s*\d/.test(label))

const withOptions = (question: string, offer: QuestionOptions | undefined): string => {
  if (!offer?.options.length) return question
  const lines = offer.options.map(({ label, description }, at) => {
    const mark = isNumbered(offer) ? `${at + 1}.` : '-'
    return `  ${mark} ${label}${description && `: ${description}`}`
  })
  const several = offer.multiple ? ['  Choose any, with commas between them.'] : []
  return [question, ...lines, ...several].join('\n')
}

export const openQuestions = ({ status, questionOptions }: TaskSummary): readonly string[] =>
  status.type === 'awaiting_input'
    ? status.questions.map((question, at) => withOptions(question, questionOptions[at]))
    : []

const describeQuestion = ({ questionId, agentName, questions, options }: OpenQuestion): string =>
  [
    `Question ${questionId}${agentName ? `, from ${agentName}` : ''}:`,
    ...questions.map((question, at) => withOptions(question, options[at])),
  ].join('\n')

/** Where several are open, each has the id that picks it. */
export const describeQuestions = (task: TaskSummary): string =>
  task.openQuestions.length > 1
    ? task.openQuestions.map(describeQuestion).join('\n\n')
    : openQuestions(task).join('\n')

/** The labels that the numbers in a reply stand for. Any other reply is the answer as it is. */
export const answerIn = (reply: string, offer: QuestionOptions | undefined): string => {
  if (!offer || !isNumbered(offer) || !/^\d+([\s,]+\d+)*$/.test(reply.trim())) return reply
  const numbers = [...new Set(reply.match(/\d+/g))]
  const labels = numbers.flatMap((number) => offer.options[Number(number) - 1]?.label ?? [])
  const isValid = labels.length === numbers.length && (offer.multiple || labels.length === 1)
  return isValid ? labels.join(', ') : reply
}
