import { byteLength, limits, mebibytes, takeBytes } from '@baton/shared/internal'

const CUT_MARK = `\n[Baton cut this output at ${mebibytes(limits.outputBytes)}. The activity has all of it.]`

export const fitOutput = (output: string): string =>
  byteLength(output) <= limits.outputBytes
    ? output
    : takeBytes(output, limits.outputBytes - CUT_MARK.length) + CUT_MARK
