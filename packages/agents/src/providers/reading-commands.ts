// Codex has no tool for reading files: it runs `cat` or `rg`, and asks about each.

/** A word that the shell would not expand, or what joins two commands. */
const TOKEN = /(?:'[^']*'|"[^"$`\\!]*"|[\w./:,=@%+-]+|\||&&)(?: +|$)/gy

const READERS = ['cat', 'grep', 'head', 'ls', 'nl', 'pwd', 'rg', 'tail', 'wc']
const GIT_READERS = ['diff', 'log', 'ls-files', 'show', 'status']
const LONG_FLAGS =
  /^--(files|hidden|glob|type|line-number|stat|short|porcelain|oneline|name-only|name-status|cached|staged|branch)?$/

/** Short flags that read a list of files, follow links or run a program are left out. */
const isPlainFlag = (flag: string): boolean =>
  LONG_FLAGS.test(flag) || /^-[\dabcghilnorsuvwABCEFS]+$/.test(flag)

const operandsOf = ([name = '', ...rest]: readonly string[]): readonly string[] | null => {
  const isSlice = name === 'sed' && rest[0] === '-n' && /^\d+(,\d+)?p$/.test(rest[1] ?? '')
  const isGit = name === 'git' && GIT_READERS.includes(rest[0] ?? '')
  const args = isSlice
    ? rest.slice(2)
    : isGit
      ? rest.slice(1)
      : READERS.includes(name)
        ? rest
        : null
  const flags = args?.filter((arg) => arg.startsWith('-')) ?? []
  return args && flags.every((flag) => !isSlice && isPlainFlag(flag))
    ? args.filter((arg) => !arg.startsWith('-'))
    : null
}

/** The operands of a command line that can do nothing but read them. Null for any other line. */
export const operandsIfReading = (line: string): readonly string[] | null => {
  const tokens = line.trim().match(TOKEN) ?? []
  if (tokens.join('') !== line.trim()) return null
  const commands: string[][] = [[]]
  for (const token of tokens.map((it) => it.trimEnd()))
    if (token === '|' || token === '&&') commands.push([])
    else commands.at(-1)?.push(token.replace(/^(["'])([^]*)\1$/, '$2'))
  const operands = commands.map(operandsOf)
  return operands.every((it) => it !== null) ? operands.flat() : null
}
