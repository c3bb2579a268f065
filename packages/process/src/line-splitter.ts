const MIB = 1024 * 1024
const MAX_LINE_BYTES = 16 * MIB
const NEWLINE = 10

interface LineSplitter {
  /** The lines that this chunk completes, each with its `\n`. */
  readonly push: (chunk: Buffer) => readonly string[]
  /** The last line, if it had no `\n`. */
  readonly end: () => readonly string[]
}

/** Splits bytes on `\n` alone. That byte is never inside a character, so lines decode cleanly. */
export const lineSplitter = (maxBytes: number = MAX_LINE_BYTES): LineSplitter => {
  let parts: Buffer[] = []
  let size = 0

  const append = (part: Buffer): void => {
    if (size < maxBytes) parts.push(part.subarray(0, maxBytes - size))
    size += part.length
  }

  const takeLine = (): string => {
    const bytes = Buffer.concat(parts)
    const dropped = size - bytes.length
    parts = []
    size = 0
    return dropped === 0
      ? bytes.toString()
      : `${bytes.toString().replace(/\ufffd$/, '')} [Baton dropped ${dropped} bytes: ` +
          `a line is limited to ${maxBytes / MIB} MiB]`
  }

  return {
    push: (chunk) => {
      const lines: string[] = []
      let from = 0
      for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, from)) {
        if (size === 0 && at - from <= maxBytes) lines.push(chunk.toString('utf8', from, at + 1))
        else {
          append(chunk.subarray(from, at))
          lines.push(`${takeLine()}\n`)
        }
        from = at + 1
      }
      if (from < chunk.length) append(chunk.subarray(from))
      return lines
    },
    end: () => (size > 0 ? [takeLine()] : []),
  }
}

export const withoutNewline = (line: string): string =>
  line.endsWith('\r\n') ? line.slice(0, -2) : line.endsWith('\n') ? line.slice(0, -1) : line
