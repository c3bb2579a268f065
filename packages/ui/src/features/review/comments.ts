import { clip, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import type { Line } from './patch.js'

const CODE_CHARS = 1000

export const Comment = struct({
  path: t.string,
  line: t.number,
  removed: t.boolean,
  code: t.string,
  text: t.string,
})
export type Comment = t.TypeOf<typeof Comment>

export const commentOn = (path: string, { newNumber, oldNumber, text }: Line): Comment => ({
  path,
  line: newNumber ?? oldNumber ?? 0,
  removed: newNumber === null,
  code: clip(text, CODE_CHARS),
  text: '',
})

/** The code must match too, so that a comment never moves to another line when the file changes. */
export const isSameLine = (a: Comment, b: Comment): boolean =>
  a.path === b.path && a.line === b.line && a.removed === b.removed && a.code === b.code

export const locationOf = ({ path, line, removed }: Comment): string =>
  `${path}, ${removed ? 'removed line' : 'line'} ${line}`

export const nonEmpty = (comments: readonly Comment[]): readonly Comment[] =>
  comments.filter(({ text }) => text.trim() !== '')
