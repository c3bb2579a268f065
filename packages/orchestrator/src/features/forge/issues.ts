// Reads an issue into what a new task needs of it.
import { describeIssue, type IssueFact } from '@baton/domain'
import { issueNumberIn, type Comment, type Forge } from '@baton/forge'
import { clip } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { fail, recoverFrom, type Fallible } from '../../engine/failure.js'

export interface IssueRequest {
  /** Its number, or its address. */
  readonly issue: number | string
  /** What the user has added. */
  readonly own: string | null
  readonly writersOnly: boolean
}

export interface ReadIssue {
  readonly description: string
  readonly fact: IssueFact
}

const numberOf = ({ address }: Forge, issue: number | string): Fallible<number> => {
  const number = /^#?\d{1,9}$/.test(`${issue}`.trim())
    ? Number(`${issue}`.replace('#', ''))
    : issueNumberIn(address, `${issue}`)
  return number
    ? TE.right(number)
    : fail(
        'unusable',
        `"${clip(`${issue}`, 200)}" is not the number or the address of an issue of ${address.repo}.`,
      )
}

export const readIssue = (
  forge: Forge,
  { issue, own, writersOnly }: IssueRequest,
): Fallible<ReadIssue> => {
  // Where the token may not ask who can write, a comment counts as anyone's.
  const withRight = (comment: Comment): Fallible<Comment & { isByWriter: boolean }> =>
    pipe(
      forge.canWrite(comment.author),
      recoverFrom('unusable', TE.right(false)),
      TE.map((isByWriter) => ({ ...comment, isByWriter })),
    )
  return pipe(
    numberOf(forge, issue),
    TE.flatMap((number) =>
      recoverFrom(
        'not_found',
        TE.flatMap(forge.checkAccess, () =>
          fail('unusable', `${forge.address.repo} has no issue #${number}.`),
        ),
      )(forge.readIssue(number)),
    ),
    TE.bindW('comments', ({ number }) =>
      TE.flatMap(forge.listComments(number), TE.traverseSeqArray(withRight)),
    ),
    TE.map((text) => {
      const [description, guarded] = [
        describeIssue(text, own, writersOnly),
        describeIssue(text, own, true),
      ]
      const link = { number: text.number, url: text.url }
      const forUnattended = guarded === description ? null : guarded
      return { description, fact: { type: 'IssueLinked', issue: link, forUnattended } }
    }),
  )
}
