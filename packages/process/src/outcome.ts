// How a program ended or why it did not start, and the words for each.

export type Exit =
  | { readonly type: 'exited'; readonly code: number }
  | { readonly type: 'killed'; readonly signal: NodeJS.Signals }

export interface Outcome {
  readonly program: string
  readonly exit: Exit
  /** The end of its standard error, without colour codes. */
  readonly stderrTail: string
}

export interface StartFailure {
  readonly program: string
  readonly cause: NodeJS.ErrnoException
}

export const succeeded = ({ exit }: Outcome): boolean => exit.type === 'exited' && exit.code === 0

/** For example, "exited with code 2". */
export const describeExit = (exit: Exit): string =>
  exit.type === 'killed' ? `was ended by ${exit.signal}` : `exited with code ${exit.code}`

/** For example, `"node" exited with code 1: no such file`. Null if the program succeeded. */
export const describeFailure = (outcome: Outcome, subject?: string): string | null => {
  const { program, exit, stderrTail } = outcome
  const detail = stderrTail ? `: ${stderrTail}` : ' and wrote nothing to standard error.'
  return succeeded(outcome) ? null : `${subject ?? `"${program}"`} ${describeExit(exit)}${detail}`
}

export const describeStartFailure = ({ program, cause }: StartFailure): string => {
  const advice = program.includes(' ')
    ? 'Give each argument as an item of its own'
    : 'Install it, or put it on the PATH of the Baton server'
  const reasons: Record<string, string> = {
    ENOENT: `it was not found. ${advice}`,
    EACCES: 'it is not executable',
  }
  return `Could not start "${program}": ${reasons[cause.code ?? ''] ?? cause.message}.`
}
