// Recognises commands that only read. Codex has no tool for reading files, so without this the
// user would be asked about every `cat` and `rg`.

const READERS = ['cat', 'grep', 'head', 'ls', 'nl', 'pwd', 'rg', 'tail', 'wc']
const GIT_READERS = ['diff', 'log', 'ls-files', 'show', 'status']
const LONG_FLAGS =
  /^--(files|hidden|glob|type|line-number|stat|short|porcelain|oneline|name-only|name-status|cached|staged|branch)?$/

/** Short flags that read a list of files, follow links or run a program are left out. */
const isPlainFlag = (flag: string): boolean =>
  LONG_FLAGS.test(flag) || /^-[\dabceghilmnoqrsuvwABCEFS]+$/.test(flag)

/** The paths that a command may read, if it can do nothing else. Null for any other command. */
export const operandsIfReadOnly = ([name = '', ...args]: readonly string[]):
  readonly string[] | null => {
  if (name === 'echo' || name === 'true') return []
  const isFlag = (arg: string): boolean => arg.startsWith('-')
  // The one form of sed that is allowed prints a range of lines: `sed -n 1,80p FILE`.
  if (name === 'sed' && args[0] === '-n' && /^\d+(,\d+)?p$/.test(args[1] ?? ''))
    return args.slice(2).some(isFlag) ? null : args.slice(2)
  const isGit = name === 'git' && GIT_READERS.includes(args[0] ?? '')
  if (!(isGit || READERS.includes(name)) || !args.filter(isFlag).every(isPlainFlag)) return null
  return args.slice(isGit ? 1 : 0).filter((arg) => !isFlag(arg))
}
