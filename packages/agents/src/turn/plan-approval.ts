// A program's own request to leave its plan mode, as a question to the user.
import type { Question } from './turn.js'

const APPROVE = { label: 'Approve', description: 'The agent carries out this plan.' }
const KEEP_PLANNING = { label: 'Keep planning', description: 'Or write what should change.' }

export const planQuestion = (plan: string): Question => ({
  question: `${plan.trim()}\n\nGo ahead with this plan?`.trim(),
  options: [APPROVE, KEEP_PLANNING],
  multiple: false,
})

export const approvesPlan = (answer = ''): boolean => /^(approved?|yes)[.!]?$/i.test(answer.trim())

/** Whether the user wrote something, as opposed to only choosing to keep planning. */
export const isOwnWords = (answer?: string): answer is string =>
  answer !== undefined && answer !== KEEP_PLANNING.label
