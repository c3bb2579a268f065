// What Claude Code says about itself: its hooks, MCP servers and limits.
import { match, nullable, struct } from '@baton/shared/internal'
import * as t from 'io-ts'
import { limitUse, notice, unknownLine } from '../../turn/activity.js'
import type { Activity } from '../../turn/turn.js'
import { words, type MessageOf, type SystemEventOf } from './messages.js'

/** Other lines say all that these do. */
const REDUNDANT =
  /^(task_\w+|background_tasks_changed|thinking_tokens|commands_changed|permission_denied|hook_started|hook_progress)$/

const Said = struct({ content: nullable(t.string), text: words })
const HookOutcome = struct({ hook_name: words, outcome: words, output: words })

const contentOf = (subtype: string, line: unknown): string | undefined => {
  switch (subtype) {
    case 'compact_boundary':
      return 'Claude Code has compacted the conversation.'
    case 'hook_response': {
      const hook = match(HookOutcome, line)
      return hook?.outcome === 'error'
        ? `The hook ${hook.hook_name} failed. ${hook.output}`.trim()
        : ''
    }
    case 'informational':
    case 'notification':
    case 'local_command_output':
    case 'model_refusal_fallback': {
      const said = match(Said, line)
      return said?.content ?? said?.text
    }
    default:
      return REDUNDANT.test(subtype) ? '' : undefined
  }
}

/** For a `system` line that does not steer the turn. */
export const systemActivity = (
  subtype: string,
  line: unknown,
  raw: string,
): readonly Activity[] => {
  const content = contentOf(subtype, line)
  if (content === undefined) return [unknownLine(raw, subtype)]
  return content ? [{ type: 'progress', content, raw }] : []
}

const SERVER_PROBLEMS: Readonly<Record<string, string>> = {
  failed: 'Claude Code could not connect to it',
  'needs-auth': 'it needs you to sign in, with /mcp in Claude Code',
}

export const serverNotices = ({ mcp_servers }: SystemEventOf<'init'>): readonly Activity[] =>
  mcp_servers.flatMap(({ name, status }) => {
    const problem = SERVER_PROBLEMS[status]
    return problem ? notice(`The agent lacks the tools of the MCP server ${name}: ${problem}.`) : []
  })

const LIMIT_NAMES: Readonly<Record<string, string>> = {
  five_hour: '5-hour',
  seven_day: 'weekly',
  seven_day_opus: 'weekly Opus',
  seven_day_sonnet: 'weekly Sonnet',
}

export const limitActivity = (line: MessageOf<'rate_limit_event'>): readonly Activity[] => {
  const { status, rateLimitType, utilization, resetsAt } = line.rate_limit_info
  const used = utilization ?? (status === 'rejected' ? 1 : null)
  if (used === null) return []
  const name = LIMIT_NAMES[rateLimitType ?? ''] ?? rateLimitType?.replaceAll('_', ' ') ?? 'usage'
  const until = resetsAt ? new Date(resetsAt * 1000).toISOString() : null
  return [limitUse({ name, usedPercent: Math.round(1000 * used) / 10, resetsAt: until })]
}
