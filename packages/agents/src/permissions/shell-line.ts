// Takes a shell line apart into the commands that it runs. What it does not fully understand, it gives up on.
import { parse } from 'unbash'
import type { Assignment, Command, Redirection, Statement, Word, WordPart } from 'unbash'

export interface ShellWord {
  /** As it was written, with its quotes. */
  readonly text: string
  readonly value: string
  /** Whether the shell may replace it with paths, because it has a wildcard or a `~`. */
  readonly expands: boolean
}

export interface SimpleCommand {
  /** The `NAME=value` words before it. */
  readonly variables: readonly ShellWord[]
  readonly words: readonly ShellWord[]
  /** The files that it is redirected from and to. */
  readonly reads: readonly string[]
  readonly writes: readonly string[]
}

/** Parsing is quick, but a longer line is a script that a person should see. */
const LINE_CHARS = 20_000

const allOrNull = <A>(items: readonly (A | null)[]): readonly A[] | null =>
  items.every((item) => item !== null) ? items : null

const isPlain = (part: WordPart): boolean =>
  part.type === 'DoubleQuoted' || (part.type === 'Glob' && part.kind === 'bracket')
    ? part.parts.every(isPlain)
    : ['Literal', 'SingleQuoted', 'Glob'].includes(part.type)

const wordOf = (word: Word | Assignment): ShellWord | null => {
  if (word.type === 'Assignment') {
    const value = word.value.type === 'Word' && !word.index && !word.append && wordOf(word.value)
    return value ? { ...value, text: word.text, value: `${word.name}=${value.value}` } : null
  }
  const { text, value, parts = [] } = word
  // zsh, which some programs use, expands a leading `=`, and a `$` where bash does not.
  if (!parts.every(isPlain) || /^=./.test(text) || /\$[~=^+]/.test(text)) return null
  return { text, value, expands: /(^|[=:])~/.test(text) || parts.some((it) => it.type === 'Glob') }
}

type Files = Pick<SimpleCommand, 'reads' | 'writes'>
const NO_FILES: Files = { reads: [], writes: [] }

const filesOf = (redirection: Redirection): Files | null => {
  if (redirection.descriptor?.type === 'FileDescriptorVariable') return null
  if (redirection.type === 'HereDoc')
    return redirection.closing && redirection.delimiter?.quoted ? NO_FILES : null
  const target = redirection.target && wordOf(redirection.target)
  if (!target || target.expands) return null
  const { operator } = redirection
  const isDescriptor = operator.endsWith('&') && /^(\d|-)$/.test(target.text)
  if (operator === '<<<' || isDescriptor || target.value === '/dev/null') return NO_FILES
  return operator === '<'
    ? { reads: [target.value], writes: [] }
    : { reads: [], writes: [target.value] }
}

const simpleCommandOf = ({ name, prefix, args, redirects }: Command): SimpleCommand | null => {
  const variables = allOrNull(prefix.filter((it) => it.type === 'Assignment').map(wordOf))
  const words = allOrNull([...(name ? [name] : []), ...args].map(wordOf))
  const files = allOrNull(redirects.map(filesOf))
  if (!variables || !words?.[0] || words[0].expands || !files) return null
  return {
    variables,
    words,
    reads: files.flatMap((it) => it.reads),
    writes: files.flatMap((it) => it.writes),
  }
}

const commandsOf = (node: Statement | Statement['command']): readonly (SimpleCommand | null)[] => {
  switch (node.type) {
    case 'Command':
      return [simpleCommandOf(node)]
    case 'Statement':
      return commandsOf(node.command)
    case 'AndOr':
    case 'Pipeline':
      return node.commands.flatMap(commandsOf)
    case 'Subshell':
    case 'BraceGroup':
      return node.body.commands.flatMap(commandsOf)
    default:
      return [null]
  }
}

/** In the order in which they are written. Null for a line with a substitution, a variable, a loop or a mistake. */
export const commandsIn = (line: string): readonly SimpleCommand[] | null => {
  if (line.length > LINE_CHARS || line.includes('\0')) return null
  const script = parse(line)
  const commands = allOrNull(script.commands.flatMap(commandsOf))
  // The parser reads words when they are first asked for, and may find mistakes only then.
  return script.errors?.length || !commands?.length ? null : commands
}
