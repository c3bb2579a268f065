// The question why one line is there, and its answer.
import type { Routes, Why } from '@baton/shared'
import type { QueryOf } from '@baton/shared/internal'
import { call, fromResult, isReply, loading } from '../../core/index.js'
import type { Remote, RuntimeMsg, Update } from '../../core/index.js'

export type Question = QueryOf<Routes['why']>

export type LineWhy = { readonly question: Question; readonly answer: Remote<Why> } | null

const isSame = (a: Question, b?: Question): boolean => JSON.stringify(a) === JSON.stringify(b)

/** Asking again about the same line closes its answer. */
export const ask = (open: LineWhy, question: Question): Update<LineWhy> =>
  isSame(question, open?.question)
    ? [null, []]
    : [{ question, answer: loading }, [call('why', { query: question })]]

export const withAnswer = (open: LineWhy, msg: RuntimeMsg): LineWhy =>
  open && isReply(msg, 'why') && isSame(open.question, msg.request.query)
    ? { ...open, answer: fromResult(msg.result) }
    : open
