// The rules that a prompt offers.
import { dirname } from 'node:path'
import { ruleForHost } from '@baton/shared/internal'
import type { Need } from '../turn/turn.js'
import { findRuleProblem, ruleCovers } from './matcher.js'
import { EDIT_TOOLS } from './tool-rules.js'

const MOST_SUGGESTIONS = 8

/** A rule for all uses of one of these would allow nearly anything. */
const TOO_POWERFUL =
  /(^|\/)((ba|z|da|fi)?sh|env|eval|exec|command|builtin|source|export|sudo|doas|xargs|find|time|timeout|nice|nohup|ssh|node|deno|bunx?|npx|python[\d.]*|ruby|perl|awk|rm)$/

/** After one of these, the next word says what runs. */
const RUNS_NEXT_WORD = /^(run|exec|dlx|x)$/
const SUBCOMMAND = /^[a-z][\w:-]*$/

const plainStars = (text: string): string => text.replaceAll('*', '\\*')

const forCommand = (command: string): readonly string[] => {
  const [program = '', second = '', third = ''] = command.split(' ')
  const subcommand = RUNS_NEXT_WORD.test(second) ? [second, third] : [second]
  const isProgram = /^[\w./-]+$/.test(program)
  const hasSubcommand = subcommand.every((it) => SUBCOMMAND.test(it))
  const isWeak = !TOO_POWERFUL.test(program)
  const prefixes = [
    ...(isProgram && hasSubcommand && (isWeak || program === 'npx')
      ? [[program, ...subcommand].join(' ')]
      : []),
    ...(isProgram && isWeak ? [program] : []),
  ]
  return [plainStars(command), ...prefixes.map((it) => `${it}:*`)].map((it) => `Bash(${it})`)
}

const forNeed = ({ tool, spellings: [spelling] }: Need): readonly string[] => {
  const worksOnAnything = ['Bash', 'Read', 'WebFetch', ...EDIT_TOOLS].includes(tool)
  if (spelling === undefined) return worksOnAnything ? [] : [tool]
  if (tool === 'Bash') return forCommand(spelling)
  if (tool === 'WebFetch') return [ruleForHost(spelling)]
  const [file, folder] = [plainStars(spelling), plainStars(dirname(spelling))]
  return [`${tool}(/${file})`, ...(folder.length > 1 ? [`${tool}(/${folder}/**)`] : [])]
}

/** Narrowest first. Each covers at least one of the needs. */
export const suggestRules = (needs: readonly Need[]): readonly string[] => {
  const ranked = needs.flatMap((need) =>
    forNeed(need)
      .filter((rule) => findRuleProblem(rule) === null && ruleCovers(rule, need))
      .map((rule, breadth) => ({ rule, breadth })),
  )
  const rules = ranked.toSorted((a, b) => a.breadth - b.breadth).map(({ rule }) => rule)
  return [...new Set(rules)].slice(0, MOST_SUGGESTIONS)
}
