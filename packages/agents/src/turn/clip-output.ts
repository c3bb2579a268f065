import { byteLength, limits, mebibytes, takeBytes } from '@baton/shared/internal'

export const ERROR_CHARS = 4000

const CUT_MARK = `\n[Baton cut this output at ${mebibytes(limits.outputBytes)}. The activity has all of it.]`

export const clipOutput = (output: string): string =>
  byteLength(output) <= limits.outputBytes
    ? output
    : takeBytes(output, limits.outputBytes - CUT_MARK.length) + CUT_MARK
