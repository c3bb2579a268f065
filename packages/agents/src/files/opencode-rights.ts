// Translates opencode's permissions. There the last rule that matches decides. In Baton a denial
// always wins, work inside the worktree needs no permission, and the rest asks unless it is listed.
import { list, match, oneOf, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import { isToolRule } from '../permissions/tool-rules.js'
import type { Rights } from './tool-names.js'

const Effect = oneOf('allow', 'ask', 'deny')
const Rule = struct({ action: t.string, resource: t.string, effect: Effect })
export type Rule = t.TypeOf<typeof Rule>

const Switches = t.record(t.string, t.boolean)
const ByAction = t.record(t.string, t.union([Effect, t.record(t.string, Effect)]))

/** Each of opencode's actions, and Claude Code's tools for it. */
const TOOLS: Readonly<Record<string, readonly string[]>> = {
  read: ['Read'],
  grep: ['Grep'],
  glob: ['Glob'],
  edit: ['Edit'],
  write: ['Write'],
  bash: ['Bash'],
  webfetch: ['WebFetch'],
  websearch: ['WebSearch'],
  task: ['Task', 'Agent'],
  skill: ['Skill'],
  todowrite: ['TodoWrite'],
}
const RENAMED: Readonly<Record<string, string>> = { shell: 'bash', subagent: 'task' }

/** Baton allows these inside the worktree, and cannot be made to ask. */
const NEVER_ASKED = ['read', 'grep', 'glob', 'edit', 'write', 'task', 'skill', 'todowrite']
const TAKES_PATTERNS = ['read', 'edit', 'write', 'bash']

/** opencode's `edit` also covers writing a whole file. */
const alsoForWrite = (rule: Rule): readonly Rule[] =>
  rule.action === 'edit' ? [rule, { ...rule, action: 'write' }] : [rule]

/** The rules of `tools: { bash: false }`. Null for any other value. */
export const rulesOfSwitches = (value: unknown): readonly Rule[] | null => {
  const switches = match(Switches, value)
  if (!switches) return null
  const rules = Object.entries(switches).map(([action, isOn]): Rule => {
    return { action: action.toLowerCase(), resource: '*', effect: isOn ? 'allow' : 'deny' }
  })
  return rules.some(({ action }) => action === 'write') ? rules : rules.flatMap(alsoForWrite)
}

/** The rules of `permission`, or of the list that opencode 2 calls `permissions`. Null if unreadable. */
export const rulesOfPermission = (value: unknown): readonly Rule[] | null => {
  const byAction = Effect.is(value) ? { '*': value } : match(ByAction, value)
  const rules = byAction
    ? Object.entries(byAction).flatMap(([action, setting]) =>
        Object.entries(Effect.is(setting) ? { '*': setting } : setting).map(
          ([resource, effect]): Rule => ({ action, resource, effect }),
        ),
      )
    : match(list(Rule), value)
  return (
    rules?.map((it) => ({ ...it, action: it.action.toLowerCase() })).flatMap(alsoForWrite) ?? null
  )
}

const actionOf = ({ action }: Rule): string => RENAMED[action] ?? action
const isForAll = ({ resource }: Rule): boolean => /^(\*+|\*\*\/\*)$/.test(resource)

/** Two patterns can match the same text only if they agree up to the first wildcard. */
const mayOverlap = (a: Rule, b: Rule): boolean => {
  const [first = '', second = ''] = [a, b].map(({ resource }) => resource.split(/ ?[*?]/)[0])
  return first.startsWith(second) || second.startsWith(first)
}

/** What Baton does in place of a rule: a rule of its own, or a difference that the user must know. */
interface Outcome {
  readonly approve?: readonly string[]
  readonly forbid?: readonly string[]
  readonly instead?: 'asks' | 'allows it' | 'denies it'
}

/** `earlier` and `later` are the other rules that are in force for the same action. */
const outcomeOf = (action: string, rule: Rule, earlier: Rule[], later: Rule[]): Outcome => {
  const isFree = NEVER_ASKED.includes(action)
  const pattern = isFree ? rule.resource.replace(/\/\*$/, '/**') : rule.resource
  const names = (TOOLS[action] ?? []).map((it) => (isForAll(rule) ? it : `${it}(${pattern})`))
  const isPlain = !pattern.includes('?') && names.every(isToolRule)
  const canBeSaid = isForAll(rule) || (TAKES_PATTERNS.includes(action) && isPlain)
  // Denying every command would also deny the ones that the file goes on to allow.
  const hasExceptions = later.some(({ effect }) => effect !== 'deny')
  if (rule.effect === 'deny') {
    if (action === 'bash' && isForAll(rule) && hasExceptions) return { instead: 'asks' }
    return canBeSaid ? { forbid: names } : { instead: isFree ? 'allows it' : 'asks' }
  }
  const denials = earlier.filter((it) => it.effect === 'deny' && mayOverlap(it, rule))
  if (denials.some((it) => action !== 'bash' || !isForAll(it))) return { instead: 'denies it' }
  if (rule.effect === 'ask') return isFree ? { instead: 'allows it' } : {}
  if (isFree) return {}
  const isNarrowed = later.some((it) => {
    const isApplied = it.effect === 'allow' || outcomeOf(action, it, [], []).forbid
    return !isApplied && mayOverlap(it, rule)
  })
  return canBeSaid && !isNarrowed ? { approve: names } : { instead: 'asks' }
}

const describe = (rule: Rule): string =>
  `${rule.action}${isForAll(rule) ? '' : ` ${rule.resource}`}: ${rule.effect}`

export const rightsOfRules = (rules: readonly Rule[]): Rights => {
  const outcomes = Object.keys(TOOLS).flatMap((action) => {
    const all = rules.filter((rule) => [action, '*'].includes(actionOf(rule)))
    const inForce = all.slice(Math.max(0, all.findLastIndex(isForAll)))
    return inForce.map((rule, at) => ({
      // The note for `edit` speaks for `write` too.
      rule: { ...rule, action: action === 'write' ? 'edit' : action },
      ...outcomeOf(action, rule, inForce.slice(0, at), inForce.slice(at + 1)),
    }))
  })
  const approved = outcomes.flatMap(({ approve = [] }) => approve)
  const forbidden = outcomes.flatMap(({ forbid = [] }) => forbid)
  // A list of tools with no editing tool in it would make the agent read-only.
  const editing = ['Edit', 'Write'].filter((tool) => !forbidden.includes(tool))
  const unknown = rules.filter((it) => it.action !== '*' && !Object.hasOwn(TOOLS, actionOf(it)))
  const notes = outcomes.flatMap(({ rule, instead }) =>
    instead ? `Baton cannot apply "${describe(rule)}", and ${instead} instead.` : [],
  )
  if (unknown.length > 0)
    notes.push(`Baton does not know these permissions: ${unknown.map(describe).join(', ')}.`)
  return {
    tools: approved.length > 0 ? [...editing, ...approved] : null,
    disallowedTools: forbidden.length > 0 ? forbidden : null,
    notes: [...new Set(notes)],
  }
}
