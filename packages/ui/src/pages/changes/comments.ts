import { clip, decodeJson, fenced, list, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { Line } from '../../parts/diff/patch.js'

const CODE_CHARS = 1000

const Comment = struct({
  path: t.string,
  line: t.number,
  removed: t.boolean,
  code: t.string,
  text: t.string,
})
export type Comment = t.TypeOf<typeof Comment>

export const commentOn = (path: string, { newNumber, oldNumber, text }: Line): Comment => ({
  ...{ path, line: newNumber ?? oldNumber ?? 0, removed: newNumber === null },
  ...{ code: clip(text, CODE_CHARS), text: '' },
})

/** The code counts too, so that a comment never slides onto another line when the file changes. */
export const isSamePlace = (a: Comment, b: Comment): boolean =>
  a.path === b.path && a.line === b.line && a.removed === b.removed && a.code === b.code

export const placeOf = ({ path, line, removed }: Comment): string =>
  `${path}, ${removed ? 'removed line' : 'line'} ${line}`

export const written = (comments: readonly Comment[]): readonly Comment[] =>
  comments.filter(({ text }) => text.trim() !== '')

export const draftsKey = (taskId: string): string => `baton.comments.${taskId}`

export const printDrafts = (comments: readonly Comment[]): string =>
  written(comments).length > 0 ? JSON.stringify(written(comments)) : ''

export const readDrafts = (text: string): readonly Comment[] => {
  const read = decodeJson(list(Comment), text)
  return read._tag === 'Right' ? read.right : []
}

export const followUp = (comments: readonly Comment[]): string =>
  [
    'I have reviewed the changes. Address each of these comments.',
    ...written(comments).map(
      (it) => `## ${placeOf(it)}\n\n${fenced('', it.code)}\n\n${it.text.trim()}`,
    ),
  ].join('\n\n')
