// A task in Markdown, for a pull request. Whatever a user or an agent wrote stays text.
import type { FileChange, HandoffRecord, Usage } from '@baton/shared'
import {
  clip,
  fenced,
  firstLine,
  plural,
  ranMs,
  toTask,
  totalTokens,
  type TaskState,
} from '@baton/shared/internal'
import * as E from 'fp-ts/lib/Either.js'
import { paragraphs, planText } from '../core/prompts.js'
import { changesOf } from './changes.js'

/** GitHub takes 65,536 characters in a pull request's body, and the handoffs' texts share this many. */
const TEXT_CHARS = 30_000
const PART_CHARS = 4000
const ROWS = 100

const inline = (text: string): string =>
  clip(text, 120)
    .replace(/\s+/g, ' ')
    .replace(/[\\`*_[\]<>|#@&~$]/g, (char) => `&#${char.charCodeAt(0)};`)

const quoted = (text: string, chars = PART_CHARS): string =>
  fenced('text', clip(text.trim(), chars))

const table = (head: readonly string[], rows: readonly (readonly string[])[]): string =>
  paragraphs(
    [head, head.map(() => '---'), ...rows.slice(0, ROWS)]
      .map((cells) => `| ${cells.join(' | ')} |`)
      .join('\n'),
    rows.length > ROWS && `And ${rows.length - ROWS} more.`,
  )

const costOf = ({ costUsd }: Usage): string =>
  costUsd === null ? 'unknown' : `$${costUsd.toFixed(4)}`

const fileRow = ({
  path,
  oldPath,
  status,
  binary,
  additions,
  deletions,
}: FileChange): readonly string[] => [
  oldPath ? `${inline(oldPath)} → ${inline(path)}` : inline(path),
  status,
  binary ? 'binary' : `+${additions} −${deletions}`,
]

const handoffRow = (record: HandoffRecord, index: number): readonly string[] => [
  `${index + 1}. ${inline(record.agentName)}`,
  inline(record.provider),
  record.completionReport?.status ?? record.outcome ?? record.state,
  `${(ranMs(record) / 1000).toFixed(1)} s`,
  String(totalTokens(record.usage) ?? 'unknown'),
  costOf(record.usage),
]

export const reportOf = async (state: TaskState): Promise<string> => {
  const { description, plan, agentChain, status, usage, costIncomplete } = toTask(state)
  const changes = await changesOf(state, { patches: false })
  const files = E.isRight(changes) ? changes.right.files : []
  const result = agentChain.findLast(
    (it) => it.parentIndex === null && it.completionReport,
  )?.completionReport
  const told = agentChain.slice(0, ROWS)
  const chars = Math.min(PART_CHARS, Math.floor(TEXT_CHARS / 2 / told.length))
  const details = ({ agentName, input, output }: HandoffRecord, index: number): string =>
    paragraphs(
      `<details><summary>${index + 1}. ${inline(agentName)}</summary>`,
      'Prompt:',
      quoted(input, chars),
      output && `Output:\n\n${quoted(output, chars)}`,
      '</details>',
    )
  const cost = `${costOf(usage)}${costIncomplete && usage.costUsd !== null ? ' or more' : ''}`
  return `${paragraphs(
    `# ${inline(firstLine(description))}`,
    `Status: ${status.type.replace('_', ' ')}. ${plural(agentChain.length, 'handoff')}. Cost: ${cost}.`,
    inline(description.trim()) !== inline(firstLine(description)) && quoted(description),
    result ? `## Result\n\n${quoted(result.summary)}` : null,
    plan && `## Plan\n\n${quoted(planText(plan))}`,
    files.length > 0 && `## Changes\n\n${table(['File', 'Status', 'Lines'], files.map(fileRow))}`,
    told.length > 0 &&
      `## Handoffs\n\n${table(['Agent', 'Provider', 'Result', 'Time', 'Tokens', 'Cost'], agentChain.map(handoffRow))}`,
    ...told.map(details),
  )}\n`
}
