import parseDiff from 'parse-diff'
import type { Change } from 'parse-diff'

export interface Line {
  readonly kind: 'same' | 'added' | 'deleted'
  readonly text: string
  readonly oldNumber: number | null
  readonly newNumber: number | null
  /** True for a last line that has no newline. */
  readonly lacksNewline: boolean
  readonly endsInCrlf: boolean
}

export interface Hunk {
  readonly header: string
  readonly lines: readonly Line[]
}

type Row = [left: Line | null, right: Line | null]

const kinds = { normal: 'same', add: 'added', del: 'deleted' } as const

/** parse-diff lists git's "\ No newline at end of file" as one more change. */
const isNewlineNote = (change?: Change): boolean => change?.content[0] === '\\'

const toLine = (change: Change, next?: Change): Line => ({
  kind: kinds[change.type],
  text: change.content.slice(1).replace(/\r$/, ''),
  oldNumber: change.type === 'normal' ? change.ln1 : change.type === 'del' ? change.ln : null,
  newNumber: change.type === 'normal' ? change.ln2 : change.type === 'add' ? change.ln : null,
  lacksNewline: isNewlineNote(next),
  endsInCrlf: change.content.endsWith('\r'),
})

export const parsePatch = (patch: string): readonly Hunk[] =>
  parseDiff(patch)
    .flatMap(({ chunks }) => chunks)
    .map(({ content, changes }) => ({
      header: content,
      lines: changes.flatMap((it, at) => (isNewlineNote(it) ? [] : toLine(it, changes[at + 1]))),
    }))

/** Rows for the side-by-side view: a run of deleted lines faces the added ones that follow it. */
export const pairLines = (lines: readonly Line[]): readonly Row[] => {
  const rows: Row[] = []
  let firstUnpaired = 0
  for (const line of lines) {
    const facing = line.kind === 'added' ? rows[firstUnpaired] : undefined
    if (facing) facing[1] = line
    else rows.push([line.kind === 'added' ? null : line, line.kind === 'deleted' ? null : line])
    if (line.kind !== 'deleted') firstUnpaired = facing ? firstUnpaired + 1 : rows.length
  }
  return rows
}
