export interface Line {
  readonly kind: 'same' | 'added' | 'deleted'
  readonly text: string
  readonly oldNumber: number | null
  readonly newNumber: number | null
  /** True for a last line that has no newline. */
  readonly unended: boolean
}

export interface Hunk {
  readonly header: string
  readonly lines: readonly Line[]
}

export const hunksOf = (patch: string): readonly Hunk[] => {
  const hunks: { header: string; lines: Line[] }[] = []
  let lines: Line[] | null = null
  let [oldAt, newAt] = [0, 0]
  for (const raw of patch.split('\n')) {
    const [mark, text] = [raw[0], raw.slice(1).replace(/\r$/, '')]
    const header = mark === '@' ? /^@@ -(\d+)\S* \+(\d+)/.exec(raw) : null
    const last = lines?.at(-1)
    if (header) {
      ;[oldAt, newAt] = [Number(header[1]), Number(header[2])]
      hunks.push({ header: raw, lines: (lines = []) })
    } else if (mark === '\\' && last) lines?.splice(-1, 1, { ...last, unended: true })
    else if (mark === ' ' || mark === '+' || mark === '-')
      lines?.push({
        kind: mark === ' ' ? 'same' : mark === '+' ? 'added' : 'deleted',
        text,
        oldNumber: mark === '+' ? null : oldAt++,
        newNumber: mark === '-' ? null : newAt++,
        unended: false,
      })
    else lines = null
  }
  return hunks
}

/** Rows for the side-by-side view: a run of deleted lines faces the added ones that follow it. */
export const paired = (
  lines: readonly Line[],
): readonly (readonly [Line | null, Line | null])[] => {
  const rows: [Line | null, Line | null][] = []
  let open = 0
  for (const line of lines) {
    const facing = line.kind === 'added' ? rows[open] : undefined
    if (facing) facing[1] = line
    else rows.push([line.kind === 'added' ? null : line, line.kind === 'deleted' ? null : line])
    if (line.kind !== 'deleted') open = facing ? open + 1 : rows.length
  }
  return rows
}
