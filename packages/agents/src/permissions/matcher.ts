// Matches rules in Claude Code's syntax: the user's own, and an agent's `tools` and `disallowedTools`.
import { homedir } from 'node:os'
import { hostMatches, isHostPattern } from '@baton/process'
import type { Need } from '../turn/turn.js'
import { EDIT_TOOLS } from './tool-rules.js'

type Rules = readonly string[]

const RULE_CHARS = 2000

/** `pattern` is null in a rule for a whole tool. */
const parseRule = (rule: string): { tool: string; pattern: string | null } | null => {
  const [, tool, pattern = null] = /^([\w.-]+|mcp__[\w.-]+__\*)(?:\((.+)\))?$/s.exec(rule) ?? []
  return tool ? { tool, pattern: tool === 'Bash' && pattern === '*' ? null : pattern } : null
}

const escapeMark = (mark: string): string => `\\${mark}`

/** `npm test:*` and `npm test *` both mean that command with any arguments. `\*` is a plain star. */
const commandMatches = (pattern: string, command: string): boolean => {
  const stem = pattern.replace(/(:| )\*$/, '')
  const source = stem.replace(/\\\*|[^\w\s]/g, (mark) =>
    mark === '*' ? '.*' : mark === '\\*' ? mark : escapeMark(mark),
  )
  return new RegExp(`^${source}${stem === pattern ? '' : '( .*)?'}$`, 's').test(command.trim())
}

const GLOB_PARTS: Readonly<Record<string, string>> = {
  '**/': '(.*/)?',
  '**': '.*',
  '*': '[^/]*',
  '\\*': '\\*',
}

/**
 * As in .gitignore, a pattern with no slash matches at any depth, and a folder covers its files.
 * `//` begins an absolute path, and `~/` one in the home folder. Only stars are special, so
 * `app/[id]` names just that folder.
 */
const globMatches = (given: string, path: string, flags = ''): boolean => {
  const glob = given.replace(/^~\//, () => `/${homedir()}/`)
  const body = glob
    .replace(/^\.?\/|\/$/g, '')
    .replace(/\\\*|\*\*\/?|\*|[^\w/]/g, (part) => GLOB_PARTS[part] ?? escapeMark(part))
  return new RegExp(`${/\/./.test(glob) ? '^' : '(^|/)'}${body}($|/)`, `s${flags}`).test(path)
}

const isAbsolutePattern = (glob: string): boolean => /^[~/]\//.test(glob)

/** Any editing tool stands for all of them, and `mcp__name` for each tool of that server. */
const toolMatches = (named: string, tool: string): boolean =>
  named === tool ||
  (EDIT_TOOLS.includes(named) && EDIT_TOOLS.includes(tool)) ||
  (named.startsWith('mcp__') && tool.split('__', 2).join('__') === named.replace(/__\*$/, ''))

const patternMatches = (tool: string, pattern: string, spelling: string): boolean => {
  if (tool === 'Bash') return commandMatches(pattern, spelling)
  if (tool === 'WebFetch') return hostMatches(/^domain:(.*)/.exec(pattern)?.[1] ?? '', spelling)
  return isAbsolutePattern(pattern) === spelling.startsWith('/') && globMatches(pattern, spelling)
}

export const ruleCovers = (rule: string, { tool, spellings }: Need): boolean => {
  const parsed = parseRule(rule)
  if (!parsed || !toolMatches(parsed.tool, tool)) return false
  const { pattern } = parsed
  return pattern === null || spellings.some((it) => patternMatches(tool, pattern, it))
}

const SHELL_SYNTAX = /[;&|<>`$(){}\n\r\\]/

/** A forbidden command is also looked for in a line that was not understood, between any of the shell's marks. */
export const rulesForbid = (
  rules: Rules,
  tool: string,
  detail: string,
  needs: readonly Need[],
): boolean => {
  const pieces = { tool, spellings: tool === 'Bash' ? detail.split(SHELL_SYNTAX) : [] }
  const others = needs.filter((it) => it.tool === 'Bash' || it.tool === 'WebFetch')
  return (
    rules.includes(tool) ||
    (!EDIT_TOOLS.includes(tool) &&
      rules.some((rule) => [pieces, ...others].some((need) => ruleCovers(rule, need))))
  )
}

/** Whether a rule such as `Edit(secrets/**)` forbids any of these paths, in upper or lower case. */
export const rulesForbidPath = (
  rules: Rules,
  tool: 'Read' | 'Edit',
  paths: readonly string[],
): boolean =>
  rules.map(parseRule).some((rule) => {
    const pattern = rule && toolMatches(rule.tool, tool) && rule.pattern
    return pattern && paths.some((path) => globMatches(pattern, path, 'i'))
  })

/** Why a rule that a user has typed could never match, or null. */
export const findRuleProblem = (rule: string): string | null => {
  if (rule.length > RULE_CHARS) return `A rule has at most ${RULE_CHARS} characters.`
  const parsed = parseRule(rule)
  if (!parsed || !/^([A-Z]|mcp__|\w+_|[a-z]+$)/.test(rule))
    return `"${rule}" is not a rule. Give a tool's name, perhaps with a pattern, such as Bash(npm test:*).`
  const { tool, pattern } = parsed
  if (pattern === null) return null
  if (tool === 'Bash')
    return /[;&|<>`$\n]/.test(pattern.replace(/\\.|'[^']*'|"[^"]*"/gs, ''))
      ? 'A rule is for one command, with no redirection or variable. Make a rule for each command of the line.'
      : null
  if (tool === 'WebFetch')
    return pattern.startsWith('domain:') && isHostPattern(pattern.slice('domain:'.length))
      ? null
      : 'A rule for a host has the form WebFetch(domain:example.com).'
  return tool === 'Read' || EDIT_TOOLS.includes(tool)
    ? null
    : `A rule for ${tool} takes no pattern.`
}
