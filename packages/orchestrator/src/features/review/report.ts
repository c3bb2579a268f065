// A task in Markdown, for a pull request. Whatever a user or an agent wrote stays text.
import { paragraphs, planText, toTask } from '@baton/domain'
import type { FileChange, HandoffRecord, Task, Usage } from '@baton/shared'
import { clip, fenced, firstLine, plural, ranMs, totalTokens } from '@baton/shared/internal'
import { pipe } from 'fp-ts/lib/function.js'
import * as TE from 'fp-ts/lib/TaskEither.js'
import { recoverFrom, type Fallible } from '../../engine/failure.js'
import type { LocalTask } from '../../ports/tasks.js'
import { diffOf } from './diff.js'

/** All the handoffs' prompts and outputs together. GitHub takes 65,536 characters in a pull request. */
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

const fileRow = ({ path, oldPath, ...file }: FileChange): readonly string[] => [
  oldPath ? `${inline(oldPath)} → ${inline(path)}` : inline(path),
  file.status,
  file.binary ? 'binary' : `+${file.additions} −${file.deletions}`,
]

const titleOf = ({ agentName, rewound }: HandoffRecord, index: number): string =>
  `${index}. ${inline(agentName)}${rewound ? ' (rewound)' : ''}`

const handoffRow = (record: HandoffRecord, index: number): readonly string[] => [
  titleOf(record, index),
  inline(record.provider),
  record.completionReport?.status ??
    (record.interrupted ? 'interrupted' : (record.outcome ?? record.state)),
  `${(ranMs(record) / 1000).toFixed(1)} s`,
  String(totalTokens(record.usage) ?? 'unknown'),
  costOf(record.usage),
]

const markdownOf = (task: Task, files: readonly FileChange[] | null): string => {
  const { description, plan, agentChain, status, usage, costIncomplete } = task
  const result = agentChain.findLast(
    (it) => it.parentIndex === null && !it.rewound && it.completionReport,
  )?.completionReport
  const listed = agentChain.slice(0, ROWS)
  const chars = Math.min(PART_CHARS, Math.floor(TEXT_CHARS / 2 / listed.length))
  const details = (record: HandoffRecord, index: number): string =>
    paragraphs(
      `<details><summary>${titleOf(record, index)}</summary>`,
      'Prompt:',
      quoted(record.input, chars),
      record.output && `Output:\n\n${quoted(record.output, chars)}`,
      '</details>',
    )
  const cost = `${costOf(usage)}${costIncomplete && usage.costUsd !== null ? ' or more' : ''}`
  return `${paragraphs(
    `# ${inline(firstLine(description))}`,
    `Status: ${status.type.replace('_', ' ')}. ${plural(agentChain.length, 'handoff')}. Cost: ${cost}.`,
    inline(description.trim()) !== inline(firstLine(description)) && quoted(description),
    result ? `## Result\n\n${quoted(result.summary)}` : null,
    plan && `## Plan\n\n${quoted(planText(plan))}`,
    task.workflow?.warning ? `## Warning\n\n${quoted(task.workflow.warning)}` : null,
    files?.length !== 0 &&
      `## Changes\n\n${files ? table(['File', 'Status', 'Lines'], files.map(fileRow)) : 'They could not be read.'}`,
    listed.length > 0 &&
      `## Handoffs\n\n${table(['Agent', 'Provider', 'Result', 'Time', 'Tokens', 'Cost'], agentChain.map(handoffRow))}`,
    ...listed.map(details),
  )}\n`
}

/** A task whose changes cannot be read gets a report that says so. */
export const reportOf = (task: LocalTask, signal: AbortSignal): Fallible<string> =>
  pipe(
    diffOf(task, { patches: false }, signal),
    recoverFrom('conflict', TE.right({ files: null })),
    TE.map(({ files }) => markdownOf(toTask(task), files)),
  )
